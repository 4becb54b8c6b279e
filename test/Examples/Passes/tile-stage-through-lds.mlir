// RUN: pumice-opt %s --tile-stage-through-lds | %compare

// The two layouts put elements in different waves, so the tile goes through
// LDS. The swizzle's last entry, 33, moves the upper half to the banks that the
// read would leave idle.

#blocked = #tile.layout<(64), register = [], lane = [[1], [2], [4], [8], [16]], wave = [[32]]>
#interleaved = #tile.layout<(64), register = [], lane = [[2], [4], [8], [16], [32]], wave = [[1]]>
func.func @interleave(%x: tensor<64xf32, #blocked>) -> tensor<64xf32, #interleaved>
    attributes {rock.arch = "gfx1100", tile.waves = 2} {
  %moved = tile.convert_layout %x : tensor<64xf32, #blocked> -> tensor<64xf32, #interleaved>
  return %moved : tensor<64xf32, #interleaved>
}

// After:
// #blocked = #tile.layout<(64), register = [], lane = [[1], [2], [4], [8], [16]], wave = [[32]]>
// #interleaved = #tile.layout<(64), register = [], lane = [[2], [4], [8], [16], [32]], wave = [[1]]>
// func.func @interleave(%x: tensor<64xf32, #blocked>) -> tensor<64xf32, #interleaved>
//     attributes {...} {
//   %lds = tile.lds_alloc swizzle [1, 2, 4, 8, 16, 33] : !tile.lds<1 x 64 x f32>
//   tile.lds_store %x, %lds <(64) -> d0> : tensor<64xf32, #blocked>, !tile.lds<1 x 64 x f32>
//   %moved = tile.lds_load %lds <(64) -> d0> : !tile.lds<1 x 64 x f32> -> tensor<64xf32, #interleaved>
//   return %moved : tensor<64xf32, #interleaved>
// }
