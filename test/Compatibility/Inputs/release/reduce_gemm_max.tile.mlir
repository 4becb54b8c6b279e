#layout = #tile.layout<(160, 16, 2, 1), register = [[1, 0, 0, 0], [2, 0, 0, 0]], lane = [[0, 1, 0, 0], [0, 2, 0, 0], [0, 4, 0, 0], [0, 8, 0, 0], [4, 0, 0, 0], [8, 0, 0, 0]], wave = [[0, 0, 1, 0], [16, 0, 0, 0]]>
#layout1 = #tile.layout<(160, 1, 2, 16), register = [[0, 0, 0, 1], [0, 0, 0, 2]], lane = [[1, 0, 0, 0], [2, 0, 0, 0], [4, 0, 0, 0], [8, 0, 0, 0], [0, 0, 0, 4], [0, 0, 0, 8]], wave = [[0, 0, 1, 0], [16, 0, 0, 0]]>
#layout2 = #tile.layout<(1, 16, 2, 16), register = [[0, 0, 0, 1], [0, 0, 0, 2]], lane = [[0, 1, 0, 0], [0, 2, 0, 0], [0, 4, 0, 0], [0, 8, 0, 0], [0, 0, 0, 4], [0, 0, 0, 8]], wave = [[0, 0, 1, 0], [0, 0, 0, 0]]>
#layout3 = #tile.layout<(160, 16, 2, 1), register = [[8, 0, 0, 0], [16, 0, 0, 0]], lane = [[0, 1, 0, 0], [0, 2, 0, 0], [0, 4, 0, 0], [0, 8, 0, 0], [0, 0, 1, 0], [1, 0, 0, 0]], wave = [[2, 0, 0, 0], [4, 0, 0, 0]]>
#layout4 = #tile.layout<(160, 16, 1, 1), register = [[8, 0, 0, 0], [16, 0, 0, 0]], lane = [[0, 1, 0, 0], [0, 2, 0, 0], [0, 4, 0, 0], [0, 8, 0, 0], [0, 0, 0, 0], [1, 0, 0, 0]], wave = [[2, 0, 0, 0], [4, 0, 0, 0]]>
#layout5 = #tile.layout<(4, 16, 1, 1), register = [], lane = [[0, 1, 0, 0], [0, 2, 0, 0], [0, 4, 0, 0], [0, 8, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]], wave = [[1, 0, 0, 0], [2, 0, 0, 0]]>
#layout6 = #tile.layout<(4, 16, 1, 1), register = [[1, 0, 0, 0], [2, 0, 0, 0]], lane = [[0, 1, 0, 0], [0, 2, 0, 0], [0, 4, 0, 0], [0, 8, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]], wave = [[0, 0, 0, 0], [0, 0, 0, 0]]>
#layout7 = #tile.layout<(1, 16, 1, 1), register = [], lane = [[0, 1, 0, 0], [0, 2, 0, 0], [0, 4, 0, 0], [0, 8, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]], wave = [[0, 0, 0, 0], [0, 0, 0, 0]]>
module {
  func.func @mlir_dot_sub_reshape_reduce_max_reshape(%arg0: memref<6672xf32>, %arg1: memref<2880xf32>, %arg2: memref<60xf32>) attributes {rock.arch = "gfx942", rock.kernel = "mixr", rock.perf_config = "gemm:mPerBlock=160,nPerBlock=16,kPerBlock=32,numWaves=4,matrixInstrNonkdim=0,splitKFactor=1,numStages=3,gridGroupSize=0", tile.grid = 4 : i64, tile.lds_bytes = 20480 : i64, tile.waves = 4 : i64} {
    %0 = tile.workgroup_id
    %cst = arith.constant dense<0.000000e+00> : tensor<160x16x2x1xf32, #layout>
    %c0_i32 = arith.constant 0 : i32
    %c2_i32 = arith.constant 2 : i32
    %c1_i32 = arith.constant 1 : i32
    %1 = tile.load %arg0 <(160, 1, 2, 16) -> d0 * 48 + d2 * 16 + d3 where d0 in [0, 138]> : memref<6672xf32> -> tensor<160x1x2x16xf32, #layout1>
    %2 = tile.load %arg1 <(1, 16, 2, 16)[4] -> d1 + d2 * 960 + d3 * 60 + s0 * 16 where d1 + s0 * 16 in [0, 59]>[%0] : memref<2880xf32> -> tensor<1x16x2x16xf32, #layout2>
    %3:3 = scf.for %arg3 = %c0_i32 to %c2_i32 step %c1_i32 iter_args(%arg4 = %cst, %arg5 = %1, %arg6 = %2) -> (tensor<160x16x2x1xf32, #layout>, tensor<160x1x2x16xf32, #layout1>, tensor<1x16x2x16xf32, #layout2>)  : i32 {
      %14 = tile.dot %arg5, %arg6, %arg4 by "mfma.f32.16x16x4f32" : tensor<160x1x2x16xf32, #layout1>, tensor<1x16x2x16xf32, #layout2> -> tensor<160x16x2x1xf32, #layout>
      %15 = tile.load %arg0 <(160, 1, 2, 16)[2] -> d0 * 48 + d2 * 16 + d3 + s0 * 32 + 32 where d0 in [0, 138], s0 in [0, 0], d2 + s0 * 2 in [0, 0]>[%arg3] : memref<6672xf32> -> tensor<160x1x2x16xf32, #layout1>
      %16 = tile.load %arg1 <(1, 16, 2, 16)[4, 2] -> d1 + d2 * 960 + d3 * 60 + s0 * 16 + s1 * 1920 + 1920 where s1 in [0, 0], d1 + s0 * 16 in [0, 59], d2 + s1 * 2 in [0, 0]>[%0, %arg3] : memref<2880xf32> -> tensor<1x16x2x16xf32, #layout2>
      scf.yield %14, %15, %16 : tensor<160x16x2x1xf32, #layout>, tensor<160x1x2x16xf32, #layout1>, tensor<1x16x2x16xf32, #layout2>
    }
    %4 = tile.lds_alloc swizzle [128, 4, 8, 16, 32, 256, 512, 64, 1, 2] at 0 : !tile.lds<1 x 5120 x f32>
    tile.lds_store %3#0, %4 <(160, 16, 2, 1) -> d0 * 32 + d1 * 2 + d2> : tensor<160x16x2x1xf32, #layout>, !tile.lds<1 x 5120 x f32>
    tile.barrier
    %5 = tile.lds_load %4 <(160, 16, 2, 1) -> d0 * 32 + d1 * 2 + d2> : !tile.lds<1 x 5120 x f32> -> tensor<160x16x2x1xf32, #layout3>
    %6 = tile.partial_reduce  sum %5 : tensor<160x16x2x1xf32, #layout3> -> tensor<160x16x1x1xf32, #layout4>
    %cst_0 = arith.constant dense<8.000000e+00> : tensor<160x16x1x1xf32, #layout4>
    %7 = arith.subf %6, %cst_0 fastmath<contract> : tensor<160x16x1x1xf32, #layout4>
    %cst_1 = arith.constant dense<0xFF800000> : tensor<160x16x1x1xf32, #layout4>
    %8 = tile.valid <(160, 16, 1, 1) where d0 in [0, 138]> : tensor<160x16x1x1xi1, #layout4>
    %9 = arith.select %8, %7, %cst_1 : tensor<160x16x1x1xi1, #layout4>, tensor<160x16x1x1xf32, #layout4>
    %10 = tile.partial_reduce  max %9 : tensor<160x16x1x1xf32, #layout4> -> tensor<4x16x1x1xf32, #layout5>
    %11 = tile.lds_alloc swizzle [4, 8, 16, 32, 1, 2] at 0 : !tile.lds<1 x 64 x f32>
    tile.barrier
    tile.lds_store %10, %11 <(4, 16, 1, 1) -> d0 * 16 + d1> : tensor<4x16x1x1xf32, #layout5>, !tile.lds<1 x 64 x f32>
    tile.barrier
    %12 = tile.lds_load %11 <(4, 16, 1, 1) -> d0 * 16 + d1> : !tile.lds<1 x 64 x f32> -> tensor<4x16x1x1xf32, #layout6>
    %13 = tile.partial_reduce  max %12 : tensor<4x16x1x1xf32, #layout6> -> tensor<1x16x1x1xf32, #layout7>
    tile.store %13, %arg2 <(1, 16, 1, 1)[4] -> d1 + s0 * 16 where d1 + s0 * 16 in [0, 59]>[%0] : tensor<1x16x1x1xf32, #layout7>, memref<60xf32>
    return
  }
}
