// RUN: pumice-opt %s --tile-hoist-invariants | %compare

// The load from `%w` and its `exp` leave the loop. The load from `%x` uses
// `%i`, and stays.

func.func @scale_rows(%w: memref<64xf32>, %x: memref<512xf32>, %y: memref<512xf32>,
                      %from: i32, %to: i32, %step: i32) {
  scf.for %i = %from to %to step %step : i32 {
    %log_scale = tile.load %w <(64) -> d0> : memref<64xf32> -> tensor<64xf32>
    %scale = math.exp %log_scale : tensor<64xf32>
    %row = tile.load %x <(64)[8] -> d0 + s0 * 64>[%i] : memref<512xf32> -> tensor<64xf32>
    %scaled = arith.mulf %row, %scale : tensor<64xf32>
    tile.store %scaled, %y <(64)[8] -> d0 + s0 * 64>[%i] : tensor<64xf32>, memref<512xf32>
  }
  return
}

// After:
// func.func @scale_rows(%w: memref<64xf32>, %x: memref<512xf32>, %y: memref<512xf32>,
//                       %from: i32, %to: i32, %step: i32) {
//   %log_scale = tile.load %w <(64) -> d0> : memref<64xf32> -> tensor<64xf32>
//   %scale = math.exp %log_scale : tensor<64xf32>
//   scf.for %i = %from to %to step %step : i32 {
//     %row = tile.load %x <(64)[8] -> d0 + s0 * 64>[%i] : memref<512xf32> -> tensor<64xf32>
//     %scaled = arith.mulf %row, %scale : tensor<64xf32>
//     tile.store %scaled, %y <(64)[8] -> d0 + s0 * 64>[%i] : tensor<64xf32>, memref<512xf32>
//   }
//   return
// }
