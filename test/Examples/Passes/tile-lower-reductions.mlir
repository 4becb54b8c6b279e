// RUN: pumice-opt %s --tile-lower-reductions | %compare

// Each of the two waves sums its 32 lanes. The conversion gives both sums to
// every thread, which then adds them.

#spread = #tile.layout<(64), register = [], lane = [[1], [2], [4], [8], [16]], wave = [[32]]>
#copies = #tile.layout<(1), register = [], lane = [[0], [0], [0], [0], [0]], wave = [[0]]>
func.func @sum(%x: tensor<64xf32, #spread>) -> tensor<1xf32, #copies>
    attributes {rock.arch = "gfx1100", tile.waves = 2} {
  %sum = tile.reduce sum %x : tensor<64xf32, #spread> -> tensor<1xf32, #copies>
  return %sum : tensor<1xf32, #copies>
}

// After:
// #spread = #tile.layout<(64), register = [], lane = [[1], [2], [4], [8], [16]], wave = [[32]]>
// #copies = #tile.layout<(1), register = [], lane = [[0], [0], [0], [0], [0]], wave = [[0]]>
// #by_wave = #tile.layout<(2), register = [], lane = [[0], [0], [0], [0], [0]], wave = [[1]]>
// #by_register = #tile.layout<(2), register = [[1]], lane = [[0], [0], [0], [0], [0]], wave = [[0]]>
// func.func @sum(%x: tensor<64xf32, #spread>) -> tensor<1xf32, #copies> attributes {...} {
//   %halves = tile.partial_reduce sum %x : tensor<64xf32, #spread> -> tensor<2xf32, #by_wave>
//   %both = tile.convert_layout %halves : tensor<2xf32, #by_wave> -> tensor<2xf32, #by_register>
//   %sum = tile.partial_reduce sum %both : tensor<2xf32, #by_register> -> tensor<1xf32, #copies>
//   return %sum : tensor<1xf32, #copies>
// }
