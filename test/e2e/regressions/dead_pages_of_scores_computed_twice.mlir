// The log-sum-exp has a graph of its own, which must not read dead pages either.
// RUN: pumice run %s --verify --seed=0

func.func @fuzz(%arg0: !migraphx.shaped<1x1x1x1xsi32, 1x1x1x1>, %arg1: !migraphx.shaped<1x1x2x2xf32, 4x4x2x1>, %arg2: !migraphx.shaped<1x3x1xui64, 3x1x1>, %arg3: !migraphx.shaped<1x3x1xui64, 3x1x1>) -> (!migraphx.shaped<1x1x1x2xf32, 2x2x2x1>, !migraphx.shaped<1x1x2x1xf32, 2x2x1x1>) attributes {rock.arch = "gfx942", rock.kernel = "mixr"} {
  %0 = migraphx.literal(dense<[0, 1, 2]> : tensor<3xsi32>) : <3xsi32, 1>
  %1 = migraphx.multibroadcast %0 {out_lens = [1, 1, 2, 3]} : <3xsi32, 1> -> <1x1x2x3xsi32, 6x6x3x1>
  %2 = migraphx.multibroadcast %arg0 {out_lens = [1, 1, 2, 3]} : <1x1x1x1xsi32, 1x1x1x1> -> <1x1x2x3xsi32, 6x6x3x1>
  %3 = migraphx.greater %1, %2 : <1x1x2x3xsi32, 6x6x3x1>, <1x1x2x3xsi32, 6x6x3x1> -> <1x1x2x3xsi32, 6x6x3x1>
  %4 = migraphx.convert %3 : <1x1x2x3xsi32, 6x6x3x1> to <1x1x2x3xsi8, 6x6x3x1>
  %5 = migraphx.literal(dense<0xFF800000> : tensor<1xf32>) : <1xf32, 1>
  %6 = migraphx.multibroadcast %5 {out_lens = [1, 1, 2, 3]} : <1xf32, 1> -> <1x1x2x3xf32, 6x6x3x1>
  %7 = migraphx.multibroadcast %arg2 {out_lens = [1, 3, 2]} : <1x3x1xui64, 3x1x1> -> <1x3x2xui64, 6x2x1>
  %8 = migraphx.literal(dense<[0, 4]> : tensor<2xui64>) : <2xui64, 1>
  %9 = migraphx.multibroadcast %8 {out_lens = [1, 3, 2]} : <2xui64, 1> -> <1x3x2xui64, 6x2x1>
  %10 = migraphx.add %7, %9 : <1x3x2xui64, 6x2x1>, <1x3x2xui64, 6x2x1> -> <1x3x2xui64, 6x2x1>
  %11 = migraphx.deref %10 : <1x3x2xui64, 6x2x1> to <1x3x2xf32, 6x2x1>
  %12 = migraphx.reshape %11 {dims = [1, 3, 1, 1, 2]} : <1x3x2xf32, 6x2x1> -> <1x3x1x1x2xf32, 6x2x2x2x1>
  %13 = migraphx.transpose %12 {permutation = [0, 3, 1, 2, 4]} : <1x3x1x1x2xf32, 6x2x2x2x1> -> <1x1x3x1x2xf32, 6x6x2x2x1>
  %14 = migraphx.reshape %13 {dims = [1, 1, 3, 2]} : <1x1x3x1x2xf32, 6x6x2x2x1> -> <1x1x3x2xf32, 6x6x2x1>
  %15 = migraphx.transpose %14 {permutation = [0, 1, 3, 2]} : <1x1x3x2xf32, 6x6x2x1> -> <1x1x2x3xf32, 6x6x3x1>
  %16 = migraphx.dot %arg1, %15 : <1x1x2x2xf32, 4x4x2x1>, <1x1x2x3xf32, 6x6x3x1> -> <1x1x2x3xf32, 6x6x3x1>
  %17 = migraphx.where %4, %6, %16 : <1x1x2x3xsi8, 6x6x3x1>, <1x1x2x3xf32, 6x6x3x1>, <1x1x2x3xf32, 6x6x3x1> -> <1x1x2x3xf32, 6x6x3x1>
  %18 = migraphx.reduce_max %17 {axes = [3]} : <1x1x2x3xf32, 6x6x3x1> -> <1x1x2x1xf32, 2x2x1x1>
  %19 = migraphx.multibroadcast %18 {out_lens = [1, 1, 2, 3]} : <1x1x2x1xf32, 2x2x1x1> -> <1x1x2x3xf32, 6x6x3x1>
  %20 = migraphx.sub %17, %19 : <1x1x2x3xf32, 6x6x3x1>, <1x1x2x3xf32, 6x6x3x1> -> <1x1x2x3xf32, 6x6x3x1>
  %21 = migraphx.exp %20 : <1x1x2x3xf32, 6x6x3x1> -> <1x1x2x3xf32, 6x6x3x1>
  %22 = migraphx.reduce_sum %21 {axes = [3]} : <1x1x2x3xf32, 6x6x3x1> -> <1x1x2x1xf32, 2x2x1x1>
  %23 = migraphx.multibroadcast %22 {out_lens = [1, 1, 2, 3]} : <1x1x2x1xf32, 2x2x1x1> -> <1x1x2x3xf32, 6x6x3x1>
  %24 = migraphx.div %21, %23 : <1x1x2x3xf32, 6x6x3x1>, <1x1x2x3xf32, 6x6x3x1> -> <1x1x2x3xf32, 6x6x3x1>
  %25 = migraphx.multibroadcast %arg3 {out_lens = [1, 3, 2]} : <1x3x1xui64, 3x1x1> -> <1x3x2xui64, 6x2x1>
  %26 = migraphx.literal(dense<[0, 4]> : tensor<2xui64>) : <2xui64, 1>
  %27 = migraphx.multibroadcast %26 {out_lens = [1, 3, 2]} : <2xui64, 1> -> <1x3x2xui64, 6x2x1>
  %28 = migraphx.add %25, %27 : <1x3x2xui64, 6x2x1>, <1x3x2xui64, 6x2x1> -> <1x3x2xui64, 6x2x1>
  %29 = migraphx.deref %28 : <1x3x2xui64, 6x2x1> to <1x3x2xf32, 6x2x1>
  %30 = migraphx.reshape %29 {dims = [1, 3, 1, 1, 2]} : <1x3x2xf32, 6x2x1> -> <1x3x1x1x2xf32, 6x2x2x2x1>
  %31 = migraphx.transpose %30 {permutation = [0, 3, 1, 2, 4]} : <1x3x1x1x2xf32, 6x2x2x2x1> -> <1x1x3x1x2xf32, 6x6x2x2x1>
  %32 = migraphx.reshape %31 {dims = [1, 1, 3, 2]} : <1x1x3x1x2xf32, 6x6x2x2x1> -> <1x1x3x2xf32, 6x6x2x1>
  %33 = migraphx.dot %24, %32 : <1x1x2x3xf32, 6x6x3x1>, <1x1x3x2xf32, 6x6x2x1> -> <1x1x2x2xf32, 4x4x2x1>
  %34 = migraphx.transpose %33 {permutation = [2, 0, 1, 3]} : <1x1x2x2xf32, 4x4x2x1> -> <2x1x1x2xf32, 2x2x2x1>
  %35 = migraphx.reshape %34 {dims = [2, 1, 1, 2]} : <2x1x1x2xf32, 2x2x2x1> -> <2x1x1x2xf32, 2x2x2x1>
  %36 = migraphx.reduce_max %35 {axes = [0]} : <2x1x1x2xf32, 2x2x2x1> -> <1x1x1x2xf32, 2x2x2x1>
  %37 = migraphx.reshape %36 {dims = [1, 1, 1, 2]} : <1x1x1x2xf32, 2x2x2x1> -> <1x1x1x2xf32, 2x2x2x1>
  %38 = migraphx.log %22 : <1x1x2x1xf32, 2x2x1x1> -> <1x1x2x1xf32, 2x2x1x1>
  %39 = migraphx.add %18, %38 : <1x1x2x1xf32, 2x2x1x1>, <1x1x2x1xf32, 2x2x1x1> -> <1x1x2x1xf32, 2x2x1x1>
  return %37, %39 : !migraphx.shaped<1x1x1x2xf32, 2x2x2x1>, !migraphx.shaped<1x1x2x1xf32, 2x2x1x1>
}
