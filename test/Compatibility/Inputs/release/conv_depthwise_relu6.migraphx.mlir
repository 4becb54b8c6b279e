module {
  func.func @mlir_convolution_broadcast_add_mul_clip(%arg0: !migraphx.shaped<1x24x15x15xf16, 5400x225x15x1>, %arg1: !migraphx.shaped<24x1x3x3xf16, 9x9x3x1>, %arg2: !migraphx.shaped<24xf16, 1>) -> !migraphx.shaped<1x24x15x15xf16, 5400x225x15x1> attributes {rock.arch = "gfx942", rock.kernel = "mixr"} {
    %0 = migraphx.literal(dense<6.000000e+00> : tensor<1xf16>) : <1xf16, 1>
    %1 = migraphx.literal(dense<0.000000e+00> : tensor<1xf16>) : <1xf16, 1>
    %2 = migraphx.literal(dense<3.000000e+00> : tensor<1xf16>) : <1xf16, 1>
    %3 = migraphx.convolution %arg0, %arg1 {dilation = [1, 1], group = 24 : i64, padding = [1, 1, 1, 1], padding_mode = 0 : i64, stride = [1, 1]} : <1x24x15x15xf16, 5400x225x15x1>, <24x1x3x3xf16, 9x9x3x1> -> <1x24x15x15xf16, 5400x225x15x1>
    %4 = migraphx.broadcast %arg2 {axis = 1 : i64, out_dyn_dims = [], out_lens = [1, 24, 15, 15]} : <24xf16, 1> -> <1x24x15x15xf16, 0x1x0x0>
    %5 = migraphx.add %3, %4 : <1x24x15x15xf16, 5400x225x15x1>, <1x24x15x15xf16, 0x1x0x0> -> <1x24x15x15xf16, 5400x225x15x1>
    %6 = migraphx.multibroadcast %2 {out_dyn_dims = [], out_lens = [1, 24, 15, 15]} : <1xf16, 1> -> <1x24x15x15xf16, 0x0x0x0>
    %7 = migraphx.mul %5, %6 : <1x24x15x15xf16, 5400x225x15x1>, <1x24x15x15xf16, 0x0x0x0> -> <1x24x15x15xf16, 5400x225x15x1>
    %8 = migraphx.multibroadcast %1 {out_dyn_dims = [], out_lens = [1, 24, 15, 15]} : <1xf16, 1> -> <1x24x15x15xf16, 0x0x0x0>
    %9 = migraphx.multibroadcast %0 {out_dyn_dims = [], out_lens = [1, 24, 15, 15]} : <1xf16, 1> -> <1x24x15x15xf16, 0x0x0x0>
    %10 = migraphx.clip %7, %8, %9 : <1x24x15x15xf16, 5400x225x15x1>, <1x24x15x15xf16, 0x0x0x0>, <1x24x15x15xf16, 0x0x0x0> -> <1x24x15x15xf16, 5400x225x15x1>
    return %10 : !migraphx.shaped<1x24x15x15xf16, 5400x225x15x1>
  }
}
