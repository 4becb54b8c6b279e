#layout = #tile.layout<(16, 4, 1), register = [[1, 0, 0], [2, 0, 0]], lane = [[0, 0, 0], [0, 0, 0], [0, 0, 0], [0, 0, 0], [4, 0, 0], [8, 0, 0]], wave = [[0, 2, 0], [0, 1, 0]]>
#layout1 = #tile.layout<(1, 4, 192), register = [[0, 0, 1], [0, 0, 2], [0, 0, 4], [0, 0, 32]], lane = [[0, 0, 0], [0, 0, 0], [0, 0, 0], [0, 0, 0], [0, 0, 8], [0, 0, 16]], wave = [[0, 2, 0], [0, 1, 0]]>
#layout2 = #tile.layout<(16, 4, 192), register = [[0, 0, 1], [0, 0, 2], [0, 0, 4], [0, 0, 32]], lane = [[1, 0, 0], [2, 0, 0], [4, 0, 0], [8, 0, 0], [0, 0, 8], [0, 0, 16]], wave = [[0, 2, 0], [0, 1, 0]]>
#layout3 = #tile.layout<(16, 4, 1), register = [], lane = [[1, 0, 0], [2, 0, 0], [4, 0, 0], [8, 0, 0], [0, 1, 0], [0, 2, 0]], wave = [[0, 0, 0], [0, 0, 0]]>
#layout4 = #tile.layout<(16, 1, 1), register = [], lane = [[1, 0, 0], [2, 0, 0], [4, 0, 0], [8, 0, 0], [0, 0, 0], [0, 0, 0]], wave = [[0, 0, 0], [0, 0, 0]]>
module {
  func.func @mlir_transpose_dot_broadcast_add(%arg0: memref<768xf16>, %arg1: memref<768000xf16>, %arg2: memref<1000xf16>, %arg3: memref<1000xf16>) attributes {rock.arch = "gfx950", rock.kernel = "mixr", rock.perf_config = "gemm:mPerBlock=16,nPerBlock=16,kPerBlock=1024,numWaves=4,matrixInstrNonkdim=0,splitKFactor=1,numStages=2,gridGroupSize=0", tile.grid = 63 : i64, tile.lds_bytes = 256 : i64, tile.waves = 4 : i64} {
    %0 = tile.workgroup_id
    %1 = tile.index <()[63] -> (s0 floordiv 8) + (s0 mod 8) * 7>[%0] : i32
    %2 = tile.index <()[63] -> (s0 mod 8)>[%0] : i32
    %c7_i32 = arith.constant 7 : i32
    %3 = arith.minui %2, %c7_i32 : i32
    %4 = arith.addi %1, %3 : i32
    %cst = arith.constant dense<0.000000e+00> : tensor<16x4x1xf32, #layout>
    %5 = tile.load %arg0 <(1, 4, 192) -> d1 * 192 + d2> : memref<768xf16> -> tensor<1x4x192xf16, #layout1>
    %6 = tile.load %arg1 <(16, 4, 192)[63] -> d0 * 768 + d1 * 192 + d2 + s0 * 12288 where d0 + s0 * 16 in [0, 999]>[%4] : memref<768000xf16> -> tensor<16x4x192xf16, #layout2>
    %7 = tile.dot %6, %5, %cst by "mfma.f32.16x16x32.f16" : tensor<16x4x192xf16, #layout2>, tensor<1x4x192xf16, #layout1> -> tensor<16x4x1xf32, #layout>
    %8 = tile.lds_alloc swizzle [4, 8, 1, 2, 16, 32] at 0 : !tile.lds<1 x 64 x f32>
    tile.lds_store %7, %8 <(16, 4, 1) -> d0 * 4 + d1> : tensor<16x4x1xf32, #layout>, !tile.lds<1 x 64 x f32>
    tile.barrier
    %9 = tile.lds_load %8 <(16, 4, 1) -> d0 * 4 + d1> : !tile.lds<1 x 64 x f32> -> tensor<16x4x1xf32, #layout3>
    %10 = tile.partial_reduce  sum %9 : tensor<16x4x1xf32, #layout3> -> tensor<16x1x1xf32, #layout4>
    %11 = tile.load %arg2 <(16, 1, 1)[63] -> d0 + s0 * 16 where d0 + s0 * 16 in [0, 999]>[%4] : memref<1000xf16> -> tensor<16x1x1xf16, #layout4>
    %12 = arith.extf %11 : tensor<16x1x1xf16, #layout4> to tensor<16x1x1xf32, #layout4>
    %13 = arith.addf %10, %12 fastmath<contract> : tensor<16x1x1xf32, #layout4>
    %14 = arith.truncf %13 : tensor<16x1x1xf32, #layout4> to tensor<16x1x1xf16, #layout4>
    tile.store %14, %arg3 <(16, 1, 1)[63] -> d0 + s0 * 16 where d0 + s0 * 16 in [0, 999]>[%4] : tensor<16x1x1xf16, #layout4>, memref<1000xf16>
    return
  }
}
