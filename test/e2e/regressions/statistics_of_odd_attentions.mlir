// The log-sum-exp comes from the attention's own sweep, also where heads have
// the same scores, and where the output is reduced in other coordinates.
// RUN: split-file %s %t
// RUN: pumice run %t/shared_scores.mlir --verify --arch gfx942
// RUN: pumice run %t/shared_scores.mlir --verify --arch gfx1100
// RUN: pumice run %t/reduced_output.mlir --verify --arch gfx942
// RUN: pumice run %t/reduced_output.mlir --verify --arch gfx1100

//--- shared_scores.mlir
func.func @shared_scores(%arg0: !migraphx.shaped<3x5x8xf16, 0x8x1>, %arg1: !migraphx.shaped<3x8x20xf16, 0x20x1>, %arg2: !migraphx.shaped<3x20x8xf16, 160x8x1>) -> (!migraphx.shaped<3x5x8xf16, 40x8x1>, !migraphx.shaped<3x5x1xf32, 5x1x1>) attributes {rock.arch = "gfx942"} {
  %0 = migraphx.dot %arg0, %arg1 : <3x5x8xf16, 0x8x1>, <3x8x20xf16, 0x20x1> -> <3x5x20xf16, 100x20x1>
  %1 = migraphx.convert %0 : <3x5x20xf16, 100x20x1> to <3x5x20xf32, 100x20x1>
  %2 = migraphx.reduce_max %1 {axes = [2]} : <3x5x20xf32, 100x20x1> -> <3x5x1xf32, 5x1x1>
  %3 = migraphx.multibroadcast %2 {out_lens = [3, 5, 20]} : <3x5x1xf32, 5x1x1> -> <3x5x20xf32, 100x20x1>
  %4 = migraphx.sub %1, %3 : <3x5x20xf32, 100x20x1>, <3x5x20xf32, 100x20x1> -> <3x5x20xf32, 100x20x1>
  %5 = migraphx.exp %4 : <3x5x20xf32, 100x20x1> -> <3x5x20xf32, 100x20x1>
  %6 = migraphx.reduce_sum %5 {axes = [2]} : <3x5x20xf32, 100x20x1> -> <3x5x1xf32, 5x1x1>
  %7 = migraphx.multibroadcast %6 {out_lens = [3, 5, 20]} : <3x5x1xf32, 5x1x1> -> <3x5x20xf32, 100x20x1>
  %8 = migraphx.div %5, %7 : <3x5x20xf32, 100x20x1>, <3x5x20xf32, 100x20x1> -> <3x5x20xf32, 100x20x1>
  %9 = migraphx.convert %8 : <3x5x20xf32, 100x20x1> to <3x5x20xf16, 100x20x1>
  %10 = migraphx.dot %9, %arg2 : <3x5x20xf16, 100x20x1>, <3x20x8xf16, 160x8x1> -> <3x5x8xf16, 40x8x1>
  %11 = migraphx.log %6 : <3x5x1xf32, 5x1x1> -> <3x5x1xf32, 5x1x1>
  %12 = migraphx.add %2, %11 : <3x5x1xf32, 5x1x1>, <3x5x1xf32, 5x1x1> -> <3x5x1xf32, 5x1x1>
  return %10, %12 : !migraphx.shaped<3x5x8xf16, 40x8x1>, !migraphx.shaped<3x5x1xf32, 5x1x1>
}

//--- reduced_output.mlir
func.func @reduced_output(%arg0: !migraphx.shaped<2x6x8xf16, 48x8x1>, %arg1: !migraphx.shaped<2x8x20xf16, 160x20x1>, %arg2: !migraphx.shaped<2x20x5xf16, 100x5x1>) -> (!migraphx.shaped<2x5x1xf16, 5x1x1>, !migraphx.shaped<2x6x1xf32, 6x1x1>) attributes {rock.arch = "gfx942"} {
  %0 = migraphx.dot %arg0, %arg1 : <2x6x8xf16, 48x8x1>, <2x8x20xf16, 160x20x1> -> <2x6x20xf16, 120x20x1>
  %1 = migraphx.convert %0 : <2x6x20xf16, 120x20x1> to <2x6x20xf32, 120x20x1>
  %2 = migraphx.reduce_max %1 {axes = [2]} : <2x6x20xf32, 120x20x1> -> <2x6x1xf32, 6x1x1>
  %3 = migraphx.multibroadcast %2 {out_lens = [2, 6, 20]} : <2x6x1xf32, 6x1x1> -> <2x6x20xf32, 120x20x1>
  %4 = migraphx.sub %1, %3 : <2x6x20xf32, 120x20x1>, <2x6x20xf32, 120x20x1> -> <2x6x20xf32, 120x20x1>
  %5 = migraphx.exp %4 : <2x6x20xf32, 120x20x1> -> <2x6x20xf32, 120x20x1>
  %6 = migraphx.reduce_sum %5 {axes = [2]} : <2x6x20xf32, 120x20x1> -> <2x6x1xf32, 6x1x1>
  %7 = migraphx.multibroadcast %6 {out_lens = [2, 6, 20]} : <2x6x1xf32, 6x1x1> -> <2x6x20xf32, 120x20x1>
  %8 = migraphx.div %5, %7 : <2x6x20xf32, 120x20x1>, <2x6x20xf32, 120x20x1> -> <2x6x20xf32, 120x20x1>
  %9 = migraphx.convert %8 : <2x6x20xf32, 120x20x1> to <2x6x20xf16, 120x20x1>
  %10 = migraphx.dot %9, %arg2 : <2x6x20xf16, 120x20x1>, <2x20x5xf16, 100x5x1> -> <2x6x5xf16, 30x5x1>
  %11 = migraphx.reshape %10 {dims = [2, 5, 6]} : <2x6x5xf16, 30x5x1> -> <2x5x6xf16, 30x6x1>
  %12 = migraphx.reduce_sum %11 {axes = [2]} : <2x5x6xf16, 30x6x1> -> <2x5x1xf16, 5x1x1>
  %13 = migraphx.log %6 : <2x6x1xf32, 6x1x1> -> <2x6x1xf32, 6x1x1>
  %14 = migraphx.add %2, %13 : <2x6x1xf32, 6x1x1>, <2x6x1xf32, 6x1x1> -> <2x6x1xf32, 6x1x1>
  return %12, %14 : !migraphx.shaped<2x5x1xf16, 5x1x1>, !migraphx.shaped<2x6x1xf32, 6x1x1>
}
