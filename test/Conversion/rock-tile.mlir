// RUN: pumice-opt %s --rock-tile --split-input-file --verify-diagnostics --mlir-print-local-scope | FileCheck %s

!a = tensor<100x1x256xf16>
!b = tensor<1x128x256xf16>
!c = tensor<100x128x1xf32>

// Rows and columns go to the grid and the depth to a loop. Only the rows are
// ragged, so only they are masked.
// CHECK-LABEL: func @gemm
// CHECK-SAME: tile.grid = 4 : i64, tile.waves = 4
// CHECK: %[[TRIPS:.*]] = arith.constant 8 : i32
// CHECK: scf.for %{{.*}} to %[[TRIPS]]
// CHECK:   tile.load %arg0 {{.*}} in [0, 99]>{{.*}} -> tensor<64x1x32xf16>
// CHECK-NOT: where
// CHECK:   tile.dot {{.*}} by "mfma.f32.16x16x16f16"
// CHECK: } {tile.stages = 2
// CHECK: tile.store {{.*}} in [0, 99]>[{{[^]]*}}] : tensor<64x64x1xf32>
func.func @gemm(%a: memref<25600xf16>, %b: memref<32768xf16>, %c: memref<12800xf32>) attributes {
    rock.arch = "gfx942", rock.perf_config = "gemm:mPerBlock=64,nPerBlock=64,kPerBlock=32,matrixInstrNonkdim=16,numStages=2"} {
  %0 = rock.load %a <(100, 1, 256) -> d0 * 256 + d2> : memref<25600xf16> -> !a
  %1 = rock.load %b <(1, 128, 256) -> d1 * 256 + d2> : memref<32768xf16> -> !b
  %2 = rock.contract %0, %1 : !a, !b -> !c
  rock.store %2, %c <(100, 128, 1) -> d0 * 128 + d1> packed : !c, memref<12800xf32>
  return
}

// CHECK-LABEL: func @no_matrix_instruction
// CHECK: tile.dot %{{[^ ]*}}, %{{[^ ]*}}, %{{[^ ]*}} : tensor
func.func @no_matrix_instruction(%a: memref<25600xf16>, %b: memref<32768xf16>, %c: memref<12800xf32>) attributes {
    rock.arch = "gfx1030", rock.perf_config = "gemm:mPerBlock=64,nPerBlock=64,kPerBlock=32"} {
  %0 = rock.load %a <(100, 1, 256) -> d0 * 256 + d2> : memref<25600xf16> -> !a
  %1 = rock.load %b <(1, 128, 256) -> d1 * 256 + d2> : memref<32768xf16> -> !b
  %2 = rock.contract %0, %1 : !a, !b -> !c
  rock.store %2, %c <(100, 128, 1) -> d0 * 128 + d1> packed : !c, memref<12800xf32>
  return
}

// The two workgroups along a row add their parts of its sum.
// CHECK-LABEL: func @packed_sum
// CHECK-SAME: %arg2: memref<100xf32> {rock.zero_prefill}
// CHECK-SAME: tile.grid = 4
// CHECK: tile.store {{.*}} accumulate
func.func @packed_sum(%a: memref<25600xf16>, %b: memref<32768xf16>, %c: memref<100xf32>) attributes {
    rock.arch = "gfx942", rock.perf_config = "gemm:mPerBlock=64,nPerBlock=64,kPerBlock=32"} {
  %0 = rock.load %a <(100, 1, 256) -> d0 * 256 + d2> : memref<25600xf16> -> !a
  %1 = rock.load %b <(1, 128, 256) -> d1 * 256 + d2> : memref<32768xf16> -> !b
  %2 = rock.contract %0, %1 : !a, !b -> !c
  %3 = rock.reduce sum %2 : !c -> tensor<100x1x1xf32>
  rock.store %3, %c <(100, 1, 1) -> d0> packed : tensor<100x1x1xf32>, memref<100xf32>
  return
}

// Clearing an output with gaps would destroy what lies in them, and zero is no
// start for a maximum. In both cases one workgroup owns the whole row.
// CHECK-LABEL: func @gapped_sum
// CHECK-SAME: %arg2: memref<199xf32>)
// CHECK-SAME: tile.grid = 2
// CHECK-NOT: accumulate
func.func @gapped_sum(%a: memref<25600xf16>, %b: memref<32768xf16>, %c: memref<199xf32>) attributes {
    rock.arch = "gfx942", rock.perf_config = "gemm:mPerBlock=64,nPerBlock=64,kPerBlock=32"} {
  %0 = rock.load %a <(100, 1, 256) -> d0 * 256 + d2> : memref<25600xf16> -> !a
  %1 = rock.load %b <(1, 128, 256) -> d1 * 256 + d2> : memref<32768xf16> -> !b
  %2 = rock.contract %0, %1 : !a, !b -> !c
  %3 = rock.reduce sum %2 : !c -> tensor<100x1x1xf32>
  rock.store %3, %c <(100, 1, 1) -> d0 * 2> : tensor<100x1x1xf32>, memref<199xf32>
  return
}

// CHECK-LABEL: func @maximum
// CHECK-SAME: %arg2: memref<100xf32>)
// CHECK-SAME: tile.grid = 2
// CHECK-NOT: accumulate
func.func @maximum(%a: memref<25600xf16>, %b: memref<32768xf16>, %c: memref<100xf32>) attributes {
    rock.arch = "gfx942", rock.perf_config = "gemm:mPerBlock=64,nPerBlock=64,kPerBlock=32"} {
  %0 = rock.load %a <(100, 1, 256) -> d0 * 256 + d2> : memref<25600xf16> -> !a
  %1 = rock.load %b <(1, 128, 256) -> d1 * 256 + d2> : memref<32768xf16> -> !b
  %2 = rock.contract %0, %1 : !a, !b -> !c
  %3 = rock.reduce max %2 : !c -> tensor<100x1x1xf32>
  rock.store %3, %c <(100, 1, 1) -> d0> packed : tensor<100x1x1xf32>, memref<100xf32>
  return
}

// -----

// expected-error @below {{the kernel has no rock.perf_config; run rock-select-config first}}
func.func @no_config(%a: memref<8xf32>, %b: memref<8xf32>) attributes {rock.arch = "gfx942"} {
  %0 = rock.load %a <(8) -> d0> : memref<8xf32> -> tensor<8xf32>
  rock.store %0, %b <(8) -> d0> : tensor<8xf32>, memref<8xf32>
  return
}
