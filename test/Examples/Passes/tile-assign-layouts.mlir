// RUN: pumice-opt %s --tile-assign-layouts | %compare

// Each access gives a lane four elements that are neighbours in memory: along a
// row for the load, and along a column for the store. A conversion joins the
// two.

func.func @transpose(%x: memref<128xf32>, %y: memref<128xf32>)
    attributes {rock.arch = "gfx1100", tile.waves = 1} {
  %tile = tile.load %x <(8, 16) -> d0 * 16 + d1> : memref<128xf32> -> tensor<8x16xf32>
  tile.store %tile, %y <(8, 16) -> d0 + d1 * 8> : tensor<8x16xf32>, memref<128xf32>
  return
}

// After:
// #rows = #tile.layout<(8, 16), register = [[0, 1], [0, 2]],
//     lane = [[0, 4], [0, 8], [1, 0], [2, 0], [4, 0]], wave = []>
// #columns = #tile.layout<(8, 16), register = [[1, 0], [2, 0]],
//     lane = [[4, 0], [0, 1], [0, 2], [0, 4], [0, 8]], wave = []>
// func.func @transpose(%x: memref<128xf32>, %y: memref<128xf32>) attributes {...} {
//   %tile = tile.load %x <(8, 16) -> d0 * 16 + d1> : memref<128xf32> -> tensor<8x16xf32, #rows>
//   %moved = tile.convert_layout %tile : tensor<8x16xf32, #rows> -> tensor<8x16xf32, #columns>
//   tile.store %moved, %y <(8, 16) -> d0 + d1 * 8> : tensor<8x16xf32, #columns>, memref<128xf32>
//   return
// }
