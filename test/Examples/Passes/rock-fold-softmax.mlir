// RUN: pumice-opt %s --rock-fold-softmax | %compare

// The seven ops of the softmax and the contraction with the values become one
// op.

!scores = tensor<8x1x32xf32>
!rows = tensor<8x1x1xf32>
func.func @attention(%s: memref<256xf32>, %v: memref<128xf32>, %y: memref<32xf32>) {
  %scores = rock.load %s <(8, 1, 32) -> d0 * 32 + d2> : memref<256xf32> -> !scores
  %max = rock.reduce max %scores : !scores -> !rows
  %maxima = rock.broadcast %max : !rows -> !scores
  %shifted = arith.subf %scores, %maxima : !scores
  %exp = math.exp %shifted : !scores
  %sum = rock.reduce sum %exp : !scores -> !rows
  %sums = rock.broadcast %sum : !rows -> !scores
  %softmax = arith.divf %exp, %sums : !scores
  %values = rock.load %v <(1, 4, 32) -> d1 * 32 + d2> : memref<128xf32> -> tensor<1x4x32xf32>
  %output = rock.contract %softmax, %values : !scores, tensor<1x4x32xf32> -> tensor<8x4x1xf32>
  rock.store %output, %y <(8, 4, 1) -> d0 * 4 + d1> : tensor<8x4x1xf32>, memref<32xf32>
  return
}

// After:
// func.func @attention(%s: memref<256xf32>, %v: memref<128xf32>, %y: memref<32xf32>) {
//   %scores = rock.load %s <(8, 1, 32) -> d0 * 32 + d2> : memref<256xf32> -> tensor<8x1x32xf32>
//   %values = rock.load %v <(1, 4, 32) -> d1 * 32 + d2> : memref<128xf32> -> tensor<1x4x32xf32>
//   %output, %max, %sum = rock.attention %scores, %values
//       : tensor<8x1x32xf32>, tensor<1x4x32xf32> -> tensor<8x4x1xf32>, tensor<8x1x1xf32>
//   rock.store %output, %y <(8, 4, 1) -> d0 * 4 + d1> : tensor<8x4x1xf32>, memref<32xf32>
//   return
// }
