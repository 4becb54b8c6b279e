module {
  func.func @ops(%arg0: memref<32xf32>, %arg1: memref<8xf32>, %arg2: tensor<1x2x4xf32>) {
    %0 = rock.literal dense<[1, 2, 3, 5]> : tensor<4xi8> -> memref<4xi8>
    %1 = rock.load %0 <(8) -> d0> : memref<4xi8> -> tensor<8xi4>
    %2 = rock.load %arg0 <(8, 1, 4) -> d0 * 4 + d2 - 1 where d2 in [1, 3]> : memref<32xf32> -> tensor<8x1x4xf32>
    %3 = rock.index <(8) -> d0 * 2> : tensor<8xi32>
    %4 = rock.valid <(8) where d0 in [0, 4]> : tensor<8xi1>
    %5 = rock.contract %2, %arg2 : tensor<8x1x4xf32>, tensor<1x2x4xf32> -> tensor<8x2x1xf32>
    %output, %max, %sum = rock.attention %2, %arg2 : tensor<8x1x4xf32>, tensor<1x2x4xf32> -> tensor<8x2x1xf32>, tensor<8x1x1xf32>
    %6 = rock.reduce  max %5 : tensor<8x2x1xf32> -> tensor<8x1x1xf32>
    rock.store %6, %arg1 <(8, 1, 1) -> d0> packed : tensor<8x1x1xf32>, memref<8xf32>
    return
  }
  func.func @normal_form() {
    %0 = rock.index <(8, 4) -> d0> : tensor<8x4xi32>
    %1 = rock.index <(8, 4) -> d0 * 4 + d1> : tensor<8x4xi32>
    %2 = rock.valid <(16) where d0 in [0, 7]> : tensor<16xi1>
    %3 = rock.valid <(16)> : tensor<16xi1>
    return
  }
}
