// RUN: pumice-opt %s --tile-remove-layout-conversions | %compare

// A negation works in any layout, so it takes that of the argument and both
// conversions go.

#blocked = #tile.layout<(64), register = [], lane = [[1], [2], [4], [8], [16]], wave = [[32]]>
#interleaved = #tile.layout<(64), register = [], lane = [[2], [4], [8], [16], [32]], wave = [[1]]>
!blocked = tensor<64xf32, #blocked>
!interleaved = tensor<64xf32, #interleaved>
func.func @negate(%x: !blocked) -> !blocked attributes {rock.arch = "gfx1100", tile.waves = 2} {
  %there = tile.convert_layout %x : !blocked -> !interleaved
  %negated = arith.negf %there : !interleaved
  %back = tile.convert_layout %negated : !interleaved -> !blocked
  return %back : !blocked
}

// After:
// #blocked = #tile.layout<(64), register = [], lane = [[1], [2], [4], [8], [16]], wave = [[32]]>
// func.func @negate(%x: tensor<64xf32, #blocked>) -> tensor<64xf32, #blocked> attributes {...} {
//   %negated = arith.negf %x : tensor<64xf32, #blocked>
//   return %negated : tensor<64xf32, #blocked>
// }
