module {
  func.func @mlir_unpack_int4_reshape_reshape_reshape_reshape_dequantizelinear_transpose_dot(%arg0: memref<5120xf16>, %arg1: memref<12288xi8>, %arg2: memref<768xf16>, %arg3: memref<768xi8>, %arg4: memref<1920xf16>) attributes {rock.arch = "gfx1201", rock.kernel = "mixr"} {
    %0 = rock.load %arg0 <(20, 1, 256) -> d0 * 256 + d2> : memref<5120xf16> -> tensor<20x1x256xf16>
    %1 = rock.load %arg1 <(1, 96, 256) -> d1 * 256 + d2> : memref<12288xi8> -> tensor<1x96x256xi4>
    %2 = arith.extui %1 : tensor<1x96x256xi4> to tensor<1x96x256xi8>
    %3 = rock.load %arg2 <(1, 96, 256) -> d1 * 8 + (d2 floordiv 32)> : memref<768xf16> -> tensor<1x96x256xf16>
    %4 = arith.extf %3 : tensor<1x96x256xf16> to tensor<1x96x256xf32>
    %5 = rock.load %arg3 <(1, 96, 256) -> d1 * 8 + (d2 floordiv 32)> : memref<768xi8> -> tensor<1x96x256xi8>
    %6 = arith.uitofp %2 : tensor<1x96x256xi8> to tensor<1x96x256xf32>
    %7 = arith.uitofp %5 : tensor<1x96x256xi8> to tensor<1x96x256xf32>
    %8 = arith.subf %6, %7 : tensor<1x96x256xf32>
    %9 = arith.mulf %8, %4 : tensor<1x96x256xf32>
    %10 = arith.truncf %9 : tensor<1x96x256xf32> to tensor<1x96x256xf16>
    %11 = rock.contract %0, %10 : tensor<20x1x256xf16>, tensor<1x96x256xf16> -> tensor<20x96x1xf32>
    %12 = arith.truncf %11 : tensor<20x96x1xf32> to tensor<20x96x1xf16>
    rock.store %12, %arg4 <(20, 96, 1) -> d0 * 96 + d1> packed : tensor<20x96x1xf16>, memref<1920xf16>
    return
  }
}
