// RUN: pumice-opt %s --rock-narrow-redundant-loads --mlir-print-local-scope | FileCheck %s

!buffer = memref<65536xf32>
!tile = tensor<128x64xf32>

//===----------------------------------------------------------------------===//
// Must narrow
//===----------------------------------------------------------------------===//

// CHECK-LABEL: func @row_bias
// CHECK-NEXT: %[[BIAS:.*]] = tile.load %arg0 <(128, 1) -> d0> :
// CHECK-NEXT: %[[TILE:.*]] = tile.broadcast %[[BIAS]] : tensor<128x1xf32> -> tensor<128x64xf32>
// CHECK-NEXT: return %[[TILE]]
func.func @row_bias(%in: !buffer) -> !tile {
  %0 = tile.load %in <(128, 64) -> d0> : !buffer -> !tile
  return %0 : !tile
}

// CHECK-LABEL: func @column_bias_in_i8
// CHECK-NEXT: tile.load %arg0 <(1, 64) -> d1> : memref<64xi8> -> tensor<1x64xi8>
func.func @column_bias_in_i8(%in: memref<64xi8>) -> tensor<128x64xi8> {
  %0 = tile.load %in <(128, 64) -> d1> : memref<64xi8> -> tensor<128x64xi8>
  return %0 : tensor<128x64xi8>
}

// CHECK-LABEL: func @one_address
// CHECK-NEXT: tile.load %arg0 <(1, 1)[8] -> s0>[%arg1]
func.func @one_address(%in: !buffer, %i: i32) -> !tile {
  %0 = tile.load %in <(128, 64)[8] -> s0>[%i] : !buffer -> !tile
  return %0 : !tile
}

// A 64x128 broadcast that is flattened, and read back transposed.
// CHECK-LABEL: func @through_a_transpose
// CHECK-NEXT: tile.load %arg0 <(128, 1) -> d0> :
func.func @through_a_transpose(%in: !buffer) -> !tile {
  %0 = tile.load %in <(128, 64) -> (d1 * 128 + d0) mod 128> : !buffer -> !tile
  return %0 : !tile
}

// What would be (k >> 6) & 3 in a tensor of addresses.
// CHECK-LABEL: func @shifted_and_masked_index
// CHECK-NEXT: tile.load %arg0 <(128, 1)[16] -> d0 * 4 + (s0 mod 4)>
func.func @shifted_and_masked_index(%in: !buffer, %k: i32) -> !tile {
  %0 = tile.load %in <(128, 64)[16] -> d0 * 4 + ((d1 + s0 * 64) floordiv 64) mod 4>[%k] : !buffer -> !tile
  return %0 : !tile
}

// A scale and a zero point for each 128 of the depth, in tiles of 32.
// CHECK-LABEL: func @in_the_k_loop
// CHECK:      scf.for %[[K:[^ ]*]] =
// CHECK-NEXT:   tile.load %arg0 <(64, 1)[32] -> d0 * 8 + (s0 floordiv 4)>[%[[K]]]
// CHECK-NEXT:   tile.load %arg1 <(64, 1)[32] -> d0 * 8 + (s0 floordiv 4)>[%[[K]]]
// CHECK-NEXT:   arith.uitofp %{{.*}} : tensor<64x1xi8> to tensor<64x1xf32>
// CHECK-NEXT:   arith.mulf %{{.*}} : tensor<64x1xf32>
// CHECK-NEXT:   tile.broadcast
func.func @in_the_k_loop(%scales: !buffer, %points: memref<512xi8>, %out: !buffer, %from: i32, %to: i32, %by: i32) {
  scf.for %k = %from to %to step %by : i32 {
    %scale = tile.load %scales <(64, 32)[32] -> d0 * 8 + (d1 + s0 * 32) floordiv 128>[%k] : !buffer -> tensor<64x32xf32>
    %point = tile.load %points <(64, 32)[32] -> d0 * 8 + (d1 + s0 * 32) floordiv 128>[%k] : memref<512xi8> -> tensor<64x32xi8>
    %0 = arith.uitofp %point : tensor<64x32xi8> to tensor<64x32xf32>
    %1 = arith.mulf %0, %scale : tensor<64x32xf32>
    tile.store %1, %out <(64, 32)[32] -> d0 * 1024 + d1 + s0 * 32>[%k] : tensor<64x32xf32>, !buffer
  }
  return
}

