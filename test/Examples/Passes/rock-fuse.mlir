// RUN: pumice-opt %s --rock-fuse | %compare

// The reshape and the transposed slice become part of the load's index map.
// Only the 48 elements that are stored are still loaded and negated.

func.func @transposed_slice(%x: memref<64xf32>, %y: memref<48xf32>) {
  %flat = rock.load %x <(64) -> d0> : memref<64xf32> -> tensor<64xf32>
  %square = rock.reshape %flat : tensor<64xf32> -> tensor<8x8xf32>
  %negated = arith.negf %square : tensor<8x8xf32>
  %part = rock.view %negated <(6, 8) -> (d1, d0 + 2)> : tensor<8x8xf32> -> tensor<6x8xf32>
  rock.store %part, %y <(6, 8) -> d0 * 8 + d1> : tensor<6x8xf32>, memref<48xf32>
  return
}

// After:
// func.func @transposed_slice(%x: memref<64xf32>, %y: memref<48xf32>) {
//   %part = rock.load %x <(6, 8) -> d0 + d1 * 8 + 2> : memref<64xf32> -> tensor<6x8xf32>
//   %negated = arith.negf %part : tensor<6x8xf32>
//   rock.store %negated, %y <(6, 8) -> d0 * 8 + d1> : tensor<6x8xf32>, memref<48xf32>
//   return
// }
