// A scaled fp4 dot that is too narrow for a matrix instruction is widened.
// RUN: pumice run %s --verify --seed=0

func.func @fp4_without_matrix_unit(%arg0: !migraphx.shaped<1x32xf4E2M1FN, 32x1>, %arg1: !migraphx.shaped<13x32xf4E2M1FN, 32x1>, %arg2: !migraphx.shaped<1x1xf32, 1x1>, %arg3: !migraphx.shaped<13x1xf32, 1x1>) -> (!migraphx.shaped<1x13xf32, 13x1>) attributes {rock.arch = "gfx950", rock.kernel = "mixr"} {
  %0 = migraphx.transpose %arg1 {permutation = [1, 0]} : <13x32xf4E2M1FN, 32x1> -> <32x13xf4E2M1FN, 13x1>
  %1 = migraphx.reshape %arg2 {dims = [1, 1, 1]} : <1x1xf32, 1x1> -> <1x1x1xf32, 1x1x1>
  %2 = migraphx.multibroadcast %1 {out_lens = [1, 1, 32]} : <1x1x1xf32, 1x1x1> -> <1x1x32xf32, 32x32x1>
  %3 = migraphx.reshape %2 {dims = [1, 32]} : <1x1x32xf32, 32x32x1> -> <1x32xf32, 32x1>
  %4 = migraphx.reshape %arg3 {dims = [13, 1, 1]} : <13x1xf32, 1x1> -> <13x1x1xf32, 1x1x1>
  %5 = migraphx.multibroadcast %4 {out_lens = [13, 1, 32]} : <13x1x1xf32, 1x1x1> -> <13x1x32xf32, 32x32x1>
  %6 = migraphx.reshape %5 {dims = [13, 32]} : <13x1x32xf32, 32x32x1> -> <13x32xf32, 32x1>
  %7 = migraphx.transpose %6 {permutation = [1, 0]} : <13x32xf32, 32x1> -> <32x13xf32, 13x1>
  %8 = migraphx.quant_dot %arg0 scaled by %3, %0 scaled by %7 : <1x32xf4E2M1FN, 32x1> scaled by !migraphx.shaped<1x32xf32, 32x1>, <32x13xf4E2M1FN, 13x1> scaled by !migraphx.shaped<32x13xf32, 13x1> -> <1x13xf32, 13x1>
  return %8 : !migraphx.shaped<1x13xf32, 13x1>
}
