// A cache of one key has no key dimension, but its length can still hide that
// key. The seeded cache then holds NaN, and the result must be zeros.
// RUN: pumice run %s --verify --seed=973 --arch gfx942
// RUN: pumice run %s --verify --seed=973 --arch gfx1100

func.func @lone_key(%length: !migraphx.shaped<4x1x1xsi32, 1x1x1>, %q: !migraphx.shaped<4x3x8xf16, 24x8x1>,
                    %k: !migraphx.shaped<4x8x1xf16, 8x1x1>, %v: !migraphx.shaped<4x1x8xf16, 8x8x1>)
    -> !migraphx.shaped<4x3x8xf16, 24x8x1> {
  %0 = migraphx.literal(dense<[0]> : tensor<1xsi32>) : <1xsi32, 1>
  %1 = migraphx.multibroadcast %0 {out_lens = [4, 3, 1]} : <1xsi32, 1> -> <4x3x1xsi32, 0x0x1>
  %2 = migraphx.multibroadcast %length {out_lens = [4, 3, 1]} : <4x1x1xsi32, 1x1x1> -> <4x3x1xsi32, 1x0x1>
  %3 = migraphx.greater %1, %2 : <4x3x1xsi32, 0x0x1>, <4x3x1xsi32, 1x0x1> -> <4x3x1xsi32, 3x1x1>
  %4 = migraphx.convert %3 : <4x3x1xsi32, 3x1x1> to <4x3x1xsi8, 3x1x1>
  %5 = migraphx.literal(dense<0xFC00> : tensor<1xf16>) : <1xf16, 1>
  %6 = migraphx.multibroadcast %5 {out_lens = [4, 3, 1]} : <1xf16, 1> -> <4x3x1xf16, 0x0x1>
  %7 = migraphx.dot %q, %k : <4x3x8xf16, 24x8x1>, <4x8x1xf16, 8x1x1> -> <4x3x1xf16, 3x1x1>
  %8 = migraphx.where %4, %6, %7 : <4x3x1xsi8, 3x1x1>, <4x3x1xf16, 0x0x1>, <4x3x1xf16, 3x1x1> -> <4x3x1xf16, 3x1x1>
  %9 = migraphx.softmax %8 {axis = 2 : i64} : <4x3x1xf16, 3x1x1> -> <4x3x1xf16, 3x1x1>
  %10 = migraphx.dot %9, %v : <4x3x1xf16, 3x1x1>, <4x1x8xf16, 8x8x1> -> <4x3x8xf16, 24x8x1>
  return %10 : !migraphx.shaped<4x3x8xf16, 24x8x1>
}
