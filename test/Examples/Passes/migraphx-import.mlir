// RUN: pumice-opt %s --migraphx-import | %compare

// The result becomes a buffer, the transpose becomes a `rock.view`, and the
// ReLU is computed in f32.

!matrix = !migraphx.shaped<4x8xf16, 8x1>
func.func @transposed_relu(%x: !migraphx.shaped<8x4xf16, 4x1>) -> !matrix {
  %transposed = migraphx.transpose %x {permutation = [1, 0]} : <8x4xf16, 4x1> -> <4x8xf16, 1x4>
  %relu = migraphx.relu %transposed : <4x8xf16, 1x4> -> !matrix
  return %relu : !matrix
}

// After:
// func.func @transposed_relu(%x: memref<32xf16>, %y: memref<32xf16>) attributes {rock.kernel} {
//   %loaded = rock.load %x <(8, 4) -> d0 * 4 + d1> : memref<32xf16> -> tensor<8x4xf16>
//   %transposed = rock.view %loaded <(4, 8) -> (d1, d0)> : tensor<8x4xf16> -> tensor<4x8xf16>
//   %wide = arith.extf %transposed : tensor<4x8xf16> to tensor<4x8xf32>
//   %zero = arith.constant dense<0.000000e+00> : tensor<4x8xf32>
//   %relu = arith.maxnumf %wide, %zero : tensor<4x8xf32>
//   %rounded = arith.truncf %relu : tensor<4x8xf32> to tensor<4x8xf16>
//   rock.store %rounded, %y <(4, 8) -> d0 * 8 + d1> packed : tensor<4x8xf16>, memref<32xf16>
//   return
// }
