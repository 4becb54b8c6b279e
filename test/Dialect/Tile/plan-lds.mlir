// RUN: pumice-opt %s --tile-plan-lds --split-input-file --verify-diagnostics | FileCheck %s

!tile = tensor<64xf32>
!small = !tile.lds<1 x 64 x f32>
!large = !tile.lds<2 x 64 x f32>

// CHECK-LABEL: func @live_together
// CHECK-SAME: tile.lds_bytes = 768
// CHECK-NEXT: tile.lds_alloc at 512
// CHECK-NEXT: tile.lds_alloc at 0
func.func @live_together(%v: !tile) attributes {rock.arch = "gfx942"} {
  %a = tile.lds_alloc : !small
  %b = tile.lds_alloc : !large
  tile.lds_store %v, %a <(64) -> d0> : !tile, !small
  tile.lds_store %v, %b <(64) -> d0> : !tile, !large
  %0 = tile.lds_load %a <(64) -> d0> : !small -> !tile
  return
}

// CHECK-LABEL: func @one_after_the_other
// CHECK-SAME: tile.lds_bytes = 512
// CHECK-COUNT-2: tile.lds_alloc at 0
func.func @one_after_the_other(%v: !tile) attributes {rock.arch = "gfx942"} {
  %a = tile.lds_alloc : !small
  %b = tile.lds_alloc : !large
  tile.lds_store %v, %a <(64) -> d0> : !tile, !small
  %0 = tile.lds_load %a <(64) -> d0> : !small -> !tile
  tile.lds_store %v, %b <(64) -> d0> : !tile, !large
  return
}

// The next trip reads %a again.
// CHECK-LABEL: func @live_round_a_loop
// CHECK-SAME: tile.lds_bytes = 768
func.func @live_round_a_loop(%v: !tile, %from: i32, %to: i32, %by: i32) attributes {rock.arch = "gfx942"} {
  %a = tile.lds_alloc : !small
  tile.lds_store %v, %a <(64) -> d0> : !tile, !small
  scf.for %i = %from to %to step %by : i32 {
    %0 = tile.lds_load %a <(64) -> d0> : !small -> !tile
    %b = tile.lds_alloc : !large
    tile.lds_store %0, %b <(64) -> d0> : !tile, !large
  }
  return
}

// CHECK-LABEL: func @exactly_full
// CHECK-SAME: tile.lds_bytes = 65536
func.func @exactly_full() attributes {rock.arch = "gfx942"} {
  %a = tile.lds_alloc : !tile.lds<1 x 65536 x i8>
  return
}

// CHECK-LABEL: func @larger_target
// CHECK-SAME: tile.lds_bytes = 163840
func.func @larger_target() attributes {rock.arch = "gfx950"} {
  %a = tile.lds_alloc : !tile.lds<1 x 163840 x i8>
  return
}

// -----

// expected-error @below {{unsupported: the kernel needs 65552 bytes of LDS, but gfx942 has 65536}}
func.func @one_byte_over() attributes {rock.arch = "gfx942"} {
  // expected-note @below {{this tile takes 65552 in 1 stage}}
  %a = tile.lds_alloc : !tile.lds<1 x 65537 x i8>
  return
}
