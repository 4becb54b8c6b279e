// RUN: pumice compile %s --kernel negated --emit ptx | FileCheck %s --check-prefix=WORDS --implicit-check-not=max.s
// RUN: pumice compile %s --kernel compared --emit ptx -o %t.ptx
// RUN: FileCheck %s --check-prefix=BYTES --implicit-check-not=max.s < %t.ptx
// RUN: %if ptxas %{ ptxas -arch=sm_90a %t.ptx -o %t.cubin %}
// RUN: pumice compile %s --kernel floats --emit ptx | FileCheck %s --check-prefix=FLOATS

// ptxas would fuse two maxima into one, and forget to negate an operand. It does
// so too if the selection is `selp.s32`.
// WORDS: setp.gt.s32 %first, [[A:%r[0-9]+]], [[B:%r[0-9]+]]; selp.b32 %r{{[0-9]+}}, [[A]], [[B]], %first;
// WORDS: setp.lt.s32 %first,
func.func @negated(%x: !migraphx.shaped<4096x3xsi32, 3x1>, %y: !migraphx.shaped<4096x1xsi32, 1x1>) -> !migraphx.shaped<4096x1xsi32, 1x1>
    attributes {rock.arch = "sm_90a", rock.kernel = "mixr"} {
  %0 = migraphx.neg %x : <4096x3xsi32, 3x1> -> <4096x3xsi32, 3x1>
  %1 = migraphx.reduce_max %0 {axes = [1]} : <4096x3xsi32, 3x1> -> <4096x1xsi32, 1x1>
  %2 = migraphx.min %1, %y : <4096x1xsi32, 1x1>, <4096x1xsi32, 1x1> -> <4096x1xsi32, 1x1>
  return %2 : !migraphx.shaped<4096x1xsi32, 1x1>
}

// ptxas would crash.
// BYTES: setp.gt.s16 %first,
func.func @compared(%x: !migraphx.shaped<1x1x3xsi8, 3x3x1>, %w: !migraphx.shaped<1x1x3xsi8, 3x3x1>, %scale: !migraphx.shaped<1x1x1xf16, 1x1x1>) -> !migraphx.shaped<1x1x1xf16, 1x1x1>
    attributes {rock.arch = "sm_90a", rock.kernel = "mixr"} {
  %zero = migraphx.literal(dense<0> : tensor<1xsi8>) : <1xsi8, 1>
  %0 = migraphx.relu %x : <1x1x3xsi8, 3x3x1> -> <1x1x3xsi8, 3x3x1>
  %1 = migraphx.equal %zero, %0 : <1xsi8, 1>, <1x1x3xsi8, 3x3x1> -> <1x1x3xsi8, 3x3x1>
  %2 = migraphx.quant_convolution %1, %w {dilation = [1], group = 1 : i64, padding = [0, 0], stride = [1]} : <1x1x3xsi8, 3x3x1>, <1x1x3xsi8, 3x3x1> -> <1x1x1xsi32, 1x1x1>
  %3 = migraphx.dequantizelinear %2, %scale : <1x1x1xsi32, 1x1x1>, <1x1x1xf16, 1x1x1> -> <1x1x1xf16, 1x1x1>
  return %3 : !migraphx.shaped<1x1x1xf16, 1x1x1>
}

// FLOATS: max.NaN.f32
func.func @floats(%x: !migraphx.shaped<64xf32, 1>, %y: !migraphx.shaped<64xf32, 1>) -> !migraphx.shaped<64xf32, 1>
    attributes {rock.arch = "sm_90a", rock.kernel = "mixr"} {
  %0 = migraphx.max %x, %y : <64xf32, 1>, <64xf32, 1> -> <64xf32, 1>
  return %0 : !migraphx.shaped<64xf32, 1>
}
