// DEFINE: %{opt} = pumice-opt %s --mlir-print-local-scope
// RUN: %{opt} --rock-narrow-redundant-loads | FileCheck %s --check-prefix=NARROW
// RUN: %{opt} --tile-hoist-invariants | FileCheck %s --check-prefix=HOIST
// RUN: %{opt} --tile-assign-layouts | tr '[]' '()' | FileCheck %s --check-prefix=ASSIGN
// RUN: %{opt} --tile-assign-layouts --tile-remove-layout-conversions | FileCheck %s --check-prefix=SOLVE
// RUN: %{opt} --tile-pipeline | FileCheck %s --check-prefix=AHEAD
// RUN: %{opt} --tile-lower-buffer-rsrc | FileCheck %s --check-prefix=RSRC

!data = memref<4096xf32>
!offsets = tensor<16x1xi64>
!tile = tensor<16x16xf32>
!sums = tensor<16x1xf32>
!lds = !tile.lds<1 x 256 x f32>

module attributes {rock.arch = "gfx942"} {

// The map alone would have the tile repeat, or run, down the rows.
// NARROW-LABEL: func @rows
// NARROW: tile.gather {{.*}} -> tensor<16x16xf32>
// ASSIGN-LABEL: func @rows
// ASSIGN: tile.gather {{.*}} -> tensor<16x16xf32, #tile.layout<(16, 16), register = ((0, 1), (0, 2)), lane = ((0, 4), (0, 8), (1, 0),
// SOLVE-LABEL: func @rows
// SOLVE-NOT: tile.convert_layout
// SOLVE: return
// RSRC-LABEL: func @rows
// RSRC: %[[DATA:.*]] = tile.buffer_rsrc %arg0 <()> bytes 16384
// RSRC-NEXT: tile.gather {{.*}} from %[[DATA]]
func.func @rows(%in: !data, %table: memref<16xi64>, %out: !data) attributes {tile.waves = 1} {
  %0 = tile.load %table <(16, 1) -> d0> : memref<16xi64> -> !offsets
  %1 = tile.gather %0 <(16, 16) -> d1> from %in : !data : !offsets -> !tile
  tile.store %1, %out <(16, 16) -> d0 * 16 + d1> : !tile, !data
  return
}

// RSRC-LABEL: func @no_descriptor
// RSRC: tile.gather {{.*}} from %arg0
// RSRC-NEXT: tile.gather %{{[0-9]+}} <(16, 16) -> d1> :
func.func @no_descriptor(%in: memref<536870912xf32>, %table: memref<16xi64>) attributes {tile.waves = 1} {
  %0 = tile.load %table <(16, 1) -> d0> : memref<16xi64> -> !offsets
  %1 = tile.gather %0 <(16, 16) -> d1> from %in : memref<536870912xf32> : !offsets -> !tile
  %2 = tile.gather %0 <(16, 16) -> d1> : !offsets -> !tile
  return
}

// Only the gather from the buffer that nothing writes leaves the loop.
// HOIST-LABEL: func @invariant
// HOIST: tile.gather {{.*}} from %arg0
// HOIST-NEXT: scf.for
// HOIST-NEXT: tile.gather {{.*}} from %arg2
func.func @invariant(%in: !data, %table: memref<16xi64>, %out: !data, %c0: i32, %n: i32, %c1: i32) attributes {tile.waves = 1} {
  scf.for %i = %c0 to %n step %c1 : i32 {
    %0 = tile.load %table <(16, 1) -> d0> : memref<16xi64> -> !offsets
    %1 = tile.gather %0 <(16, 16) -> d1> from %in : !data : !offsets -> !tile
    %2 = tile.gather %0 <(16, 16) -> d1> from %out : !data : !offsets -> !tile
    %3 = arith.addf %1, %2 : !tile
    tile.store %3, %out <(16, 16) -> d0 * 16 + d1> : !tile, !data
  }
  return
}

// The gather runs two trips ahead, and its table three.
// AHEAD-LABEL: func @staged
// AHEAD-COUNT-2: tile.load %arg1
// AHEAD: %[[THIRD:.*]] = tile.load %arg1 <(16, 1) -> d0 + 32>
// AHEAD-COUNT-2: tile.gather
// AHEAD: scf.for {{.*}} %[[ENTRIES:[^ ]*]] = %[[THIRD]]
// AHEAD-NOT: tile.load
// AHEAD:   tile.dot
// AHEAD:   tile.lds_store
// AHEAD:   %[[OFFSETS:.*]] = arith.addi %[[ENTRIES]], %[[ENTRIES]]
// AHEAD:   tile.gather %[[OFFSETS]] <(16, 16)[8] -> d1 where s0 in [0, 5]>
// AHEAD:   tile.load %arg1 <(16, 1)[8] -> d0 + s0 * 16 + 48 where s0 in [0, 4]>
// AHEAD-NEXT: scf.yield
func.func @staged(%in: !data, %table: memref<128xi64>, %out: !data) attributes {tile.waves = 1} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c8 = arith.constant 8 : i32
  %zero = arith.constant dense<0.0> : !sums
  %sums = scf.for %i = %c0 to %c8 step %c1 iter_args(%old = %zero) -> !sums : i32 {
    %0 = tile.load %table <(16, 1)[8] -> d0 + s0 * 16>[%i] : memref<128xi64> -> !offsets
    %1 = arith.addi %0, %0 : !offsets
    %2 = tile.gather %1 <(16, 16) -> d1> from %in : !data : !offsets -> !tile
    %lds = tile.lds_alloc : !lds
    tile.lds_store %2, %lds <(16, 16) -> d0 * 16 + d1> : !tile, !lds
    %3 = tile.lds_load %lds <(16, 16) -> d0 * 16 + d1> : !lds -> !tile
    %4 = tile.dot %3, %3, %old : !tile, !tile -> !sums
    scf.yield %4 : !sums
  } {tile.stages = 2}
  tile.store %sums, %out <(16, 1) -> d0> : !sums, !data
  return
}

