// RUN: pumice compile %s --emit ptx -o %t.ptx
// RUN: FileCheck %s < %t.ptx
// RUN: %if ptxas %{ ptxas -arch=sm_90a --warn-on-spills --warning-as-error %t.ptx -o %t.cubin %}

// ptxas would unroll the 41 steps of the convolution for the last result, spill,
// and lose an instruction of a load's mask.
// CHECK:      .address_size 64
// CHECK-NEXT: .pragma "nounroll";
func.func @grouped_convolution(%arg0: !migraphx.shaped<1x11x18x2x124xbf16, 1x4464x248x124x1>, %arg1: !migraphx.shaped<24x31x7x3xbf16, 651x21x3x1>, %arg2: !migraphx.shaped<24x1xbf16, 1x1>) -> (!migraphx.shaped<1xbf16, 1>, !migraphx.shaped<1x1xbf16, 1x1>, !migraphx.shaped<2x64x1xbf16, 64x1x1>) attributes {rock.arch = "sm_90a", rock.kernel = "mixr"} {
  %0 = migraphx.reshape %arg0 {dims = [1, 11, 18, 248]} : <1x11x18x2x124xbf16, 1x4464x248x124x1> -> <1x11x18x248xbf16, 49104x4464x248x1>
  %1 = migraphx.transpose %0 {permutation = [0, 3, 1, 2]} : <1x11x18x248xbf16, 49104x4464x248x1> -> <1x248x11x18xbf16, 49104x198x18x1>
  %2 = migraphx.convolution %1, %arg1 {dilation = [1, 1], group = 8 : i64, padding = [3, 0, 0, 0], padding_mode = 0 : i64, stride = [1, 1]} : <1x248x11x18xbf16, 49104x198x18x1>, <24x31x7x3xbf16, 651x21x3x1> -> <1x24x8x16xbf16, 3072x128x16x1>
  %3 = migraphx.transpose %2 {permutation = [0, 2, 3, 1]} : <1x24x8x16xbf16, 3072x128x16x1> -> <1x8x16x24xbf16, 3072x384x24x1>
  %4 = migraphx.reshape %3 {dims = [128, 24]} : <1x8x16x24xbf16, 3072x384x24x1> -> <128x24xbf16, 24x1>
  %5 = migraphx.dot %4, %arg2 : <128x24xbf16, 24x1>, <24x1xbf16, 1x1> -> <128x1xbf16, 1x1>
  %6 = migraphx.erf %5 : <128x1xbf16, 1x1> -> <128x1xbf16, 1x1>
  %7 = migraphx.reshape %6 {dims = [128]} : <128x1xbf16, 1x1> -> <128xbf16, 1>
  %8 = migraphx.reshape %7 {dims = [128]} : <128xbf16, 1> -> <128xbf16, 1>
  %9 = migraphx.reduce_mean %8 {axes = [0]} : <128xbf16, 1> -> <1xbf16, 1>
  %10 = migraphx.reshape %9 {dims = [1]} : <1xbf16, 1> -> <1xbf16, 1>
  %11 = migraphx.relu %10 : <1xbf16, 1> -> <1xbf16, 1>
  %12 = migraphx.literal(dense<2.000000e+00> : tensor<1xbf16>) : <1xbf16, 1>
  %13 = migraphx.multibroadcast %12 {out_lens = [1]} : <1xbf16, 1> -> <1xbf16, 1>
  %14 = migraphx.logical_or %11, %13 : <1xbf16, 1>, <1xbf16, 1> -> <1xbf16, 1>
  %15 = migraphx.reduce_sum %5 {axes = [0, 1]} : <128x1xbf16, 1x1> -> <1x1xbf16, 1x1>
  %16 = migraphx.reshape %4 {dims = [2, 64, 24]} : <128x24xbf16, 24x1> -> <2x64x24xbf16, 1536x24x1>
  %17 = migraphx.reduce_sum %16 {axes = [2]} : <2x64x24xbf16, 1536x24x1> -> <2x64x1xbf16, 64x1x1>
  return %14, %15, %17 : !migraphx.shaped<1xbf16, 1>, !migraphx.shaped<1x1xbf16, 1x1>, !migraphx.shaped<2x64x1xbf16, 64x1x1>
}
