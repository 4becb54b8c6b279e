// The only key is past the cache's length, so its page has an address that faults.
// RUN: pumice run %s --verify --seed=577 --layout-policy=first

func.func @fuzz(%arg0: !migraphx.shaped<1x1x1xui64, 1x1x1>, %arg1: !migraphx.shaped<1x1x1xui64, 4099x1x1>, %arg2: !migraphx.shaped<1x2x64x63xbf16, 8064x4032x63x1>, %arg3: !migraphx.shaped<1x1x1x1xsi32, 1x1x1x1>) -> (!migraphx.shaped<1x64x1x1xbf16, 1x1x1x1>) attributes {rock.arch = "gfx1100", rock.kernel = "mixr"} {
  %0 = migraphx.literal(dense<[0]> : tensor<1xsi32>) : <1xsi32, 1>
  %1 = migraphx.multibroadcast %0 {out_lens = [1, 2, 64, 1]} : <1xsi32, 1> -> <1x2x64x1xsi32, 128x64x1x1>
  %2 = migraphx.greater %1, %arg3 : <1x2x64x1xsi32, 128x64x1x1>, <1x1x1x1xsi32, 1x1x1x1> -> <1x2x64x1xsi32, 128x64x1x1>
  %3 = migraphx.convert %2 : <1x2x64x1xsi32, 128x64x1x1> to <1x2x64x1xsi8, 128x64x1x1>
  %4 = migraphx.literal(dense<0xFF800000> : tensor<1xf32>) : <1xf32, 1>
  %5 = migraphx.literal(dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63]> : tensor<64xsi32>) : <64xsi32, 1>
  %6 = migraphx.reshape %5 {dims = [65, 2]} : <64xsi32, 1> -> <64x1xsi32, 1x1>
  %7 = migraphx.literal(dense<-1> : tensor<1xsi32>) : <1xsi32, 1>
  %8 = migraphx.multibroadcast %7 {out_lens = [1, 2, 64, 1]} : <1xsi32, 1> -> <1x2x64x1xsi32, 0x0x0x0>
  %9 = migraphx.add %6, %8 : <64x1xsi32, 1x1>, <1x2x64x1xsi32, 0x0x0x0> -> <1x2x64x1xsi32, 128x64x1x1>
  %10 = migraphx.greater %9, %0 : <1x2x64x1xsi32, 128x64x1x1>, <1xsi32, 1> -> <1x2x64x1xsi32, 128x64x1x1>
  %11 = migraphx.convert %10 : <1x2x64x1xsi32, 128x64x1x1> to <1x2x64x1xsi8, 128x64x1x1>
  %12 = migraphx.literal(dense<0xFF800000> : tensor<1xf32>) : <1xf32, 1>
  %13 = migraphx.literal(dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63, 64, 65, 66, 67, 68, 69, 70, 71, 72, 73, 74, 75, 76, 77, 78, 79, 80, 81, 82, 83, 84, 85, 86, 87, 88, 89, 90, 91, 92, 93, 94, 95, 96, 97, 98, 99, 100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112, 113, 114, 115, 116, 117, 118, 119, 120, 121, 122, 123, 124, 125]> : tensor<126xui64>) : <126xui64, 1>
  %14 = migraphx.multibroadcast %13 {out_lens = [1, 1, 126]} : <126xui64, 1> -> <1x1x126xui64, 0x0x1>
  %15 = migraphx.literal(dense<2> : tensor<1xui64>) : <1xui64, 1>
  %16 = migraphx.multibroadcast %15 {out_lens = [1, 1, 126]} : <1xui64, 1> -> <1x1x126xui64, 126x126x1>
  %17 = migraphx.mul %14, %16 : <1x1x126xui64, 0x0x1>, <1x1x126xui64, 126x126x1> -> <1x1x126xui64, 126x126x1>
  %18 = migraphx.add %arg1, %17 : <1x1x1xui64, 4099x1x1>, <1x1x126xui64, 126x126x1> -> <1x1x126xui64, 126x126x1>
  %19 = migraphx.deref %18 : <1x1x126xui64, 126x126x1> to <1x1x126xbf16, 126x126x1>
  %20 = migraphx.reshape %19 {dims = [1, 1, 1, 2, 63]} : <1x1x126xbf16, 126x126x1> -> <1x1x1x2x63xbf16, 126x126x126x63x1>
  %21 = migraphx.transpose %20 {permutation = [0, 3, 1, 2, 4]} : <1x1x1x2x63xbf16, 126x126x126x63x1> -> <1x2x1x1x63xbf16, 126x63x63x63x1>
  %22 = migraphx.reshape %21 {dims = [2, 3, 2, 64]} : <1x2x1x1x63xbf16, 126x63x63x63x1> -> <1x2x1x63xbf16, 126x63x63x1>
  %23 = migraphx.transpose %22 {permutation = [0, 1, 3, 2]} : <1x2x1x63xbf16, 126x63x63x1> -> <1x2x63x1xbf16, 126x63x1x1>
  %24 = migraphx.dot %arg2, %23 : <1x2x64x63xbf16, 8064x4032x63x1>, <1x2x63x1xbf16, 126x63x1x1> -> <1x2x64x1xbf16, 128x64x1x1>
  %25 = migraphx.convert %24 : <1x2x64x1xbf16, 128x64x1x1> to <1x2x64x1xf32, 128x64x1x1>
  %26 = migraphx.literal(dense<"0x00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000"> : tensor<64x1xf32>) : <64x1xf32, 1x1>
  %27 = migraphx.add %25, %26 : <1x2x64x1xf32, 128x64x1x1>, <64x1xf32, 1x1> -> <1x2x64x1xf32, 128x64x1x1>
  %28 = migraphx.where %11, %12, %27 : <1x2x64x1xsi8, 128x64x1x1>, <1xf32, 1>, <1x2x64x1xf32, 128x64x1x1> -> <1x2x64x1xf32, 128x64x1x1>
  %29 = migraphx.where %3, %4, %28 : <1x2x64x1xsi8, 128x64x1x1>, <1xf32, 1>, <1x2x64x1xf32, 128x64x1x1> -> <1x2x64x1xf32, 128x64x1x1>
  %30 = migraphx.transpose %29 {permutation = [0, 1, 2, 3]} : <1x2x64x1xf32, 128x64x1x1> -> <1x2x64x1xf32, 128x64x1x1>
  %31 = migraphx.reduce_max %30 {axes = [3]} : <1x2x64x1xf32, 128x64x1x1> -> <1x2x64x1xf32, 128x64x1x1>
  %32 = migraphx.reshape %31 {dims = [1, 2, 64, 1]} : <1x2x64x1xf32, 128x64x1x1> -> <1x2x64x1xf32, 128x64x1x1>
  %33 = migraphx.sub %29, %32 : <1x2x64x1xf32, 128x64x1x1>, <1x2x64x1xf32, 128x64x1x1> -> <1x2x64x1xf32, 128x64x1x1>
  %34 = migraphx.exp %33 : <1x2x64x1xf32, 128x64x1x1> -> <1x2x64x1xf32, 128x64x1x1>
  %35 = migraphx.reduce_sum %34 {axes = [3]} : <1x2x64x1xf32, 128x64x1x1> -> <1x2x64x1xf32, 128x64x1x1>
  %36 = migraphx.div %34, %35 : <1x2x64x1xf32, 128x64x1x1>, <1x2x64x1xf32, 128x64x1x1> -> <1x2x64x1xf32, 128x64x1x1>
  %37 = migraphx.convert %36 : <1x2x64x1xf32, 128x64x1x1> to <1x2x64x1xbf16, 128x64x1x1>
  %38 = migraphx.literal(dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63, 64, 65, 66, 67, 68, 69, 70, 71, 72, 73, 74, 75, 76, 77, 78, 79, 80, 81, 82, 83, 84, 85, 86, 87, 88, 89, 90, 91, 92, 93, 94, 95, 96, 97, 98, 99, 100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112, 113, 114, 115, 116, 117, 118, 119, 120, 121, 122, 123, 124, 125]> : tensor<126xui64>) : <126xui64, 1>
  %39 = migraphx.multibroadcast %38 {out_lens = [1, 1, 126]} : <126xui64, 1> -> <1x1x126xui64, 126x126x1>
  %40 = migraphx.literal(dense<2> : tensor<1xui64>) : <1xui64, 1>
  %41 = migraphx.multibroadcast %40 {out_lens = [1, 1, 126]} : <1xui64, 1> -> <1x1x126xui64, 0x0x0>
  %42 = migraphx.mul %39, %41 : <1x1x126xui64, 126x126x1>, <1x1x126xui64, 0x0x0> -> <1x1x126xui64, 126x126x1>
  %43 = migraphx.add %arg0, %42 : <1x1x1xui64, 1x1x1>, <1x1x126xui64, 126x126x1> -> <1x1x126xui64, 126x126x1>
  %44 = migraphx.deref %43 : <1x1x126xui64, 126x126x1> to <1x1x126xbf16, 126x126x1>
  %45 = migraphx.reshape %44 {dims = [1, 1, 1, 2, 63]} : <1x1x126xbf16, 126x126x1> -> <1x1x1x2x63xbf16, 126x126x126x63x1>
  %46 = migraphx.transpose %45 {permutation = [0, 3, 1, 2, 4]} : <1x1x1x2x63xbf16, 126x126x126x63x1> -> <1x2x1x1x63xbf16, 126x63x63x63x1>
  %47 = migraphx.reshape %46 {dims = [1, 2, 1, 63]} : <1x2x1x1x63xbf16, 126x63x63x63x1> -> <1x2x1x63xbf16, 126x63x63x1>
  %48 = migraphx.dot %37, %47 : <1x2x64x1xbf16, 128x64x1x1>, <1x2x1x63xbf16, 126x63x63x1> -> <1x2x64x63xbf16, 8064x4032x63x1>
  %49 = migraphx.neg %48 : <1x2x64x63xbf16, 8064x4032x63x1> -> <1x2x64x63xbf16, 8064x4032x63x1>
  %50 = migraphx.ceil %49 : <1x2x64x63xbf16, 8064x4032x63x1> -> <1x2x64x63xbf16, 8064x4032x63x1>
  %51 = migraphx.transpose %50 {permutation = [0, 2, 3, 1]} : <1x2x64x63xbf16, 8064x4032x63x1> -> <1x64x63x2xbf16, 8064x126x2x1>
  %52 = migraphx.erf %51 : <1x64x63x2xbf16, 8064x126x2x1> -> <1x64x63x2xbf16, 8064x126x2x1>
  %53 = migraphx.literal(dense<-3.000000e+00> : tensor<1xbf16>) : <1xbf16, 1>
  %54 = migraphx.sub %52, %53 : <1x64x63x2xbf16, 8064x126x2x1>, <1xbf16, 1> -> <1x64x63x2xbf16, 8064x126x2x1>
  %55 = migraphx.reshape %54 {dims = [1, 64, 126]} : <1x64x63x2xbf16, 8064x126x2x1> -> <1x64x126xbf16, 8064x126x1>
  %56 = migraphx.reduce_sum %55 {axes = [2]} : <1x64x126xbf16, 8064x126x1> -> <1x64x1xbf16, 64x1x1>
  %57 = migraphx.reshape %56 {dims = [1, 64, 1, 1]} : <1x64x1xbf16, 64x1x1> -> <1x64x1x1xbf16, 1x1x1x1>
  return %57 : !migraphx.shaped<1x64x1x1xbf16, 1x1x1x1>
}

