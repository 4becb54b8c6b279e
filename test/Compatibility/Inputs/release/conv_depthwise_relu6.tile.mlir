#layout = #tile.layout<(256, 1), register = [[1, 0]], lane = [[2, 0], [4, 0], [8, 0], [16, 0], [32, 0]], wave = [[64, 0], [128, 0]]>
#layout1 = #tile.layout<(256, 10), register = [[0, 1], [1, 0]], lane = [[2, 0], [4, 0], [8, 0], [16, 0], [32, 0]], wave = [[64, 0], [128, 0]]>
#layout2 = #tile.layout<(1, 10), register = [[0, 1]], lane = [[0, 0], [0, 0], [0, 0], [0, 0], [0, 0]], wave = [[0, 0], [0, 0]]>
#layout3 = #tile.layout<(1, 1), register = [], lane = [[0, 0], [0, 0], [0, 0], [0, 0], [0, 0]], wave = [[0, 0], [0, 0]]>
module {
  func.func @mlir_convolution_broadcast_add_mul_clip(%arg0: memref<5400xf16>, %arg1: memref<216xf16>, %arg2: memref<24xf16>, %arg3: memref<5400xf16>) attributes {rock.arch = "gfx1030", rock.convolution = "-F 1 -f GNC01 -I NGC01 -O NGC01 -n 1 -c 24 -H 15 -W 15 -k 24 -y 3 -x 3 -p 1 -q 1 -u 1 -v 1 -l 1 -j 1 -g 24", rock.kernel = "mixr", rock.perf_config = "gemm:mPerBlock=16,nPerBlock=16,kPerBlock=16,numWaves=4,matrixInstrNonkdim=0,splitKFactor=1,numStages=2,gridGroupSize=0", tile.grid = 24 : i64, tile.lds_bytes = 0 : i64, tile.waves = 4 : i64} {
    %0 = tile.workgroup_id
    %cst = arith.constant dense<0.000000e+00> : tensor<256x1xf32, #layout>
    %1 = tile.load %arg0 <(256, 10)[24] -> d0 + s0 * 225 + (d1 floordiv 3) * 15 + (d1 mod 3) - 16 where d0 in [0, 224], d1 in [0, 8], (d1 floordiv 3) + (d0 floordiv 15) in [1, 15], (d1 mod 3) + (d0 mod 15) in [1, 15]>[%0] : memref<5400xf16> -> tensor<256x10xf16, #layout1>
    %2 = tile.load %arg1 <(1, 10)[24] -> d1 + s0 * 9 where d1 in [0, 8]>[%0] : memref<216xf16> -> tensor<1x10xf16, #layout2>
    %3 = tile.dot %1, %2, %cst : tensor<256x10xf16, #layout1>, tensor<1x10xf16, #layout2> -> tensor<256x1xf32, #layout>
    %4 = tile.load %arg2 <(1, 1)[24] -> s0>[%0] : memref<24xf16> -> tensor<1x1xf16, #layout3>
    %5 = arith.extf %4 : tensor<1x1xf16, #layout3> to tensor<1x1xf32, #layout3>
    %6 = tile.broadcast %5 : tensor<1x1xf32, #layout3> -> tensor<256x1xf32, #layout>
    %cst_0 = arith.constant dense<3.000000e+00> : tensor<256x1xf32, #layout>
    %cst_1 = arith.constant dense<0.000000e+00> : tensor<256x1xf32, #layout>
    %cst_2 = arith.constant dense<6.000000e+00> : tensor<256x1xf32, #layout>
    %7 = arith.addf %3, %6 fastmath<contract> : tensor<256x1xf32, #layout>
    %8 = arith.mulf %7, %cst_0 fastmath<contract> : tensor<256x1xf32, #layout>
    %9 = arith.cmpf olt, %8, %cst_1 : tensor<256x1xf32, #layout>
    %10 = arith.select %9, %cst_1, %8 : tensor<256x1xi1, #layout>, tensor<256x1xf32, #layout>
    %11 = arith.cmpf olt, %cst_2, %10 : tensor<256x1xf32, #layout>
    %12 = arith.select %11, %cst_2, %10 : tensor<256x1xi1, #layout>, tensor<256x1xf32, #layout>
    %13 = arith.truncf %12 : tensor<256x1xf32, #layout> to tensor<256x1xf16, #layout>
    tile.store %13, %arg3 <(256, 1)[24] -> d0 + s0 * 225 where d0 in [0, 224]>[%0] : tensor<256x1xf16, #layout>, memref<5400xf16>
    return
  }
}
