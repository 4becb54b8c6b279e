// RUN: pumice-opt %s --rock-fold-softmax | FileCheck %s

!scores = tensor<8x1x32xf32>
!rows = tensor<8x1x1xf32>
!keys = tensor<1x1x32xf32>
!values = tensor<1x4x32xf32>
!result = tensor<8x4x1xf32>

// CHECK-LABEL: func @divided
// CHECK-NOT: math.exp
// CHECK: %[[OUT:[a-z_0-9]*]], {{.*}} = rock.attention
// CHECK-NEXT: rock.store %[[OUT]]
func.func @divided(%s: memref<256xf32>, %v: memref<128xf32>, %y: memref<32xf32>) {
  %0 = rock.load %s <(8, 1, 32) -> d0 * 32 + d2> : memref<256xf32> -> !scores
  %1 = rock.reduce max %0 : !scores -> !rows
  %2 = rock.broadcast %1 : !rows -> !scores
  %3 = arith.subf %0, %2 : !scores
  %4 = math.exp %3 : !scores
  %5 = rock.reduce sum %4 : !scores -> !rows
  %6 = rock.broadcast %5 : !rows -> !scores
  %7 = arith.divf %4, %6 : !scores
  %8 = rock.load %v <(1, 4, 32) -> d1 * 32 + d2> : memref<128xf32> -> !values
  %9 = rock.contract %7, %8 : !scores, !values -> !result
  rock.store %9, %y <(8, 4, 1) -> d0 * 4 + d1> : !result, memref<32xf32>
  return
}

// Without the division, the result is multiplied by the sum again.
// CHECK-LABEL: func @not_divided
// CHECK: rock.attention
// CHECK: arith.mulf
// CHECK: rock.store
func.func @not_divided(%s: memref<256xf32>, %v: memref<128xf32>, %y: memref<32xf32>) {
  %0 = rock.load %s <(8, 1, 32) -> d0 * 32 + d2> : memref<256xf32> -> !scores
  %1 = rock.reduce max %0 : !scores -> !rows
  %2 = rock.broadcast %1 : !rows -> !scores
  %3 = arith.subf %0, %2 : !scores
  %4 = math.exp %3 : !scores
  %5 = rock.load %v <(1, 4, 32) -> d1 * 32 + d2> : memref<128xf32> -> !values
  %6 = rock.contract %4, %5 : !scores, !values -> !result
  rock.store %6, %y <(8, 4, 1) -> d0 * 4 + d1> : !result, memref<32xf32>
  return
}

// The maximum is not along what is contracted.
// CHECK-LABEL: func @over_the_queries
// CHECK-NOT: rock.attention
// CHECK: rock.contract
func.func @over_the_queries(%s: memref<256xf32>, %v: memref<128xf32>, %y: memref<32xf32>) {
  %0 = rock.load %s <(8, 1, 32) -> d0 * 32 + d2> : memref<256xf32> -> !scores
  %1 = rock.reduce max %0 : !scores -> !keys
  %2 = rock.broadcast %1 : !keys -> !scores
  %3 = arith.subf %0, %2 : !scores
  %4 = math.exp %3 : !scores
  %5 = rock.load %v <(1, 4, 32) -> d1 * 32 + d2> : memref<128xf32> -> !values
  %6 = rock.contract %4, %5 : !scores, !values -> !result
  rock.store %6, %y <(8, 4, 1) -> d0 * 4 + d1> : !result, memref<32xf32>
  return
}

// Nothing can move behind a contraction through a square root.
// CHECK-LABEL: func @not_a_multiple
// CHECK-NOT: rock.attention
// CHECK: rock.contract
func.func @not_a_multiple(%s: memref<256xf32>, %v: memref<128xf32>, %y: memref<32xf32>) {
  %0 = rock.load %s <(8, 1, 32) -> d0 * 32 + d2> : memref<256xf32> -> !scores
  %1 = rock.reduce max %0 : !scores -> !rows
  %2 = rock.broadcast %1 : !rows -> !scores
  %3 = arith.subf %0, %2 : !scores
  %4 = math.exp %3 : !scores
  %5 = math.sqrt %4 : !scores
  %6 = rock.load %v <(1, 4, 32) -> d1 * 32 + d2> : memref<128xf32> -> !values
  %7 = rock.contract %5, %6 : !scores, !values -> !result
  rock.store %7, %y <(8, 4, 1) -> d0 * 4 + d1> : !result, memref<32xf32>
  return
}
