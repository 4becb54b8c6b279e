module {
  func.func @mlir_transpose_dot_convert_mul_reshape_reduce_max_reshape_sub_exp_reshape_reduce_sum_reshape_div_convert_dot_log_add(%arg0: memref<5760xf16>, %arg1: memref<13968xf16>, %arg2: memref<13968xf16>, %arg3: memref<5760xf16>, %arg4: memref<120xf32>) attributes {rock.arch = "gfx942", rock.kernel = "mixr"} {
    %0 = rock.load %arg0 <(3, 40, 1, 1, 48) -> d0 * 1920 + d1 * 48 + d4> : memref<5760xf16> -> tensor<3x40x1x1x48xf16>
    %1 = rock.load %arg1 <(3, 1, 1, 97, 48) -> d0 * 4656 + d3 * 48 + d4> : memref<13968xf16> -> tensor<3x1x1x97x48xf16>
    %2 = rock.contract %0, %1 : tensor<3x40x1x1x48xf16>, tensor<3x1x1x97x48xf16> -> tensor<3x40x1x97x1xf32>
    %cst = arith.constant dense<0.144337565> : tensor<3x40x1x97x1xf32>
    %3 = arith.mulf %2, %cst fastmath<contract> : tensor<3x40x1x97x1xf32>
    %4 = rock.load %arg2 <(3, 1, 48, 97, 1) -> d0 * 4656 + d2 + d3 * 48> : memref<13968xf16> -> tensor<3x1x48x97x1xf16>
    %output, %max, %sum = rock.attention %3, %4 : tensor<3x40x1x97x1xf32>, tensor<3x1x48x97x1xf16> -> tensor<3x40x48x1x1xf32>, tensor<3x40x1x1x1xf32>
    %5 = math.log %sum : tensor<3x40x1x1x1xf32>
    %6 = arith.addf %max, %5 fastmath<contract> : tensor<3x40x1x1x1xf32>
    %7 = arith.truncf %output : tensor<3x40x48x1x1xf32> to tensor<3x40x48x1x1xf16>
    rock.store %7, %arg3 <(3, 40, 48, 1, 1) -> d0 * 1920 + d1 * 48 + d2> packed : tensor<3x40x48x1x1xf16>, memref<5760xf16>
    rock.store %6, %arg4 <(3, 40, 1, 1, 1) -> d0 * 40 + d1> packed : tensor<3x40x1x1x1xf32>, memref<120xf32>
    return
  }
}
