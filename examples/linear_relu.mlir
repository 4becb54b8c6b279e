// A linear layer with weights stored [N, K], a bias and a ReLU.
func.func @linear_relu(%x: !migraphx.shaped<100x256xf16, 256x1>,
                       %weights: !migraphx.shaped<128x256xf16, 256x1>,
                       %bias: !migraphx.shaped<128xf16, 1>)
    -> !migraphx.shaped<100x128xf16, 128x1>
    attributes {rock.arch = "gfx942", rock.kernel = "mixr"} {
  %0 = migraphx.transpose %weights {permutation = [1, 0]} : <128x256xf16, 256x1> -> <256x128xf16, 1x256>
  %1 = migraphx.dot %x, %0 : <100x256xf16, 256x1>, <256x128xf16, 1x256> -> <100x128xf16, 128x1>
  %2 = migraphx.multibroadcast %bias {out_lens = [100, 128]} : <128xf16, 1> -> <100x128xf16, 0x1>
  %3 = migraphx.add %1, %2 : <100x128xf16, 128x1>, <100x128xf16, 0x1> -> <100x128xf16, 128x1>
  %4 = migraphx.relu %3 : <100x128xf16, 128x1> -> <100x128xf16, 128x1>
  return %4 : !migraphx.shaped<100x128xf16, 128x1>
}