// Each level of a table of tables runs a trip ahead of the next.
// AHEAD-LABEL: func @to_registers
// AHEAD: scf.for
// AHEAD-NEXT: tile.dot
// AHEAD-NEXT: tile.gather %arg{{.*}} where s0 in [0, 6]>{{.*}} from %arg0
// AHEAD-NEXT: tile.gather %arg{{.*}} where s0 in [0, 5]>{{.*}} from %arg1
// AHEAD-NEXT: tile.load {{.*}} where s0 in [0, 4]>
// AHEAD-NEXT: scf.yield
func.func @to_registers(%in: !data, %table: memref<128xi64>, %out: !data) attributes {tile.waves = 1} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c8 = arith.constant 8 : i32
  %zero = arith.constant dense<0.0> : !sums
  %sums = scf.for %i = %c0 to %c8 step %c1 iter_args(%old = %zero) -> !sums : i32 {
    %0 = tile.load %table <(16, 1)[8] -> d0 + s0 * 16>[%i] : memref<128xi64> -> !offsets
    %1 = tile.gather %0 <(16, 1) -> 0> from %table : memref<128xi64> : !offsets -> !offsets
    %2 = tile.gather %1 <(16, 16) -> d1> from %in : !data : !offsets -> !tile
    %3 = tile.dot %2, %2, %old : !tile, !tile -> !sums
    scf.yield %3 : !sums
  } {tile.stages = 2}
  tile.store %sums, %out <(16, 1) -> d0> : !sums, !data
  return
}

// These offsets are not known before their trip.
// AHEAD-LABEL: func @computed_offsets
// AHEAD-NOT: tile.gather
// AHEAD: scf.for
// AHEAD-NEXT: arith.fptosi
// AHEAD-NEXT: tile.gather
func.func @computed_offsets(%in: !data, %out: !data) attributes {tile.waves = 1} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c8 = arith.constant 8 : i32
  %zero = arith.constant dense<0.0> : !sums
  %sums = scf.for %i = %c0 to %c8 step %c1 iter_args(%old = %zero) -> !sums : i32 {
    %0 = arith.fptosi %old : !sums to !offsets
    %1 = tile.gather %0 <(16, 16) -> d1> from %in : !data : !offsets -> !tile
    %2 = tile.dot %1, %1, %old : !tile, !tile -> !sums
    scf.yield %2 : !sums
  } {tile.stages = 2}
  tile.store %sums, %out <(16, 1) -> d0> : !sums, !data
  return
}

}
