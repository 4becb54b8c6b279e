// RUN: pumice-opt %s --allow-unregistered-dialect --tile-check-wave-size=explain \
// RUN:   --verify-diagnostics | FileCheck %s --implicit-check-not=any_wave_size

!row = tensor<256xf32, #tile.layout<(256), register = [[64], [128]], lane = [[1], [2], [4], [8], [16]], wave = [[32]]>>
!renamed = tensor<256xf32, #tile.layout<(256), register = [[128], [64]], lane = [[1], [2], [4], [8], [16]], wave = [[32]]>>
!shuffled = tensor<256xf32, #tile.layout<(256), register = [[64], [128]], lane = [[2], [1], [4], [8], [16]], wave = [[32]]>>
!ofThreads = tensor<64xf32, #tile.layout<(64), register = [], lane = [[1], [2], [4], [8], [16]], wave = [[32]]>>
!ofWaves = tensor<2xf32, #tile.layout<(2), register = [], lane = [[0], [0], [0], [0], [0]], wave = [[1]]>>
!lds = !tile.lds<1 x 256 x f32>

module attributes {rock.arch = "gfx1100"} {

// CHECK-LABEL: @within_threads
// CHECK-SAME: tile.any_wave_size
func.func @within_threads(%x: memref<256xf32>) attributes {tile.waves = 2} {
  %0 = tile.load %x <(256) -> d0> : memref<256xf32> -> !row
  %1 = math.exp %0 : !row
  %2 = tile.convert_layout %1 : !row -> !renamed
  %3 = tile.partial_reduce sum %0 : !row -> !ofThreads
  tile.store %2, %x <(256) -> d0> : !renamed, memref<256xf32>
  return
}

// A claim in the input counts for nothing.
// CHECK-LABEL: @shuffle
func.func @shuffle(%0: !row) attributes {tile.any_wave_size, tile.waves = 2} {
  // expected-remark @below {{tile.convert_layout ties the kernel to waves of 32 lanes}}
  %1 = tile.convert_layout %0 : !row -> !shuffled
  return
}

func.func @reduction(%0: !row) attributes {tile.waves = 2} {
  // expected-remark @below {{tile.partial_reduce ties}}
  %1 = tile.partial_reduce sum %0 : !row -> !ofWaves
  return
}

func.func @matrix(%a: tensor<16x1x16xf16>, %b: tensor<1x16x16xf16>, %c: tensor<16x16x1xf32>) attributes {tile.waves = 2} {
  %0 = tile.dot %a, %b, %c : tensor<16x1x16xf16>, tensor<1x16x16xf16> -> tensor<16x16x1xf32>
  // expected-remark @below {{tile.dot ties}}
  %1 = tile.dot %a, %b, %c by "wmma.f32.16x16x16.f16" : tensor<16x1x16xf16>, tensor<1x16x16xf16> -> tensor<16x16x1xf32>
  return
}

func.func @atomic(%0: !row, %x: memref<256xf32>) attributes {tile.waves = 2} {
  // expected-remark @below {{tile.store ties}}
  tile.store %0, %x <(256) -> d0> accumulate : !row, memref<256xf32>
  return
}

func.func @unknown() attributes {tile.waves = 2} {
  // expected-remark @below {{some.op ties}}
  "some.op"() : () -> ()
  return
}

// CHECK-LABEL: @lds_with_barrier
// CHECK-SAME: tile.any_wave_size
func.func @lds_with_barrier(%0: !row) attributes {tile.waves = 2} {
  %first = tile.lds_alloc at 0 : !lds
  %second = tile.lds_alloc at 1024 : !lds
  tile.lds_store %0, %first <(256) -> d0> : !row, !lds
  tile.barrier
  tile.lds_store %0, %second <(256) -> d0> : !row, !lds
  %1 = tile.lds_load %first <(256) -> d0> : !lds -> !row
  %2 = tile.lds_load %first <(256) -> d0> : !lds -> !shuffled
  return
}

func.func @lds_without_barrier(%0: !row) attributes {tile.waves = 2} {
  %lds = tile.lds_alloc at 0 : !lds
  tile.lds_store %0, %lds <(256) -> d0> : !row, !lds
  // expected-remark @below {{tile.lds_load ties}}
  %1 = tile.lds_load %lds <(256) -> d0> : !lds -> !shuffled
  return
}

func.func @shared_bytes(%0: !row) attributes {tile.waves = 2} {
  %first = tile.lds_alloc at 0 : !lds
  %second = tile.lds_alloc at 1008 : !lds
  tile.lds_store %0, %first <(256) -> d0> : !row, !lds
  // expected-remark @below {{tile.lds_store ties}}
  tile.lds_store %0, %second <(256) -> d0> : !row, !lds
  return
}

// The store follows the load of the trip before.
func.func @next_trip(%0: !row, %n: i32) attributes {tile.waves = 2} {
  %lds = tile.lds_alloc at 0 : !lds
  scf.for %i = %n to %n step %n : i32 {
    // expected-remark @below {{tile.lds_store ties}}
    tile.lds_store %0, %lds <(256) -> d0> : !row, !lds
    tile.barrier
    %1 = tile.lds_load %lds <(256) -> d0> : !lds -> !shuffled
  }
  return
}

func.func @skipped_barrier(%0: !row, %c: i1) attributes {tile.waves = 2} {
  %lds = tile.lds_alloc at 0 : !lds
  tile.lds_store %0, %lds <(256) -> d0> : !row, !lds
  scf.if %c {
    tile.barrier
  }
  // expected-remark @below {{tile.lds_load ties}}
  %1 = tile.lds_load %lds <(256) -> d0> : !lds -> !shuffled
  return
}

// No barrier instruction is left in a workgroup of one wave.
func.func @one_wave() attributes {tile.waves = 1} {
  // expected-remark @below {{tile.barrier ties}}
  tile.barrier
  return
}

}
