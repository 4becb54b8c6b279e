// RUN: pumice-opt %s --tile-lower-buffer-rsrc --tile-to-thread --split-input-file --verify-diagnostics | FileCheck %s

!buffer = memref<512xf32>
!tile = tensor<128xf32, #tile.layout<(128), register = [[1], [2]], lane = [[4], [8], [16], [32], [64]], wave = []>>

// CHECK-LABEL: llvm.func amdgpu_kernelcc @contiguous(%arg0: !llvm.ptr<1>
// CHECK:     buffer.load{{.*}} -> vector<4x{{[if]}}32>
// CHECK-NOT: buffer.load
// CHECK:     buffer.store
// CHECK-NOT: buffer.store
// CHECK:     llvm.return
func.func @contiguous(%in: !buffer, %out: !buffer) attributes {rock.arch = "gfx1100", tile.grid = 1, tile.waves = 1} {
  %0 = tile.load %in <(128) -> d0> : !buffer -> !tile
  tile.store %0, %out <(128) -> d0> : !tile, !buffer
  return
}

// CHECK-LABEL: llvm.func amdgpu_kernelcc @strided
// CHECK-COUNT-4: buffer.load{{.*}} -> {{[if]}}32
func.func @strided(%in: !buffer, %out: !buffer) attributes {rock.arch = "gfx1100", tile.grid = 1, tile.waves = 1} {
  %0 = tile.load %in <(128) -> d0 * 3> : !buffer -> !tile
  tile.store %0, %out <(128) -> d0> : !tile, !buffer
  return
}

// The mask ends in the middle of a thread's four elements.
// CHECK-LABEL: llvm.func amdgpu_kernelcc @ragged
// CHECK-COUNT-2: buffer.store{{.*}} (vector<2x{{[if]}}32>,
func.func @ragged(%in: !buffer, %out: !buffer) attributes {rock.arch = "gfx1100", tile.grid = 1, tile.waves = 1} {
  %0 = tile.load %in <(128) -> d0> : !buffer -> !tile
  tile.store %0, %out <(128) -> d0 where d0 in [0, 101]> : !tile, !buffer
  return
}

// -----

!from = tensor<2xf32, #tile.layout<(2), register = [], lane = [[1], [0], [0], [0], [0]], wave = [[0]]>>
!to = tensor<2xf32, #tile.layout<(2), register = [], lane = [[0], [0], [0], [0], [0]], wave = [[1]]>>

func.func @across_waves() attributes {rock.arch = "gfx1100", tile.grid = 1, tile.waves = 2} {
  %0 = arith.constant dense<1.0> : !to
  // expected-error @below {{moves elements between waves; run tile-stage-through-lds first}}
  %1 = tile.convert_layout %0 : !to -> !from
  return
}

// -----

!tile = tensor<2xf32, #tile.layout<(2), register = [], lane = [[1], [0], [0], [0], [0]], wave = []>>

func.func @other_wave_size() attributes {rock.arch = "gfx942", tile.grid = 1, tile.waves = 1} {
  // expected-error @below {{laid out for 1 waves of 32 lanes, but the kernel has 1 of 64 on gfx942}}
  %0 = arith.constant dense<1.0> : !tile
  return
}

// -----

// A read that the loop carries may not sink below a store to its buffer.
// CHECK-LABEL: @carried_read
// CHECK: scf.for
// CHECK: buffer.load
// CHECK: buffer.store
#l = #tile.layout<(64), register = [], lane = [[1], [2], [4], [8], [16], [32]], wave = []>
func.func @carried_read(%a: memref<256xf32>, %o: memref<64xf32>) attributes {rock.arch = "gfx942", tile.waves = 1 : i64, tile.grid = 1 : i64, tile.lds_bytes = 0 : i64} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c4 = arith.constant 4 : i32
  %one = arith.constant dense<1.0> : tensor<64xf32, #l>
  %r = scf.for %i = %c0 to %c4 step %c1 iter_args(%c = %one) -> (tensor<64xf32, #l>) : i32 {
    %w = arith.addf %c, %one : tensor<64xf32, #l>
    %v = tile.load %a <(64)[4] -> d0 + s0 * 64>[%i] : memref<256xf32> -> tensor<64xf32, #l>
    tile.store %w, %a <(64)[4] -> d0 + s0 * 64>[%i] : tensor<64xf32, #l>, memref<256xf32>
    scf.yield %v : tensor<64xf32, #l>
  }
  tile.store %r, %o <(64) -> d0> : tensor<64xf32, #l>, memref<64xf32>
  return
}
