// RUN: pumice-opt %s --tile-remove-layout-conversions=policy=first --mlir-print-local-scope | FileCheck %s
// RUN: pumice-opt %s --tile-remove-layout-conversions=policy=negligible --mlir-print-local-scope | FileCheck %s

// Eight lanes hold each element of a column. When its layout spreads, they take
// the last dimension, and so still hold copies of a tile that lacks that one.
!column = tensor<32x1x1xf32, #tile.layout<(32, 1, 1), register = [[4, 0, 0], [8, 0, 0], [16, 0, 0]], lane = [[0, 0, 0], [0, 0, 0], [0, 0, 0], [1, 0, 0], [2, 0, 0]], wave = []>>
!deep = tensor<32x1x8xf32, #tile.layout<(32, 1, 8), register = [[4, 0, 0], [8, 0, 0], [16, 0, 0]], lane = [[0, 0, 1], [0, 0, 2], [0, 0, 4], [1, 0, 0], [2, 0, 0]], wave = []>>
!narrow = tensor<32x16x1xf32, #tile.layout<(32, 16, 1), register = [[4, 0, 0], [8, 0, 0], [16, 0, 0], [0, 8, 0]], lane = [[0, 1, 0], [0, 2, 0], [0, 4, 0], [1, 0, 0], [2, 0, 0]], wave = []>>
!wide = tensor<32x32x1xf32, #tile.layout<(32, 32, 1), register = [[4, 0, 0], [8, 0, 0], [16, 0, 0], [0, 8, 0], [0, 16, 0]], lane = [[0, 1, 0], [0, 2, 0], [0, 4, 0], [1, 0, 0], [2, 0, 0]], wave = []>>

module attributes {rock.arch = "gfx1100"} {

// A thread may hold 128 elements, but not 256.
// CHECK: math.exp {{.*}} tensor<32x16x1xf32, {{.*}} lane = {{\[}}[0, 0, 0], [0, 0, 0], [0, 0, 0],
// CHECK: math.exp {{.*}} tensor<32x32x1xf32, {{.*}} lane = {{\[}}[0, 1, 0], [0, 2, 0], [0, 4, 0],
func.func @copies(%x: !column) -> (!deep, !narrow, !wide) attributes {tile.waves = 1} {
  %deep = tile.broadcast %x : !column -> !deep
  %0 = tile.broadcast %x : !column -> !narrow
  %narrow = math.exp %0 : !narrow
  %1 = tile.broadcast %x : !column -> !wide
  %wide = math.exp %1 : !wide
  return %deep, %narrow, %wide : !deep, !narrow, !wide
}

}
