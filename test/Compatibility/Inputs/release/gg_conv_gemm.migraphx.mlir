module {
  func.func @mlir_convolution_transpose_reshape_dot(%arg0: !migraphx.shaped<2x16x9x9xf16, 1296x1x144x16>, %arg1: !migraphx.shaped<32x16x3x3xf16, 144x1x48x16>, %arg2: !migraphx.shaped<1x32x40xf16, 1280x40x1>) -> !migraphx.shaped<1x162x40xf16, 6480x40x1> attributes {rock.arch = "gfx942", rock.kernel = "mixr"} {
    %0 = migraphx.convolution %arg0, %arg1 {dilation = [1, 1], group = 1 : i64, padding = [1, 1, 1, 1], padding_mode = 0 : i64, stride = [1, 1]} : <2x16x9x9xf16, 1296x1x144x16>, <32x16x3x3xf16, 144x1x48x16> -> <2x32x9x9xf16, 2592x1x288x32>
    %1 = migraphx.transpose %0 {permutation = [0, 2, 3, 1]} : <2x32x9x9xf16, 2592x1x288x32> -> <2x9x9x32xf16, 2592x288x32x1>
    %2 = migraphx.reshape %1 {dims = [1, 162, 32]} : <2x9x9x32xf16, 2592x288x32x1> -> <1x162x32xf16, 5184x32x1>
    %3 = migraphx.dot %2, %arg2 : <1x162x32xf16, 5184x32x1>, <1x32x40xf16, 1280x40x1> -> <1x162x40xf16, 6480x40x1>
    return %3 : !migraphx.shaped<1x162x40xf16, 6480x40x1>
  }
}
