// RUN: pumice-opt %s --tile-insert-barriers --split-input-file --verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not=tile.barrier

!tile = tensor<64xf32>
!lds = !tile.lds<1 x 64 x f32>
!double = !tile.lds<2 x 64 x f32>

// Two reads need nothing between them.
// CHECK-LABEL: func @one_buffer
// CHECK:      tile.lds_store
// CHECK-NEXT: tile.barrier
// CHECK-NEXT: tile.lds_load
// CHECK-NEXT: tile.lds_load
// CHECK-NEXT: tile.barrier
// CHECK-NEXT: tile.lds_store
func.func @one_buffer(%v: !tile) {
  %a = tile.lds_alloc at 0 : !lds
  tile.lds_store %v, %a <(64) -> d0> : !tile, !lds
  %0 = tile.lds_load %a <(64) -> d0> : !lds -> !tile
  %1 = tile.lds_load %a <(64) -> 63 - d0> : !lds -> !tile
  tile.lds_store %1, %a <(64) -> d0> : !tile, !lds
  return
}

// CHECK-LABEL: func @neighbours
func.func @neighbours(%v: !tile) {
  %a = tile.lds_alloc at 0 : !lds
  %b = tile.lds_alloc at 256 : !lds
  tile.lds_store %v, %a <(64) -> d0> : !tile, !lds
  tile.lds_store %v, %b <(64) -> d0> : !tile, !lds
  return
}

// CHECK-LABEL: func @shared_bytes
// CHECK:      tile.lds_store
// CHECK-NEXT: tile.barrier
func.func @shared_bytes(%v: !tile) {
  %a = tile.lds_alloc at 0 : !lds
  %b = tile.lds_alloc at 240 : !lds
  tile.lds_store %v, %a <(64) -> d0> : !tile, !lds
  tile.lds_store %v, %b <(64) -> d0> : !tile, !lds
  return
}

// The barrier is in one branch only, so the other needs one too.
// CHECK-LABEL: func @branch
// CHECK:      scf.if
// CHECK-NEXT:   tile.barrier
// CHECK-NEXT: }
// CHECK-NEXT: tile.barrier
func.func @branch(%v: !tile, %condition: i1) {
  %a = tile.lds_alloc at 0 : !lds
  tile.lds_store %v, %a <(64) -> d0> : !tile, !lds
  scf.if %condition {
    tile.barrier
  }
  %0 = tile.lds_load %a <(64) -> 63 - d0> : !lds -> !tile
  return
}

// The store must wait for the read of the trip before.
// CHECK-LABEL: func @loop
// CHECK:      scf.for
// CHECK-NEXT:   tile.barrier
// CHECK-NEXT:   tile.lds_store
// CHECK-NEXT:   tile.barrier
func.func @loop(%v: !tile, %from: i32, %to: i32, %by: i32) {
  %a = tile.lds_alloc at 0 : !lds
  scf.for %i = %from to %to step %by : i32 {
    tile.lds_store %v, %a <(64) -> d0> : !tile, !lds
    %0 = tile.lds_load %a <(64) -> 63 - d0> : !lds -> !tile
  }
  return
}

// With two stages, one barrier a trip is enough.
// CHECK-LABEL: func @two_stages
// CHECK:      scf.for
// CHECK-NEXT:   tile.barrier
func.func @two_stages(%v: !tile, %to: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %a = tile.lds_alloc at 0 : !double
  tile.lds_store %v, %a <(64) -> d0> : !tile, !double
  scf.for %i = %c0 to %to step %c1 : i32 {
    %0 = tile.lds_load %a <(64) -> 63 - d0> trip %i : !double -> !tile
    tile.lds_store %v, %a <(64) -> d0> trip %i stage 1 : !tile, !double
  }
  return
}

// -----

func.func @unplanned() {
  // expected-error @below {{has no offset; run tile-plan-lds first}}
  %a = tile.lds_alloc : !tile.lds<1 x 64 x f32>
  return
}

// -----

!tile = tensor<256xf32, #tile.layout<(256), register = [[1], [2]],
    lane = [[4], [8], [16], [32], [64], [128]], wave = []>>
!ring = !tile.lds<3 x 256 x f32>

// A copy is ordered after earlier reads when it starts, and before later ones
// when it is awaited. One barrier a trip does both.
// CHECK-LABEL: func @copies
// CHECK:      scf.for
// CHECK-NEXT:   tile.barrier
// CHECK-NEXT:   tile.copy
// CHECK-NEXT:   tile.lds_load
// CHECK-NEXT:   tile.await_copies
func.func @copies(%in: memref<256xf32>, %c0: i32, %n: i32) {
  %c1 = arith.constant 1 : i32
  %a = tile.lds_alloc at 0 : !ring
  scf.for %i = %c0 to %n step %c1 : i32 {
    tile.copy %in <(256) -> d0> to %a trip %i stage 2 as !tile : memref<256xf32>, !ring
    %0 = tile.lds_load %a <(256) -> d0> trip %i : !ring -> !tile
    tile.await_copies %a leaving 1 : !ring
  }
  return
}

// -----

// Each trip writes elements of its own.
// CHECK-LABEL: func @filling
// CHECK:      tile.lds_store
// CHECK-NEXT: }
// CHECK-NEXT: tile.barrier
func.func @filling(%v: tensor<64xf32>, %c0: i32, %n: i32, %c1: i32) {
  %a = tile.lds_alloc at 0 : !tile.lds<1 x 256 x f32>
  scf.for %i = %c0 to %n step %c1 : i32 {
    tile.lds_store %v, %a <(64)[4] -> d0 + s0 * 64>[%i] : tensor<64xf32>, !tile.lds<1 x 256 x f32>
  }
  %0 = tile.lds_load %a <(64) -> d0> : !tile.lds<1 x 256 x f32> -> tensor<64xf32>
  return
}

