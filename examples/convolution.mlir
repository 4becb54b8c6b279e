// A 3x3 convolution with a bias and a ReLU. Lengths are always in NCHW order;
// the strides put the channels innermost (NHWC).
!image = !migraphx.shaped<1x32x28x28xf16, 25088x1x896x32>
!filters = !migraphx.shaped<64x32x3x3xf16, 288x1x96x32>
!bias = !migraphx.shaped<64xf16, 1>
!biases = !migraphx.shaped<1x64x28x28xf16, 0x1x0x0>
!result = !migraphx.shaped<1x64x28x28xf16, 50176x1x1792x64>

func.func @convolution(%x: !image, %w: !filters, %bias: !bias) -> !result
    attributes {rock.arch = "gfx942", rock.kernel = "mixr"} {
  %sums = migraphx.convolution %x, %w
      {padding = [1, 1, 1, 1], stride = [1, 1], dilation = [1, 1], group = 1}
      : !image, !filters -> !result
  %biases = migraphx.broadcast %bias {axis = 1, out_lens = [1, 64, 28, 28]} : !bias -> !biases
  %biased = migraphx.add %sums, %biases : !result, !biases -> !result
  %y = migraphx.relu %biased : !result -> !result
  return %y : !result
}
