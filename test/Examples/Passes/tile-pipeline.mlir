// RUN: pumice-opt %s --tile-pipeline | %compare

// Tiles 0 and 1 are loaded before the loop. Iteration `%i` then multiplies tile
// `%i`, stores the next to LDS, and loads the one after that, under a mask for
// the last two iterations.

!tile = tensor<64xf32>
!lds = !tile.lds<1 x 64 x f32>
func.func @sum_of_squares(%x: memref<512xf32>, %zero: tensor<1xf32>) -> tensor<1xf32>
    attributes {rock.arch = "gfx942", tile.waves = 1} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c8 = arith.constant 8 : i32
  %sum = scf.for %i = %c0 to %c8 step %c1 iter_args(%old = %zero) -> tensor<1xf32> : i32 {
    %loaded = tile.load %x <(64)[8] -> d0 + s0 * 64>[%i] : memref<512xf32> -> !tile
    %lds = tile.lds_alloc : !lds
    tile.lds_store %loaded, %lds <(64) -> d0> : !tile, !lds
    %operand = tile.lds_load %lds <(64) -> d0> : !lds -> !tile
    %new = tile.dot %operand, %operand, %old : !tile, !tile -> tensor<1xf32>
    scf.yield %new : tensor<1xf32>
  } {tile.stages = 2}
  return %sum : tensor<1xf32>
}

// After:
// func.func @sum_of_squares(%x: memref<512xf32>, %zero: tensor<1xf32>) -> ... {
//   ...
//   %first = tile.load %x <(64) -> d0> : ...
//   %lds = tile.lds_alloc : !tile.lds<1 x 64 x f32>
//   tile.lds_store %first, %lds <(64) -> d0> : ...
//   %second = tile.load %x <(64) -> d0 + 64> : ...
//   %sum:2 = scf.for %i = %c0 to %c8 step %c1 iter_args(%old = %zero, %next = %second) -> ... {
//     %operand = tile.lds_load %lds <(64) -> d0> : ...
//     %new = tile.dot %operand, %operand, %old : ...
//     tile.lds_store %next, %lds <(64) -> d0> : ...
//     %loaded = tile.load %x <(64)[8] -> d0 + s0 * 64 + 128 where s0 in [0, 5]>[%i] : ...
//     scf.yield %new, %loaded : tensor<1xf32>, tensor<64xf32>
//   }
//   return %sum#0 : tensor<1xf32>
// }
