// RUN: pumice-opt %s --rock-mask-pages | %compare

// The scores of keys past the length are dropped, so their pages are not read.

!scores = tensor<2x8x1xf32>
func.func @peaks(%length: memref<1xi32>, %table: memref<8xi64>, %q: memref<8xf32>, %y: memref<2xf32>) {
  %pages = rock.load %table <(1, 8, 1) -> d1> : memref<8xi64> -> tensor<1x8x1xi64>
  %keys = rock.gather %pages <(1, 8, 4) -> d2> : tensor<1x8x1xi64> -> tensor<1x8x4xf32>
  %queries = rock.load %q <(2, 1, 4) -> d0 * 4 + d2> : memref<8xf32> -> tensor<2x1x4xf32>
  %scores = rock.contract %queries, %keys : tensor<2x1x4xf32>, tensor<1x8x4xf32> -> !scores
  %last = rock.load %length <(2, 8, 1)> : memref<1xi32> -> tensor<2x8x1xi32>
  %key = rock.index <(2, 8, 1) -> d1> : tensor<2x8x1xi32>
  %past = arith.cmpi slt, %last, %key : tensor<2x8x1xi32>
  %none = arith.constant dense<0xFF800000> : !scores
  %masked = arith.select %past, %none, %scores : tensor<2x8x1xi1>, !scores
  %max = rock.reduce max %masked : !scores -> tensor<2x1x1xf32>
  rock.store %max, %y <(2, 1, 1) -> d0> : tensor<2x1x1xf32>, memref<2xf32>
  return
}

// After:
// func.func @peaks(%length: memref<1xi32>, %table: memref<8xi64>, %q: memref<8xf32>, %y: memref<2xf32>) {
//   %pages = rock.load %table <(1, 8, 1) -> d1> : memref<8xi64> -> tensor<1x8x1xi64>
//   %0 = rock.load %length <(1, 8, 1)> : memref<1xi32> -> tensor<1x8x1xi32>
//   %1 = rock.index <(1, 8, 1) -> d1> : tensor<1x8x1xi32>
//   %dead = arith.cmpi slt, %0, %1 : tensor<1x8x1xi32>
//   %nowhere = arith.constant dense<-1> : tensor<1x8x1xi64>
//   %live = arith.select %dead, %nowhere, %pages : tensor<1x8x1xi1>, tensor<1x8x1xi64>
//   %keys = rock.gather %live <(1, 8, 4) -> d2> : tensor<1x8x1xi64> -> tensor<1x8x4xf32>
//   %queries = rock.load %q <(2, 1, 4) -> d0 * 4 + d2> : memref<8xf32> -> tensor<2x1x4xf32>
//   %scores = rock.contract %queries, %keys : tensor<2x1x4xf32>, tensor<1x8x4xf32> -> tensor<2x8x1xf32>
//   %last = rock.load %length <(2, 8, 1)> : memref<1xi32> -> tensor<2x8x1xi32>
//   %key = rock.index <(2, 8, 1) -> d1> : tensor<2x8x1xi32>
//   %past = arith.cmpi slt, %last, %key : tensor<2x8x1xi32>
//   %none = arith.constant dense<0xFF800000> : tensor<2x8x1xf32>
//   %masked = arith.select %past, %none, %scores : tensor<2x8x1xi1>, tensor<2x8x1xf32>
//   %max = rock.reduce max %masked : tensor<2x8x1xf32> -> tensor<2x1x1xf32>
//   rock.store %max, %y <(2, 1, 1) -> d0> : tensor<2x1x1xf32>, memref<2xf32>
//   return
// }
