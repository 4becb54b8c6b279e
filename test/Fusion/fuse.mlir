// RUN: pumice-opt %s --split-input-file --verify-diagnostics --rock-fuse --mlir-print-local-scope \
// RUN:   | FileCheck %s --implicit-check-not=rock.view --implicit-check-not=rock.reshape \
// RUN:       --implicit-check-not=rock.take

// CHECK-LABEL: func @views_fold_into_the_maps
// CHECK: rock.load %arg0 <(6, 8) -> d0 + d1 * 8 + 2>
// CHECK: rock.store
func.func @views_fold_into_the_maps(%x: memref<64xf32>, %y: memref<48xf32>) {
  %0 = rock.load %x <(64) -> d0> : memref<64xf32> -> tensor<64xf32>
  %1 = rock.reshape %0 : tensor<64xf32> -> tensor<8x8xf32>
  %2 = rock.view %1 <(6, 8) -> (d1, d0 + 2)> : tensor<8x8xf32> -> tensor<6x8xf32>
  rock.store %2, %y <(6, 8) -> d0 * 8 + d1> : tensor<6x8xf32>, memref<48xf32>
  return
}

// -----

// A row's sum meets the row again, along the same dimension.
// CHECK-LABEL: func @broadcast_back
// CHECK: %[[X:.*]] = rock.load %arg0
// CHECK: %[[SUM:.*]] = rock.reduce sum %[[X]] : tensor<4x16xf32> -> tensor<4x1xf32>
// CHECK: %[[WIDE:.*]] = rock.broadcast %[[SUM]]
// CHECK: arith.divf %[[X]], %[[WIDE]]
func.func @broadcast_back(%x: memref<64xf32>, %y: memref<64xf32>) {
  %0 = rock.load %x <(4, 16) -> d0 * 16 + d1> : memref<64xf32> -> tensor<4x16xf32>
  %1 = rock.reduce sum %0 : tensor<4x16xf32> -> tensor<4x1xf32>
  %2 = rock.view %1 <(4, 16) -> (d0, 0)> : tensor<4x1xf32> -> tensor<4x16xf32>
  %3 = arith.divf %0, %2 : tensor<4x16xf32>
  rock.store %3, %y <(4, 16) -> d0 * 16 + d1> : tensor<4x16xf32>, memref<64xf32>
  return
}

// -----

// Each half is contracted once, so there is no remark.
// CHECK-LABEL: func @halves_meet
// CHECK-COUNT-2: rock.contract {{.*}} -> tensor<4x8x1xf32>
// CHECK-NOT: rock.contract
func.func @halves_meet(%a: memref<32xf32>, %b: memref<128xf32>, %y: memref<32xf32>) {
  %0 = rock.load %a <(4, 1, 8) -> d0 * 8 + d2> : memref<32xf32> -> tensor<4x1x8xf32>
  %1 = rock.load %b <(1, 16, 8) -> d1 * 8 + d2> : memref<128xf32> -> tensor<1x16x8xf32>
  %2 = rock.contract %0, %1 : tensor<4x1x8xf32>, tensor<1x16x8xf32> -> tensor<4x16x1xf32>
  %3 = rock.view %2 <(4, 8) -> (d0, d1, 0)> : tensor<4x16x1xf32> -> tensor<4x8xf32>
  %4 = rock.view %2 <(4, 8) -> (d0, d1 + 8, 0)> : tensor<4x16x1xf32> -> tensor<4x8xf32>
  %5 = arith.mulf %3, %4 : tensor<4x8xf32>
  rock.store %5, %y <(4, 8) -> d0 * 8 + d1> : tensor<4x8xf32>, memref<32xf32>
  return
}

// -----

// CHECK-LABEL: func @a_result_meets_its_transpose
// CHECK-COUNT-2: rock.contract {{.*}} -> tensor<4x4x1xf32>
func.func @a_result_meets_its_transpose(%a: memref<32xf32>, %b: memref<32xf32>, %y: memref<16xf32>) {
  %0 = rock.load %a <(4, 1, 8) -> d0 * 8 + d2> : memref<32xf32> -> tensor<4x1x8xf32>
  %1 = rock.load %b <(1, 4, 8) -> d1 * 8 + d2> : memref<32xf32> -> tensor<1x4x8xf32>
  // expected-remark @below {{this contraction is computed 2 times over, as several views need it}}
  %2 = rock.contract %0, %1 : tensor<4x1x8xf32>, tensor<1x4x8xf32> -> tensor<4x4x1xf32>
  %3 = rock.view %2 <(4, 4, 1) -> (d1, d0, 0)> : tensor<4x4x1xf32> -> tensor<4x4x1xf32>
  %4 = arith.addf %2, %3 : tensor<4x4x1xf32>
  rock.store %4, %y <(4, 4, 1) -> d0 * 4 + d1> : tensor<4x4x1xf32>, memref<16xf32>
  return
}

// -----

// The offsets do not vary along a row, so that it can be loaded in vectors.
// CHECK-LABEL: func @rows_by_index
// CHECK: rock.gather %{{.*}} <(3, 8) -> d1> from %arg0 : memref<80xf32> : tensor<3x1xi64> -> tensor<3x8xf32>
func.func @rows_by_index(%x: memref<80xf32>, %i: memref<3xi64>, %y: memref<24xf32>) {
  %0 = rock.load %x <(10, 8) -> d0 * 8 + d1> : memref<80xf32> -> tensor<10x8xf32>
  %1 = rock.load %i <(3, 1) -> d0> : memref<3xi64> -> tensor<3x1xi64>
  %2 = rock.view %1 <(3, 8) -> (d0, 0)> : tensor<3x1xi64> -> tensor<3x8xi64>
  %3 = rock.take %0[%2] along 0 : tensor<10x8xf32>, tensor<3x8xi64> -> tensor<3x8xf32>
  rock.store %3, %y <(3, 8) -> d0 * 8 + d1> : tensor<3x8xf32>, memref<24xf32>
  return
}
