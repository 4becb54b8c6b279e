// DEFINE: %{remove} = pumice-opt %s --allow-unregistered-dialect --tile-remove-layout-conversions
// RUN: %{remove}=policy=first | FileCheck %s --check-prefixes=CHECK,GREEDY --implicit-check-not=convert_layout
// RUN: %{remove}=policy=negligible | FileCheck %s --check-prefixes=CHECK,GREEDY --implicit-check-not=convert_layout
// RUN: %{remove} | FileCheck %s --check-prefixes=CHECK,COST --implicit-check-not=convert_layout

// Arguments and results are anchors. These two layouts differ in their waves, so
// only LDS converts between them.
#a = #tile.layout<(32, 32), register = [[0, 1], [0, 2], [8, 0], [16, 0]], lane = [[0, 4], [0, 8], [0, 16], [1, 0], [2, 0]], wave = [[4, 0]]>
#b = #tile.layout<(32, 32), register = [[0, 1], [0, 2], [4, 0], [8, 0]], lane = [[0, 4], [0, 8], [0, 16], [1, 0], [2, 0]], wave = [[16, 0]]>
!a = tensor<32x32xf32, #a>
!b = tensor<32x32xf32, #b>
!half_a = tensor<32x32xf16, #a>
!half_b = tensor<32x32xf16, #b>
!one = tensor<1x1xf32, #tile.layout<(1, 1), register = [], lane = [[0, 0], [0, 0], [0, 0], [0, 0], [0, 0]], wave = [[0, 0]]>>
!column = tensor<32x1xf32, #tile.layout<(32, 1), register = [[8, 0], [16, 0]], lane = [[0, 0], [0, 0], [0, 0], [1, 0], [2, 0]], wave = [[4, 0]]>>
!buffer = memref<1024xf32>

module attributes {rock.arch = "gfx1100"} {

// CHECK-LABEL: func @there_and_back
// CHECK-NEXT: arith.negf %arg0
func.func @there_and_back(%x: !a) -> !a attributes {tile.waves = 2} {
  %0 = tile.convert_layout %x : !a -> !b
  %1 = arith.negf %0 : !b
  %2 = tile.convert_layout %1 : !b -> !a
  return %2 : !a
}

// No anchor lies upstream, so the value follows its user.
// CHECK-LABEL: func @no_candidate
// CHECK: arith.sitofp
func.func @no_candidate() -> !b attributes {tile.waves = 2} {
  %0 = tile.index <(32, 32) -> d0> : tensor<32x32xi32, #a>
  %1 = arith.sitofp %0 : tensor<32x32xi32, #a> to !a
  %2 = tile.convert_layout %1 : !a -> !b
  return %2 : !b
}

// CHECK-LABEL: func @converts_before_widening
// COST:   tile.convert_layout %arg0
// CHECK:  arith.extf
// GREEDY: tile.convert_layout
func.func @converts_before_widening(%x: !half_a) -> !b attributes {tile.waves = 2} {
  %0 = arith.extf %x : !half_a to !a
  %1 = tile.convert_layout %0 : !a -> !b
  return %1 : !b
}

// CHECK-LABEL: func @converts_after_narrowing
// CHECK-NEXT: arith.truncf %arg0
// CHECK-NEXT: tile.convert_layout
func.func @converts_after_narrowing(%x: !a) -> !half_b attributes {tile.waves = 2} {
  %0 = tile.convert_layout %x : !a -> !b
  %1 = arith.truncf %0 : !b to !half_b
  return %1 : !half_b
}

// The store is as well coalesced in the layout that its tile has.
// CHECK-LABEL: func @store_gives_way
// GREEDY-NEXT: tile.convert_layout
// CHECK-NEXT:  tile.store
func.func @store_gives_way(%x: !a, %out: !buffer) attributes {tile.waves = 2} {
  %0 = tile.convert_layout %x : !a -> !b
  tile.store %0, %out <(32, 32) -> d0 * 32 + d1> : !b, !buffer
  return
}

// Two operands and the result share a layout, so one conversion is enough.
// CHECK-LABEL: func @pulled_backward
// COST-NEXT:      tile.convert_layout %arg0
// GREEDY-COUNT-3: tile.convert_layout
// CHECK:          return
func.func @pulled_backward(%x: !a, %y: !b, %z: !b) -> !b attributes {tile.waves = 2} {
  %0 = tile.convert_layout %y : !b -> !a
  %1 = tile.convert_layout %z : !b -> !a
  %2 = math.fma %x, %0, %1 : !a
  %3 = tile.convert_layout %2 : !a -> !b
  return %3 : !b
}

// Two conversions outside the loop cost less than one in each of 100 trips.
// CHECK-LABEL: func @trip_counts
// COST:   tile.convert_layout %arg0
// CHECK:  scf.for
// GREEDY: tile.convert_layout
// CHECK:  scf.yield
// COST:   tile.convert_layout
func.func @trip_counts(%x: !a) -> !a attributes {tile.waves = 2} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c100 = arith.constant 100 : i32
  %sum = scf.for %i = %c0 to %c100 step %c1 iter_args(%old = %x) -> !a : i32 {
    %0 = "test.produce"() : () -> !b
    %1 = tile.convert_layout %0 : !b -> !a
    %2 = arith.addf %old, %1 : !a
    scf.yield %2 : !a
  }
  return %sum : !a
}

// The one candidate is a single element. Stretched to 32x32 and reduced, it must
// be the layout that it gives a 32x1 tile.
// CHECK-LABEL: func @candidate_smaller_than_all
// CHECK: tile.lds_store
func.func @candidate_smaller_than_all(%x: !one) attributes {tile.waves = 2} {
  %0 = tile.broadcast %x : !one -> !a
  %1 = tile.reduce sum %0 : !a -> !column
  %2 = arith.negf %1 : !column
  %lds = tile.lds_alloc : !tile.lds<1 x 32 x f32>
  tile.lds_store %2, %lds <(32, 1) -> d0> : !column, !tile.lds<1 x 32 x f32>
  return
}

// A small load is repeated in the second layout, instead of going through LDS.
// CHECK-LABEL: func @reloads
// CHECK-COUNT-2: tile.load
func.func @reloads(%in: !buffer) -> (!a, !b) attributes {tile.waves = 2} {
  %0 = tile.load %in <(32, 32) -> d1> : !buffer -> !a
  %1 = tile.convert_layout %0 : !a -> !b
  return %0, %1 : !a, !b
}

// CHECK-LABEL: func @never_reloads_what_is_written
// CHECK-NEXT: tile.load
// CHECK-NEXT: tile.convert_layout
func.func @never_reloads_what_is_written(%in: !buffer, %x: !a) -> (!a, !b) attributes {tile.waves = 2} {
  %0 = tile.load %in <(32, 32) -> d1> : !buffer -> !a
  tile.store %x, %in <(32, 32) -> d0 * 32 + d1> : !a, !buffer
  %1 = tile.convert_layout %0 : !a -> !b
  return %0, %1 : !a, !b
}

}