// Each trip writes over the last element of the one before.
// CHECK-LABEL: func @overlapping_trips
// CHECK:      scf.for
// CHECK-NEXT:   tile.barrier
// CHECK:      }
// CHECK-NEXT: tile.barrier
func.func @overlapping_trips(%v: tensor<64xf32>, %c0: i32, %n: i32, %c1: i32) {
  %a = tile.lds_alloc at 0 : !tile.lds<1 x 256 x f32>
  scf.for %i = %c0 to %n step %c1 : i32 {
    tile.lds_store %v, %a <(64)[4] -> d0 + s0 * 63>[%i] : tensor<64xf32>, !tile.lds<1 x 256 x f32>
  }
  %0 = tile.lds_load %a <(64) -> d0> : !tile.lds<1 x 256 x f32> -> tensor<64xf32>
  return
}

// -----

!tile = tensor<64xf32>
!lds = !tile.lds<1 x 64 x f32>
!ticket = !tile.lds<1 x 1 x i32>

// An arrival stands in for the barrier between the store and the load.
// CHECK-LABEL: func @across_an_arrival
func.func @across_an_arrival(%v: !tile, %i: i32) {
  %counters = tile.workspace : memref<16xi32>
  %a = tile.lds_alloc at 0 : !lds
  %ticket = tile.lds_alloc at 256 : !ticket
  tile.lds_store %v, %a <(64) -> d0> : !tile, !lds
  %last = tile.arrive %counters[%i] of %i through %ticket : memref<16xi32>, !ticket
  %0 = tile.lds_load %a <(64) -> 63 - d0> : !lds -> !tile
  return
}

// A slower wave may not have read the ticket yet.
// CHECK-LABEL: func @over_the_ticket
// CHECK:      tile.arrive
// CHECK-NEXT: tile.barrier
// CHECK-NEXT: tile.lds_store
func.func @over_the_ticket(%v: !tile, %i: i32) {
  %counters = tile.workspace : memref<16xi32>
  %a = tile.lds_alloc at 0 : !lds
  %ticket = tile.lds_alloc at 0 : !ticket
  tile.lds_store %v, %a <(64) -> d0> : !tile, !lds
  %last = tile.arrive %counters[%i] of %i through %ticket : memref<16xi32>, !ticket
  tile.lds_store %v, %a <(64) -> d0> : !tile, !lds
  return
}

// -----

!tile = tensor<64xf32>
!lds = !tile.lds<1 x 64 x f32>

// One barrier does for all trips of a loop that only reads.
// CHECK-LABEL: func @before_a_loop_of_reads
// CHECK:      tile.lds_store
// CHECK-NEXT: tile.barrier
// CHECK-NEXT: scf.for
// CHECK-NEXT:   tile.lds_load
func.func @before_a_loop_of_reads(%v: !tile, %i: i32) {
  %a = tile.lds_alloc at 0 : !lds
  tile.lds_store %v, %a <(64) -> d0> : !tile, !lds
  scf.for %t = %i to %i step %i : i32 {
    %0 = tile.lds_load %a <(64) -> 63 - d0> : !lds -> !tile
  }
  return
}

// -----

!tile = tensor<64xf32>
!lds = !tile.lds<1 x 64 x f32>

// Under a lag it takes two barriers, of which a phase may be one.
// CHECK-LABEL: func @lagging
// CHECK:      tile.lds_store
// CHECK-NEXT: tile.barrier
// CHECK-NEXT: tile.barrier
// CHECK-NEXT: tile.lds_load
// CHECK-NEXT: tile.phase
// CHECK-NEXT: tile.barrier
// CHECK-NEXT: tile.lds_store
// CHECK-NEXT: tile.catch_up
// CHECK-NEXT: tile.barrier
// CHECK-NEXT: tile.lds_load
func.func @lagging(%v: !tile) {
  %a = tile.lds_alloc at 0 : !lds
  tile.lag
  tile.lds_store %v, %a <(64) -> d0> : !tile, !lds
  %0 = tile.lds_load %a <(64) -> 63 - d0> : !lds -> !tile
  tile.phase multiplies
  tile.lds_store %0, %a <(64) -> d0> : !tile, !lds
  tile.catch_up
  %1 = tile.lds_load %a <(64) -> 63 - d0> : !lds -> !tile
  return
}

// -----

!tile = tensor<64xf32>
!lds = !tile.lds<1 x 64 x f32>

func.func @divergent(%v: !tile, %limits: !tile) {
  %a = tile.lds_alloc at 0 : !lds
  %exceeds = tile.exceeds %v, %limits : !tile
  scf.if %exceeds {
    // expected-error @below {{is under a branch on a tile.exceeds, which not all waves take}}
    tile.lds_store %v, %a <(64) -> d0> : !tile, !lds
  }
  return
}

// -----

func.func @hidden_divergence(%v: tensor<64xf32>, %other: i1) -> i1 {
  // expected-error @below {{differs between waves, so only an scf.if may use it}}
  %exceeds = tile.exceeds %v, %v : tensor<64xf32>
  %both = arith.andi %exceeds, %other : i1
  return %both : i1
}