// Four groups lie in the tile, so four scales are left, not one.
// CHECK-LABEL: func @runs_shorter_than_the_tile
// CHECK-NEXT: tile.load %arg0 <(8, 4) -> d0 * 4 + d1> :
// CHECK-NEXT: tile.broadcast %{{.*}} : tensor<8x4xf32> -> tensor<8x512xf32>
func.func @runs_shorter_than_the_tile(%in: !buffer) -> tensor<8x512xf32> {
  %0 = tile.load %in <(8, 512) -> d0 * 4 + d1 floordiv 128> : !buffer -> tensor<8x512xf32>
  return %0 : tensor<8x512xf32>
}

// A group starts at element 16, which leaves runs of 16.
// CHECK-LABEL: func @half_aligned_groups
// CHECK-NEXT: tile.load {{.*}} -> tensor<128x4xf32>
func.func @half_aligned_groups(%in: !buffer) -> !tile {
  %0 = tile.load %in <(128, 64) -> d0 * 8 + (d1 + 112) floordiv 128> : !buffer -> !tile
  return %0 : !tile
}

//===----------------------------------------------------------------------===//
// Masks
//===----------------------------------------------------------------------===//

// CHECK-LABEL: func @row_mask
// CHECK-NEXT: tile.load %arg0 <(128, 1) -> d0 where d0 in [0, 99]>
// CHECK-NEXT: tile.broadcast
// CHECK-NEXT: return
func.func @row_mask(%in: !buffer) -> !tile {
  %0 = tile.load %in <(128, 64) -> d0 where d0 in [0, 99]> : !buffer -> !tile
  return %0 : !tile
}

// CHECK-LABEL: func @column_mask
// CHECK-NEXT: tile.load %arg0 <(128, 1) -> d0> :
// CHECK-NEXT: %[[TILE:.*]] = tile.broadcast
// CHECK-NEXT: %[[MASK:.*]] = tile.valid <(128, 64) where d1 in [0, 49]>
// CHECK-NEXT: %[[ZERO:.*]] = arith.constant dense<0.0
// CHECK-NEXT: arith.select %[[MASK]], %[[TILE]], %[[ZERO]]
func.func @column_mask(%in: !buffer) -> !tile {
  %0 = tile.load %in <(128, 64) -> d0 where d1 in [0, 49]> : !buffer -> !tile
  return %0 : !tile
}

// CHECK-LABEL: func @both_masks
// CHECK-NEXT: tile.load %arg0 <(128, 1) -> d0 where d0 in [0, 99]>
// CHECK:      tile.valid <(128, 64) where {{.*}}d1 in [0, 49]>
func.func @both_masks(%in: !buffer) -> !tile {
  %0 = tile.load %in <(128, 64) -> d0 where d0 in [0, 99], d1 in [0, 49]> : !buffer -> !tile
  return %0 : !tile
}

// From tile 2 on no column is valid, and the original reads nothing.
// CHECK-LABEL: func @mask_that_may_be_false_everywhere
// CHECK-NEXT: tile.load %arg0 <(128, 1)[4] -> d0 + s0 * 128 where s0 in [0, 1]>
func.func @mask_that_may_be_false_everywhere(%in: memref<256xf32>, %i: i32) -> !tile {
  %0 = tile.load %in <(128, 64)[4] -> d0 + s0 * 128 where d1 + s0 * 64 in [0, 99]>[%i] : memref<256xf32> -> !tile
  return %0 : !tile
}

// A condition that is itself loaded narrows too.
// CHECK-LABEL: func @loaded_mask
// CHECK-COUNT-2: tile.load {{.*}} -> tensor<128x1xf32>
// CHECK: arith.select {{.*}} : tensor<128x1xi1>, tensor<128x1xf32>
// CHECK-NEXT: tile.broadcast
func.func @loaded_mask(%in: !buffer) -> !tile {
  %flags = tile.load %in <(128, 64) -> d0 + 128> : !buffer -> !tile
  %bias = tile.load %in <(128, 64) -> d0> : !buffer -> !tile
  %zero = arith.constant dense<0.0> : !tile
  %mask = arith.cmpf ogt, %flags, %zero : !tile
  %0 = arith.select %mask, %bias, %zero : tensor<128x64xi1>, !tile
  return %0 : !tile
}

