// RUN: %exits 1 pumice-opt %s --tile-check-wave-size \
// RUN:   --mlir-print-op-on-diagnostic=false 2>&1 | %compare

// The layout has five lane bits, for waves of 32 lanes, but the target is
// gfx942.

#wave32 = #tile.layout<(32), register = [], lane = [[1], [2], [4], [8], [16]], wave = []>
func.func @read(%x: memref<32xf32>) attributes {rock.arch = "gfx942", tile.waves = 1} {
  %row = tile.load %x <(32) -> d0> : memref<32xf32> -> tensor<32xf32, #wave32>
  return
}

// Prints:
// ...: error: 'tile.load' op is written for waves of 32 lanes, but those of gfx942 have 64;
// compile the original module for gfx942
//   %row = tile.load %x <(32) -> d0> : memref<32xf32> -> tensor<32xf32, #wave32>
//          ^
