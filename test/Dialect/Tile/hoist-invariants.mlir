// RUN: pumice-opt %s --tile-hoist-invariants | FileCheck %s

!buffer = memref<512xf32>
!tile = tensor<64xf32>

// CHECK-LABEL: func @invariant
// CHECK: tile.load
// CHECK: arith.mulf
// CHECK: scf.for
// CHECK-NEXT: tile.store
func.func @invariant(%in: !buffer, %out: !buffer, %from: i32, %to: i32, %by: i32) {
  scf.for %i = %from to %to step %by : i32 {
    %0 = tile.load %in <(64) -> d0> : !buffer -> !tile
    %two = arith.constant dense<2.0> : !tile
    %1 = arith.mulf %0, %two : !tile
    tile.store %1, %out <(64)[8] -> d0 + s0 * 64>[%i] : !tile, !buffer
  }
  return
}

// CHECK-LABEL: func @moves_with_the_loop
// CHECK-NEXT: scf.for
// CHECK-NEXT: tile.load
func.func @moves_with_the_loop(%in: !buffer, %out: !buffer, %from: i32, %to: i32, %by: i32) {
  scf.for %i = %from to %to step %by : i32 {
    %0 = tile.load %in <(64)[8] -> d0 + s0 * 64>[%i] : !buffer -> !tile
    tile.store %0, %out <(64)[8] -> d0 + s0 * 64>[%i] : !tile, !buffer
  }
  return
}

// CHECK-LABEL: func @written_buffer
// CHECK-NEXT: scf.for
// CHECK-NEXT: tile.load
func.func @written_buffer(%out: !buffer, %from: i32, %to: i32, %by: i32) {
  scf.for %i = %from to %to step %by : i32 {
    %0 = tile.load %out <(64) -> d0> : !buffer -> !tile
    tile.store %0, %out <(64)[8] -> d0 + s0 * 32>[%i] : !tile, !buffer
  }
  return
}

// A mask costs less to make again than to keep.
// CHECK-LABEL: func @mask
// CHECK-NEXT: scf.for
// CHECK-NEXT: tile.valid
func.func @mask(%a: !tile, %out: !buffer, %from: i32, %to: i32, %by: i32) {
  scf.for %i = %from to %to step %by : i32 {
    %mask = tile.valid <(64) where d0 in [0, 9]> : tensor<64xi1>
    %0 = tile.load %out <(64)[8] -> d0 + s0 * 64>[%i] : !buffer -> !tile
    %1 = arith.select %mask, %0, %a : tensor<64xi1>, !tile
    tile.store %1, %out <(64)[8] -> d0 + s0 * 64>[%i] : !tile, !buffer
  }
  return
}