//===----------------------------------------------------------------------===//
// Must not narrow
//===----------------------------------------------------------------------===//

// CHECK-LABEL: func @plain_tile
// CHECK-NEXT: tile.load {{.*}} -> tensor<128x64xf32>
// CHECK-NEXT: return
func.func @plain_tile(%in: !buffer) -> !tile {
  %0 = tile.load %in <(128, 64) -> d0 * 64 + d1> : !buffer -> !tile
  return %0 : !tile
}

// CHECK-LABEL: func @unaligned_groups
// CHECK-NEXT: tile.load {{.*}} -> tensor<128x64xf32>
// CHECK-NEXT: return
func.func @unaligned_groups(%in: !buffer, %start: i32) -> !tile {
  %0 = tile.load %in <(128, 64)[512] -> d0 * 8 + (d1 + s0) floordiv 128>[%start] : !buffer -> !tile
  return %0 : !tile
}

// CHECK-LABEL: func @diagonal_mask
// CHECK-NEXT: tile.load {{.*}} -> tensor<128x64xf32>
// CHECK-NEXT: tile.load {{.*}} -> tensor<128x64xf32>
// CHECK-NEXT: return
func.func @diagonal_mask(%in: !buffer) -> (!tile, !tile) {
  %0 = tile.load %in <(128, 64) -> d0 where d0 + d1 in [0, 99]> : !buffer -> !tile
  %1 = tile.load %in <(128, 64) -> d0 where d0 + d1 in [0, 99], d0 in [0, 79]> : !buffer -> !tile
  return %0, %1 : !tile, !tile
}

// Whether any column is valid depends on the remainder of s0, so no bound could
// guard the narrow load.
// CHECK-LABEL: func @mask_with_gaps
// CHECK-NEXT: tile.load {{.*}} -> tensor<128x64xf32>
// CHECK-NEXT: return
func.func @mask_with_gaps(%in: !buffer, %i: i32) -> !tile {
  %0 = tile.load %in <(128, 64)[9] -> d0 where d1 * 4 + s0 in [20, 21]>[%i] : !buffer -> !tile
  return %0 : !tile
}

// A value that varies for the masked elements stays behind the broadcast.
// CHECK-LABEL: func @varying_other
// CHECK: arith.select %{{.*}}, %{{.*}}, %arg1 : tensor<128x64xi1>, tensor<128x64xf32>
func.func @varying_other(%in: !buffer, %other: !tile) -> !tile {
  %0 = tile.load %in <(128, 64) -> d0 where d0 in [0, 99]> : !buffer -> !tile
  %mask = tile.valid <(128, 64) where d0 in [0, 99]> : tensor<128x64xi1>
  %1 = arith.select %mask, %0, %other : tensor<128x64xi1>, !tile
  return %1 : !tile
}

// CHECK-LABEL: func @hinted_op
// CHECK: arith.mulf {{.*}} {tile.mostly_one} : tensor<128x64xf32>
func.func @hinted_op(%factor: tensor<128x1xf32>) -> !tile {
  %zero = arith.constant dense<0.0> : !tile
  %0 = tile.broadcast %factor : tensor<128x1xf32> -> !tile
  %1 = arith.mulf %zero, %0 {tile.mostly_one} : !tile
  return %1 : !tile
}

// CHECK-LABEL: func @row_plus_column
// CHECK: arith.addf {{.*}} : tensor<128x64xf32>
func.func @row_plus_column(%in: !buffer) -> !tile {
  %0 = tile.load %in <(128, 64) -> d0> : !buffer -> !tile
  %1 = tile.load %in <(128, 64) -> d1> : !buffer -> !tile
  %2 = arith.addf %0, %1 : !tile
  return %2 : !tile
}
