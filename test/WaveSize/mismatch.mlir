// RUN: pumice-opt %s --split-input-file --tile-check-wave-size --verify-diagnostics
// RUN: pumice-opt %s --split-input-file --rock-backend-pipeline --verify-diagnostics

!row = tensor<64xf32, #tile.layout<(64), register = [], lane = [[1], [2], [4], [8], [16]], wave = [[32]]>>
func.func @narrow(%x: memref<64xf32>) attributes {rock.arch = "gfx942", tile.grid = 1, tile.waves = 2} {
  // expected-error @below {{'tile.load' op is written for waves of 32 lanes, but those of gfx942 have 64; compile the original module for gfx942}}
  %0 = tile.load %x <(64) -> d0> : memref<64xf32> -> !row
  return
}

// -----

!row = tensor<64xf32, #tile.layout<(64), register = [], lane = [[1], [2], [4], [8], [16], [32]], wave = []>>
func.func @wide(%x: memref<64xf32>) attributes {rock.arch = "gfx1100", tile.grid = 1, tile.waves = 1} {
  // expected-error @below {{'arith.constant' op is written for waves of 64 lanes, but those of gfx1100 have 32}}
  %0 = arith.constant dense<1.0> : !row
  tile.store %0, %x <(64) -> d0> : !row, memref<64xf32>
  return
}

// -----

!row = tensor<64xf32, #tile.layout<(64), register = [], lane = [[1], [2], [4], [8], [16], [32]], wave = []>>
func.func @fits(%x: memref<64xf32>) attributes {rock.arch = "gfx942", tile.grid = 1, tile.waves = 1} {
  %0 = arith.constant dense<1.0> : !row
  tile.store %0, %x <(64) -> d0> : !row, memref<64xf32>
  return
}
