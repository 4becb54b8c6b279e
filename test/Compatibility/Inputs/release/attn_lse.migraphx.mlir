module {
  func.func @mlir_transpose_dot_convert_mul_reshape_reduce_max_reshape_sub_exp_reshape_reduce_sum_reshape_div_convert_dot_log_add(%arg0: !migraphx.shaped<3x40x48xf16, 1920x48x1>, %arg1: !migraphx.shaped<3x97x48xf16, 4656x48x1>, %arg2: !migraphx.shaped<3x97x48xf16, 4656x48x1>) -> (!migraphx.shaped<3x40x48xf16, 1920x48x1>, !migraphx.shaped<3x40x1xf32, 40x1x1>) attributes {rock.arch = "gfx942", rock.kernel = "mixr"} {
    %0 = migraphx.literal(dense<0.144337565> : tensor<1xf32>) : <1xf32, 1>
    %1 = migraphx.transpose %arg1 {permutation = [0, 2, 1]} : <3x97x48xf16, 4656x48x1> -> <3x48x97xf16, 4656x1x48>
    %2 = migraphx.dot %arg0, %1 : <3x40x48xf16, 1920x48x1>, <3x48x97xf16, 4656x1x48> -> <3x40x97xf16, 3880x97x1>
    %3 = migraphx.convert %2 {target_type = 2 : i64} : <3x40x97xf16, 3880x97x1> to <3x40x97xf32, 3880x97x1>
    %4 = migraphx.multibroadcast %0 {out_dyn_dims = [], out_lens = [3, 40, 97]} : <1xf32, 1> -> <3x40x97xf32, 0x0x0>
    %5 = migraphx.mul %3, %4 : <3x40x97xf32, 3880x97x1>, <3x40x97xf32, 0x0x0> -> <3x40x97xf32, 3880x97x1>
    %6 = migraphx.reshape %5 {dims = [3, 40, 97]} : <3x40x97xf32, 3880x97x1> -> <3x40x97xf32, 3880x97x1>
    %7 = migraphx.reduce_max %6 {axes = [2]} : <3x40x97xf32, 3880x97x1> -> <3x40x1xf32, 40x1x1>
    %8 = migraphx.reshape %7 {dims = [3, 40, 1]} : <3x40x1xf32, 40x1x1> -> <3x40x1xf32, 40x1x1>
    %9 = migraphx.multibroadcast %8 {out_dyn_dims = [], out_lens = [3, 40, 97]} : <3x40x1xf32, 40x1x1> -> <3x40x97xf32, 40x1x0>
    %10 = migraphx.sub %5, %9 : <3x40x97xf32, 3880x97x1>, <3x40x97xf32, 40x1x0> -> <3x40x97xf32, 3880x97x1>
    %11 = migraphx.exp %10 : <3x40x97xf32, 3880x97x1> -> <3x40x97xf32, 3880x97x1>
    %12 = migraphx.reshape %11 {dims = [3, 40, 97]} : <3x40x97xf32, 3880x97x1> -> <3x40x97xf32, 3880x97x1>
    %13 = migraphx.reduce_sum %12 {axes = [2]} : <3x40x97xf32, 3880x97x1> -> <3x40x1xf32, 40x1x1>
    %14 = migraphx.reshape %13 {dims = [3, 40, 1]} : <3x40x1xf32, 40x1x1> -> <3x40x1xf32, 40x1x1>
    %15 = migraphx.multibroadcast %14 {out_dyn_dims = [], out_lens = [3, 40, 97]} : <3x40x1xf32, 40x1x1> -> <3x40x97xf32, 40x1x0>
    %16 = migraphx.div %11, %15 : <3x40x97xf32, 3880x97x1>, <3x40x97xf32, 40x1x0> -> <3x40x97xf32, 3880x97x1>
    %17 = migraphx.convert %16 {target_type = 1 : i64} : <3x40x97xf32, 3880x97x1> to <3x40x97xf16, 3880x97x1>
    %18 = migraphx.dot %17, %arg2 : <3x40x97xf16, 3880x97x1>, <3x97x48xf16, 4656x48x1> -> <3x40x48xf16, 1920x48x1>
    %19 = migraphx.log %14 : <3x40x1xf32, 40x1x1> -> <3x40x1xf32, 40x1x1>
    %20 = migraphx.add %8, %19 : <3x40x1xf32, 40x1x1>, <3x40x1xf32, 40x1x1> -> <3x40x1xf32, 40x1x1>
    return %18, %20 : !migraphx.shaped<3x40x48xf16, 1920x48x1>, !migraphx.shaped<3x40x1xf32, 40x1x1>
  }
}
