// RUN: pumice-opt %s --rock-narrow-redundant-loads | %compare

// The index does not use `d0`, so all 128 rows are the same. One row is loaded
// and widened, and then broadcast.

func.func @bias(%bias: memref<64xf16>) -> tensor<128x64xf32> {
  %rows = tile.load %bias <(128, 64) -> d1> : memref<64xf16> -> tensor<128x64xf16>
  %wide = arith.extf %rows : tensor<128x64xf16> to tensor<128x64xf32>
  return %wide : tensor<128x64xf32>
}

// After:
// func.func @bias(%bias: memref<64xf16>) -> tensor<128x64xf32> {
//   %row = tile.load %bias <(1, 64) -> d1> : memref<64xf16> -> tensor<1x64xf16>
//   %wide = arith.extf %row : tensor<1x64xf16> to tensor<1x64xf32>
//   %rows = tile.broadcast %wide : tensor<1x64xf32> -> tensor<128x64xf32>
//   return %rows : tensor<128x64xf32>
// }
