// RUN: pumice-opt %s --rock-split-joined-reductions | %compare

// The `select` joins 32 scores and a sink, and `%kept` drops the sink again. So
// the sum over 33 elements becomes one over 32 and one over 1.

!joined = tensor<33xf32>
func.func @sink(%s: memref<32xf32>, %y: memref<32xf32>) {
  %scores = rock.load %s <(33) -> d0 where d0 in [0, 31]> : memref<32xf32> -> !joined
  %sink = arith.constant dense<1.0> : !joined
  %is_score = rock.valid <(33) where d0 in [0, 31]> : tensor<33xi1>
  %joined = arith.select %is_score, %scores, %sink : tensor<33xi1>, !joined
  %sum = rock.reduce sum %joined : !joined -> tensor<1xf32>
  %sums = rock.view %sum <(33) -> (0)> : tensor<1xf32> -> !joined
  %shares = arith.divf %joined, %sums : !joined
  %kept = rock.view %shares <(32) -> (d0)> : !joined -> tensor<32xf32>
  rock.store %kept, %y <(32) -> d0> : tensor<32xf32>, memref<32xf32>
  return
}

// After:
// func.func @sink(%s: memref<32xf32>, %y: memref<32xf32>) {
//   ...
//   %joined = arith.select ...
//   %head = rock.view %joined <(32) -> (d0)> : tensor<33xf32> -> tensor<32xf32>
//   %head_sum = rock.reduce sum %head : tensor<32xf32> -> tensor<1xf32>
//   %tail = rock.view %joined <(1) -> (32)> : tensor<33xf32> -> tensor<1xf32>
//   %tail_sum = rock.reduce sum %tail : tensor<1xf32> -> tensor<1xf32>
//   %sum = arith.addf %head_sum, %tail_sum : tensor<1xf32>
//   %sums = rock.view %sum <(33) -> (0)> : tensor<1xf32> -> tensor<33xf32>
//   ...
// }
