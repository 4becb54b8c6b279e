#layout = #tile.layout<(16, 1, 1, 1), register = [], lane = [[1, 0, 0, 0], [2, 0, 0, 0], [4, 0, 0, 0], [8, 0, 0, 0], [0, 0, 0, 0]], wave = [[0, 0, 0, 0], [0, 0, 0, 0]]>
#layout1 = #tile.layout<(16, 48, 1, 1), register = [[0, 1, 0, 0], [0, 2, 0, 0], [0, 4, 0, 0]], lane = [[1, 0, 0, 0], [2, 0, 0, 0], [4, 0, 0, 0], [8, 0, 0, 0], [0, 8, 0, 0]], wave = [[0, 0, 0, 0], [0, 0, 0, 0]]>
#layout2 = #tile.layout<(16, 1, 1, 48), register = [[0, 0, 0, 1]], lane = [[0, 0, 0, 2], [0, 0, 0, 4], [0, 0, 0, 8], [1, 0, 0, 0], [2, 0, 0, 0]], wave = [[4, 0, 0, 0], [8, 0, 0, 0]]>
#layout3 = #tile.layout<(16, 1, 8, 1), register = [], lane = [[1, 0, 0, 0], [2, 0, 0, 0], [4, 0, 0, 0], [8, 0, 0, 0], [0, 0, 1, 0]], wave = [[0, 0, 2, 0], [0, 0, 4, 0]]>
#layout4 = #tile.layout<(16, 1, 1, 48), register = [[0, 0, 0, 1], [0, 0, 0, 2], [0, 0, 0, 4], [0, 0, 0, 8]], lane = [[1, 0, 0, 0], [2, 0, 0, 0], [4, 0, 0, 0], [8, 0, 0, 0], [0, 0, 0, 0]], wave = [[0, 0, 0, 0], [0, 0, 0, 0]]>
#layout5 = #tile.layout<(1, 1, 64, 48), register = [[0, 0, 0, 1], [0, 0, 0, 2], [0, 0, 0, 4]], lane = [[0, 0, 0, 8], [0, 0, 1, 0], [0, 0, 2, 0], [0, 0, 4, 0], [0, 0, 8, 0]], wave = [[0, 0, 16, 0], [0, 0, 32, 0]]>
#layout6 = #tile.layout<(1, 48, 64, 1), register = [[0, 1, 0, 0], [0, 2, 0, 0], [0, 0, 1, 0]], lane = [[0, 4, 0, 0], [0, 8, 0, 0], [0, 0, 2, 0], [0, 0, 4, 0], [0, 0, 8, 0]], wave = [[0, 0, 16, 0], [0, 0, 32, 0]]>
#layout7 = #tile.layout<(16, 1, 64, 1), register = [[0, 0, 1, 0], [0, 0, 2, 0], [0, 0, 4, 0]], lane = [[1, 0, 0, 0], [2, 0, 0, 0], [4, 0, 0, 0], [8, 0, 0, 0], [0, 0, 8, 0]], wave = [[0, 0, 32, 0], [0, 0, 16, 0]]>
#layout8 = #tile.layout<(1, 1, 64, 48), register = [[0, 0, 0, 1], [0, 0, 0, 2], [0, 0, 0, 4], [0, 0, 0, 8]], lane = [[0, 0, 8, 0], [0, 0, 1, 0], [0, 0, 2, 0], [0, 0, 4, 0], [0, 0, 0, 0]], wave = [[0, 0, 32, 0], [0, 0, 16, 0]]>
#layout9 = #tile.layout<(16, 1, 4, 1), register = [], lane = [[1, 0, 0, 0], [2, 0, 0, 0], [4, 0, 0, 0], [8, 0, 0, 0], [0, 0, 0, 0]], wave = [[0, 0, 1, 0], [0, 0, 2, 0]]>
#layout10 = #tile.layout<(16, 1, 4, 1), register = [[0, 0, 1, 0], [0, 0, 2, 0]], lane = [[1, 0, 0, 0], [2, 0, 0, 0], [4, 0, 0, 0], [8, 0, 0, 0], [0, 0, 0, 0]], wave = [[0, 0, 0, 0], [0, 0, 0, 0]]>
#layout11 = #tile.layout<(16, 1, 64, 1), register = [[0, 0, 1, 0], [0, 0, 2, 0], [0, 0, 4, 0], [0, 0, 8, 0], [0, 0, 16, 0], [0, 0, 32, 0]], lane = [[1, 0, 0, 0], [2, 0, 0, 0], [4, 0, 0, 0], [8, 0, 0, 0], [0, 0, 0, 0]], wave = [[0, 0, 0, 0], [0, 0, 0, 0]]>
#layout12 = #tile.layout<(1, 48, 64, 1), register = [[0, 0, 1, 0], [0, 0, 2, 0], [0, 0, 4, 0], [0, 0, 8, 0], [0, 0, 16, 0], [0, 0, 32, 0]], lane = [[0, 8, 0, 0], [0, 1, 0, 0], [0, 2, 0, 0], [0, 4, 0, 0], [0, 0, 0, 0]], wave = [[0, 0, 0, 0], [0, 0, 0, 0]]>
#layout13 = #tile.layout<(16, 48, 1, 1), register = [[0, 1, 0, 0]], lane = [[0, 2, 0, 0], [0, 4, 0, 0], [0, 8, 0, 0], [1, 0, 0, 0], [2, 0, 0, 0]], wave = [[4, 0, 0, 0], [8, 0, 0, 0]]>
module {
  func.func @mlir_transpose_dot_convert_mul_reshape_reduce_max_reshape_sub_exp_reshape_reduce_sum_reshape_div_convert_dot_log_add(%arg0: memref<5760xf16>, %arg1: memref<13968xf16>, %arg2: memref<13968xf16>, %arg3: memref<5760xf16>, %arg4: memref<120xf32>) attributes {rock.arch = "gfx1100", rock.kernel = "mixr", rock.perf_config = "attn:mPerBlockG0=16,nPerBlockG0=64,nPerBlockG1=0,kPerBlock=64,numWaves=4,matrixInstrNonkdim=0,splitKFactor=1,numStages=2,gridGroupSize=0", tile.grid = 9 : i64, tile.lds_bytes = 14336 : i64, tile.waves = 4 : i64} {
    %0 = tile.workgroup_id
    %1 = tile.index <()[9] -> (s0 floordiv 3)>[%0] : i32
    %2 = tile.index <()[9] -> (s0 mod 3)>[%0] : i32
    %c0_i32 = arith.constant 0 : i32
    %c2_i32 = arith.constant 2 : i32
    %cst = arith.constant dense<0.000000e+00> : tensor<16x1x1x1xf32, #layout>
    %cst_0 = arith.constant dense<0xFF800000> : tensor<16x1x1x1xf32, #layout>
    %cst_1 = arith.constant dense<0.000000e+00> : tensor<16x48x1x1xf32, #layout1>
    %c1_i32 = arith.constant 1 : i32
    %3 = tile.load %arg0 <(16, 1, 1, 48)[3, 3] -> d0 * 48 + d3 + s0 * 1920 + s1 * 768 where d0 + s1 * 16 in [0, 39]>[%1, %2] : memref<5760xf16> -> tensor<16x1x1x48xf16, #layout2>
    %4 = tile.lds_alloc swizzle [1, 2, 4, 96, 8, 16, 32, 128] at 0 : !tile.lds<1 x 768 x f16>
    tile.lds_store %3, %4 <(16, 1, 1, 48) -> d0 * 16 + (d3 floordiv 16) * 256 + (d3 mod 16)> : tensor<16x1x1x48xf16, #layout2>, !tile.lds<1 x 768 x f16>
    %c0_i32_2 = arith.constant 0 : i32
    %cst_3 = arith.constant dense<0.000000e+00> : tensor<16x1x8x1xf32, #layout3>
    tile.barrier
    %5 = tile.lds_load %4 <(16, 1, 1, 48) -> d0 * 16 + (d3 floordiv 16) * 256 + (d3 mod 16)> : !tile.lds<1 x 768 x f16> -> tensor<16x1x1x48xf16, #layout4>
    %6 = tile.load %arg1 <(1, 1, 64, 48)[3] -> d2 * 48 + d3 + s0 * 4656>[%1] : memref<13968xf16> -> tensor<1x1x64x48xf16, #layout5>
    %7 = tile.load %arg2 <(1, 48, 64, 1)[3] -> d1 + d2 * 48 + s0 * 4656>[%1] : memref<13968xf16> -> tensor<1x48x64x1xf16, #layout6>
    %8 = tile.lds_alloc swizzle [1, 2, 4, 96, 8, 16, 128, 32, 256, 512] at 0 : !tile.lds<1 x 3072 x f16>
    tile.barrier
    tile.lds_store %6, %8 <(1, 1, 64, 48) -> d2 * 16 + (d3 floordiv 16) * 1024 + (d3 mod 16)> : tensor<1x1x64x48xf16, #layout5>, !tile.lds<1 x 3072 x f16>
    %9 = tile.load %arg1 <(1, 1, 64, 48)[3] -> d2 * 48 + d3 + s0 * 4656 + 3072 where d2 in [0, 32]>[%1] : memref<13968xf16> -> tensor<1x1x64x48xf16, #layout5>
    %10 = tile.lds_alloc swizzle [1, 2, 4, 80, 256, 512, 8, 16, 136, 32] at 6144 : !tile.lds<1 x 3072 x f16>
    tile.lds_store %7, %10 <(1, 48, 64, 1) -> d1 * 64 + d2> : tensor<1x48x64x1xf16, #layout6>, !tile.lds<1 x 3072 x f16>
    %11 = tile.load %arg2 <(1, 48, 64, 1)[3] -> d1 + d2 * 48 + s0 * 4656 + 3072 where d2 in [0, 32]>[%1] : memref<13968xf16> -> tensor<1x48x64x1xf16, #layout6>
    %12:5 = scf.for %arg5 = %c0_i32 to %c2_i32 step %c1_i32 iter_args(%arg6 = %cst_0, %arg7 = %cst_3, %arg8 = %cst_1, %arg9 = %9, %arg10 = %11) -> (tensor<16x1x1x1xf32, #layout>, tensor<16x1x8x1xf32, #layout3>, tensor<16x48x1x1xf32, #layout1>, tensor<1x1x64x48xf16, #layout5>, tensor<1x48x64x1xf16, #layout6>)  : i32 {
      %cst_6 = arith.constant dense<0.000000e+00> : tensor<16x1x64x1xf32, #layout7>
      tile.barrier
      %28 = tile.lds_load %8 <(1, 1, 64, 48) -> d2 * 16 + (d3 floordiv 16) * 1024 + (d3 mod 16)> : !tile.lds<1 x 3072 x f16> -> tensor<1x1x64x48xf16, #layout8>
      %29 = tile.dot %28, %5, %cst_6 by "wmma.f32.16x16x16.f16" : tensor<1x1x64x48xf16, #layout8>, tensor<16x1x1x48xf16, #layout4> -> tensor<16x1x64x1xf32, #layout7>
      tile.barrier
      tile.lds_store %arg9, %8 <(1, 1, 64, 48) -> d2 * 16 + (d3 floordiv 16) * 1024 + (d3 mod 16)> : tensor<1x1x64x48xf16, #layout5>, !tile.lds<1 x 3072 x f16>
      %30 = tile.load %arg1 <(1, 1, 64, 48)[3, 2] -> d2 * 48 + d3 + s0 * 4656 + s1 * 3072 + 6144 where 0 in [1, 0]>[%1, %arg5] : memref<13968xf16> -> tensor<1x1x64x48xf16, #layout5>
      %cst_7 = arith.constant dense<0xFF800000> : tensor<16x1x64x1xf32, #layout7>
      %31 = tile.index <()[2] -> s0 * -64 + 33>[%arg5] : i32
      %32 = arith.cmpi slt, %31, %c0_i32_2 : i32
      %33 = scf.if %32 -> (tensor<16x1x64x1xf32, #layout7>) {
        %59 = tile.valid <(16, 1, 64, 1)[2] where d2 + s0 * 64 in [0, 96]>[%arg5] : tensor<16x1x64x1xi1, #layout7>
        %60 = arith.select %59, %29, %cst_7 : tensor<16x1x64x1xi1, #layout7>, tensor<16x1x64x1xf32, #layout7>
        scf.yield %60 : tensor<16x1x64x1xf32, #layout7>
      } else {
        scf.yield %29 : tensor<16x1x64x1xf32, #layout7>
      }
      %34 = tile.partial_reduce  maxnum %33 : tensor<16x1x64x1xf32, #layout7> -> tensor<16x1x4x1xf32, #layout9>
      %35 = tile.lds_alloc swizzle [1, 2, 4, 8, 16, 32] at 12288 : !tile.lds<1 x 64 x f32>
      tile.lds_store %34, %35 <(16, 1, 4, 1) -> d0 * 4 + d2> : tensor<16x1x4x1xf32, #layout9>, !tile.lds<1 x 64 x f32>
      tile.barrier
      %36 = tile.lds_load %35 <(16, 1, 4, 1) -> d0 * 4 + d2> : !tile.lds<1 x 64 x f32> -> tensor<16x1x4x1xf32, #layout10>
      %37 = tile.partial_reduce  maxnum %36 : tensor<16x1x4x1xf32, #layout10> -> tensor<16x1x1x1xf32, #layout>
      %38 = arith.maxnumf %arg6, %37 : tensor<16x1x1x1xf32, #layout>
      %cst_8 = arith.constant dense<0xFF800000> : tensor<16x1x1x1xf32, #layout>
      %39 = arith.cmpf oeq, %38, %cst_8 : tensor<16x1x1x1xf32, #layout>
      %cst_9 = arith.constant dense<0.000000e+00> : tensor<16x1x1x1xf32, #layout>
      %40 = arith.select %39, %cst_9, %38 : tensor<16x1x1x1xi1, #layout>, tensor<16x1x1x1xf32, #layout>
      %cst_10 = arith.constant dense<-0.208235085> : tensor<16x1x1x1xf32, #layout>
      %41 = arith.mulf %40, %cst_10 : tensor<16x1x1x1xf32, #layout>
      %cst_11 = arith.constant dense<0.208235085> : tensor<16x1x64x1xf32, #layout7>
      %42 = tile.broadcast %41 : tensor<16x1x1x1xf32, #layout> -> tensor<16x1x64x1xf32, #layout7>
      %43 = math.fma %33, %cst_11, %42 : tensor<16x1x64x1xf32, #layout7>
      %cst_12 = arith.constant dense<-0.208235085> : tensor<16x1x1x1xf32, #layout>
      %44 = arith.mulf %arg6, %cst_12 : tensor<16x1x1x1xf32, #layout>
      %45 = arith.subf %41, %44 : tensor<16x1x1x1xf32, #layout>
      %46 = math.exp2 %43 : tensor<16x1x64x1xf32, #layout7>
      %47 = math.exp2 %45 : tensor<16x1x1x1xf32, #layout>
      %48 = tile.partial_reduce  sum %46 : tensor<16x1x64x1xf32, #layout7> -> tensor<16x1x8x1xf32, #layout3>
      %49 = tile.broadcast %47 : tensor<16x1x1x1xf32, #layout> -> tensor<16x1x8x1xf32, #layout3>
      %50 = math.fma %arg7, %49, %48 : tensor<16x1x8x1xf32, #layout3>
      %51 = tile.broadcast %47 : tensor<16x1x1x1xf32, #layout> -> tensor<16x48x1x1xf32, #layout1>
      %52 = arith.mulf %arg8, %51 {tile.mostly_one} : tensor<16x48x1x1xf32, #layout1>
      %53 = arith.truncf %46 : tensor<16x1x64x1xf32, #layout7> to tensor<16x1x64x1xf16, #layout7>
      %54 = tile.lds_alloc swizzle [1, 2, 4, 128, 256, 512, 8, 16, 32, 64] at 12288 : !tile.lds<1 x 1024 x f16>
      tile.barrier
      tile.lds_store %53, %54 <(16, 1, 64, 1) -> d0 * 64 + d2> : tensor<16x1x64x1xf16, #layout7>, !tile.lds<1 x 1024 x f16>
      tile.barrier
      %55 = tile.lds_load %54 <(16, 1, 64, 1) -> d0 * 64 + d2> : !tile.lds<1 x 1024 x f16> -> tensor<16x1x64x1xf16, #layout11>
      %56 = tile.lds_load %10 <(1, 48, 64, 1) -> d1 * 64 + d2> : !tile.lds<1 x 3072 x f16> -> tensor<1x48x64x1xf16, #layout12>
      %57 = tile.dot %56, %55, %52 by "wmma.f32.16x16x16.f16" : tensor<1x48x64x1xf16, #layout12>, tensor<16x1x64x1xf16, #layout11> -> tensor<16x48x1x1xf32, #layout1>
      tile.barrier
      tile.lds_store %arg10, %10 <(1, 48, 64, 1) -> d1 * 64 + d2> : tensor<1x48x64x1xf16, #layout6>, !tile.lds<1 x 3072 x f16>
      %58 = tile.load %arg2 <(1, 48, 64, 1)[3, 2] -> d1 + d2 * 48 + s0 * 4656 + s1 * 3072 + 6144 where 0 in [1, 0]>[%1, %arg5] : memref<13968xf16> -> tensor<1x48x64x1xf16, #layout6>
      scf.yield %38, %50, %57, %30, %58 : tensor<16x1x1x1xf32, #layout>, tensor<16x1x8x1xf32, #layout3>, tensor<16x48x1x1xf32, #layout1>, tensor<1x1x64x48xf16, #layout5>, tensor<1x48x64x1xf16, #layout6>
    }
    %13 = tile.partial_reduce  sum %12#1 : tensor<16x1x8x1xf32, #layout3> -> tensor<16x1x4x1xf32, #layout9>
    %14 = tile.lds_alloc swizzle [1, 2, 4, 8, 16, 32] at 0 : !tile.lds<1 x 64 x f32>
    tile.barrier
    tile.lds_store %13, %14 <(16, 1, 4, 1) -> d0 * 4 + d2> : tensor<16x1x4x1xf32, #layout9>, !tile.lds<1 x 64 x f32>
    tile.barrier
    %15 = tile.lds_load %14 <(16, 1, 4, 1) -> d0 * 4 + d2> : !tile.lds<1 x 64 x f32> -> tensor<16x1x4x1xf32, #layout10>
    %16 = tile.partial_reduce  sum %15 : tensor<16x1x4x1xf32, #layout10> -> tensor<16x1x1x1xf32, #layout>
    %17 = arith.cmpf oeq, %16, %cst : tensor<16x1x1x1xf32, #layout>
    %cst_4 = arith.constant dense<1.000000e+00> : tensor<16x1x1x1xf32, #layout>
    %18 = arith.divf %cst_4, %16 fastmath<arcp> : tensor<16x1x1x1xf32, #layout>
    %19 = arith.select %17, %cst, %18 : tensor<16x1x1x1xi1, #layout>, tensor<16x1x1x1xf32, #layout>
    %20 = tile.broadcast %19 : tensor<16x1x1x1xf32, #layout> -> tensor<16x48x1x1xf32, #layout1>
    %21 = arith.mulf %12#2, %20 : tensor<16x48x1x1xf32, #layout1>
    %cst_5 = arith.constant dense<0.144337565> : tensor<16x1x1x1xf32, #layout>
    %22 = arith.mulf %12#0, %cst_5 : tensor<16x1x1x1xf32, #layout>
    %23 = arith.truncf %21 : tensor<16x48x1x1xf32, #layout1> to tensor<16x48x1x1xf16, #layout1>
    %24 = tile.lds_alloc swizzle [1, 2, 4, 8, 16, 32, 72, 128] at 0 : !tile.lds<1 x 768 x f16>
    tile.barrier
    tile.lds_store %23, %24 <(16, 48, 1, 1) -> d0 * 16 + (d1 floordiv 16) * 256 + (d1 mod 16)> : tensor<16x48x1x1xf16, #layout1>, !tile.lds<1 x 768 x f16>
    tile.barrier
    %25 = tile.lds_load %24 <(16, 48, 1, 1) -> d0 * 16 + (d1 floordiv 16) * 256 + (d1 mod 16)> : !tile.lds<1 x 768 x f16> -> tensor<16x48x1x1xf16, #layout13>
    tile.store %25, %arg3 <(16, 48, 1, 1)[3, 3] -> d0 * 48 + d1 + s0 * 1920 + s1 * 768 where d0 + s1 * 16 in [0, 39]>[%1, %2] : tensor<16x48x1x1xf16, #layout13>, memref<5760xf16>
    %26 = math.log %16 : tensor<16x1x1x1xf32, #layout>
    %27 = arith.addf %22, %26 fastmath<contract> : tensor<16x1x1x1xf32, #layout>
    tile.store %27, %arg4 <(16, 1, 1, 1)[3, 3] -> d0 + s0 * 40 + s1 * 16 where d0 + s1 * 16 in [0, 39]>[%1, %2] : tensor<16x1x1x1xf32, #layout>, memref<120xf32>
    return
  }
}
