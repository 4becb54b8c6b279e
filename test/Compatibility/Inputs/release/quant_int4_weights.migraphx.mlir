module {
  func.func @mlir_unpack_int4_reshape_reshape_reshape_reshape_dequantizelinear_transpose_dot(%arg0: !migraphx.shaped<1x20x256xf16, 5120x256x1>, %arg1: !migraphx.shaped<96x128xui8, 128x1>, %arg2: !migraphx.shaped<96x8xf16, 8x1>, %arg3: !migraphx.shaped<96x8xui8, 8x1>) -> !migraphx.shaped<1x20x96xf16, 1920x96x1> attributes {rock.arch = "gfx942", rock.kernel = "mixr"} {
    %0 = migraphx.unpack %arg1 {axis = 1 : i64} : <96x128xui8, 128x1> -> <96x256xui8, 256x1>
    %1 = migraphx.reshape %arg2 {dims = [96, 8, 1]} : <96x8xf16, 8x1> -> <96x8x1xf16, 8x1x1>
    %2 = migraphx.multibroadcast %1 {out_dyn_dims = [], out_lens = [96, 8, 32]} : <96x8x1xf16, 8x1x1> -> <96x8x32xf16, 8x1x0>
    %3 = migraphx.reshape %2 {dims = [96, 256]} : <96x8x32xf16, 8x1x0> -> <96x256xf16, 256x1>
    %4 = migraphx.reshape %arg3 {dims = [96, 8, 1]} : <96x8xui8, 8x1> -> <96x8x1xui8, 8x1x1>
    %5 = migraphx.multibroadcast %4 {out_dyn_dims = [], out_lens = [96, 8, 32]} : <96x8x1xui8, 8x1x1> -> <96x8x32xui8, 8x1x0>
    %6 = migraphx.reshape %5 {dims = [96, 256]} : <96x8x32xui8, 8x1x0> -> <96x256xui8, 256x1>
    %7 = migraphx.dequantizelinear %0, %3, %6 : <96x256xui8, 256x1>, <96x256xf16, 256x1>, !migraphx.shaped<96x256xui8, 256x1> -> <96x256xf16, 256x1>
    %8 = migraphx.transpose %7 {permutation = [1, 0]} : <96x256xf16, 256x1> -> <256x96xf16, 1x256>
    %9 = migraphx.multibroadcast %8 {out_dyn_dims = [], out_lens = [1, 256, 96]} : <256x96xf16, 1x256> -> <1x256x96xf16, 0x1x256>
    %10 = migraphx.dot %arg0, %9 : <1x20x256xf16, 5120x256x1>, <1x256x96xf16, 0x1x256> -> <1x20x96xf16, 1920x96x1>
    return %10 : !migraphx.shaped<1x20x96xf16, 1920x96x1>
  }
}
