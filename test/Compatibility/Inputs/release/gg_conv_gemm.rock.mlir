module {
  func.func @mlir_convolution_transpose_reshape_dot(%arg0: memref<2592xf16>, %arg1: memref<4608xf16>, %arg2: memref<1280xf16>, %arg3: memref<6480xf16>) attributes {rock.arch = "gfx942", rock.convolution = "-F 1 -f GN01C -I N01GC -O N01GC -n 2 -c 16 -H 9 -W 9 -k 32 -y 3 -x 3 -p 1 -q 1 -u 1 -v 1 -l 1 -j 1 -g 1", rock.kernel = "mixr"} {
    %0 = rock.load %arg0 <(162, 1, 1, 16, 3, 3) -> d0 * 16 + d3 + d4 * 144 + d5 * 16 - 160 where d4 + ((d0 floordiv 9) mod 9) in [1, 9], d5 + (d0 mod 9) in [1, 9]> : memref<2592xf16> -> tensor<162x1x1x16x3x3xf16>
    %1 = rock.valid <(162, 1, 1, 16, 3, 3) where d4 + ((d0 floordiv 9) mod 9) in [1, 9], d5 + (d0 mod 9) in [1, 9]> : tensor<162x1x1x16x3x3xi1>
    %cst = arith.constant dense<0.000000e+00> : tensor<162x1x1x16x3x3xf16>
    %2 = arith.select %1, %0, %cst : tensor<162x1x1x16x3x3xi1>, tensor<162x1x1x16x3x3xf16>
    %3 = rock.load %arg1 <(1, 1, 32, 16, 3, 3) -> d2 * 144 + d3 + d4 * 48 + d5 * 16> : memref<4608xf16> -> tensor<1x1x32x16x3x3xf16>
    %4 = rock.contract %2, %3 : tensor<162x1x1x16x3x3xf16>, tensor<1x1x32x16x3x3xf16> -> tensor<162x1x32x1x1x1xf32>
    %5 = arith.truncf %4 : tensor<162x1x32x1x1x1xf32> to tensor<162x1x32x1x1x1xf16>
    %6 = rock.load %arg2 <(1, 40, 32, 1, 1, 1) -> d1 + d2 * 40> : memref<1280xf16> -> tensor<1x40x32x1x1x1xf16>
    %7 = rock.contract %5, %6 : tensor<162x1x32x1x1x1xf16>, tensor<1x40x32x1x1x1xf16> -> tensor<162x40x1x1x1x1xf32>
    %8 = arith.truncf %7 : tensor<162x40x1x1x1x1xf32> to tensor<162x40x1x1x1x1xf16>
    rock.store %8, %arg3 <(162, 40, 1, 1, 1, 1) -> d0 * 40 + d1> packed : tensor<162x40x1x1x1x1xf16>, memref<6480xf16>
    return
  }
}
