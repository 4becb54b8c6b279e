module {
  func.func @mlir_dot_broadcast_add_reshape_reduce_sum_reshape(%arg0: memref<4000xf32>, %arg1: memref<12000xf32>, %arg2: memref<150xf32>, %arg3: memref<100xf32>) attributes {rock.arch = "gfx90a", rock.kernel = "mixr"} {
    %0 = rock.load %arg0 <(2, 50, 1, 40) -> d0 * 2000 + d1 * 40 + d3> : memref<4000xf32> -> tensor<2x50x1x40xf32>
    %1 = rock.load %arg1 <(2, 1, 150, 40) -> d0 * 6000 + d2 + d3 * 150> : memref<12000xf32> -> tensor<2x1x150x40xf32>
    %2 = rock.contract %0, %1 : tensor<2x50x1x40xf32>, tensor<2x1x150x40xf32> -> tensor<2x50x150x1xf32>
    %3 = rock.load %arg2 <(2, 50, 150, 1) -> d2> : memref<150xf32> -> tensor<2x50x150x1xf32>
    %4 = arith.addf %2, %3 fastmath<contract> : tensor<2x50x150x1xf32>
    %5 = rock.reduce  sum %4 : tensor<2x50x150x1xf32> -> tensor<2x50x1x1xf32>
    rock.store %5, %arg3 <(2, 50, 1, 1) -> d0 * 50 + d1> packed : tensor<2x50x1x1xf32>, memref<100xf32>
    return
  }
}
