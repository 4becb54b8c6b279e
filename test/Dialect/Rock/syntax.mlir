// RUN: pumice-opt %s | pumice-opt --mlir-print-local-scope | FileCheck %s
// RUN: pumice-opt %s --mlir-print-op-generic | pumice-opt --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @ops
// CHECK: rock.literal dense<[1, 2, 3, 5]> : tensor<4xi8> -> memref<4xi8>
// CHECK: rock.load %{{.*}} <(8) -> d0> : memref<4xi8> -> tensor<8xi4>
// CHECK: rock.load %arg0 <(8, 1, 4) -> d0 * 4 + d2 - 1 where d2 in [1, 3]>
// CHECK: rock.index <(8) -> d0 * 2> : tensor<8xi32>
// CHECK: rock.valid <(8) where d0 in [0, 4]> : tensor<8xi1>
// CHECK: rock.contract %{{.*}} : tensor<8x1x4xf32>, tensor<1x2x4xf32> -> tensor<8x2x1xf32>
// CHECK: rock.attention %{{.*}} -> tensor<8x2x1xf32>, tensor<8x1x1xf32>
// CHECK: rock.reduce max %{{.*}} : tensor<8x2x1xf32> -> tensor<8x1x1xf32>
// CHECK: rock.store %{{.*}}, %arg1 <(8, 1, 1) -> d0> packed
func.func @ops(%in: memref<32xf32>, %out: memref<8xf32>, %b: tensor<1x2x4xf32>) {
  %literal = rock.literal dense<[1, 2, 3, 5]> : tensor<4xi8> -> memref<4xi8>
  %nibbles = rock.load %literal <(8) -> d0> : memref<4xi8> -> tensor<8xi4>
  %a = rock.load %in <(8, 1, 4) -> d0 * 4 + d2 - 1 where d2 in [1, 3]> : memref<32xf32> -> tensor<8x1x4xf32>
  %index = rock.index <(8) -> d0 * 2> : tensor<8xi32>
  %valid = rock.valid <(8) where d0 in [0, 4]> : tensor<8xi1>
  %c = rock.contract %a, %b : tensor<8x1x4xf32>, tensor<1x2x4xf32> -> tensor<8x2x1xf32>
  %o, %max, %sum = rock.attention %a, %b : tensor<8x1x4xf32>, tensor<1x2x4xf32> -> tensor<8x2x1xf32>, tensor<8x1x1xf32>
  %r = rock.reduce max %c : tensor<8x2x1xf32> -> tensor<8x1x1xf32>
  rock.store %r, %out <(8, 1, 1) -> d0> packed : tensor<8x1x1xf32>, memref<8xf32>
  return
}

// Maps are read into their normal form.
// CHECK-LABEL: func @normal_form
// CHECK-NEXT: rock.index <(8, 4) -> d0>
// CHECK-NEXT: rock.index <(8, 4) -> d0 * 4 + d1>
// CHECK-NEXT: rock.valid <(16) where d0 in [0, 7]>
// CHECK-NEXT: rock.valid <(16)>
func.func @normal_form() {
  %0 = rock.index <(8, 4) -> (d0 * 4 + d1) floordiv 4> : tensor<8x4xi32>
  %1 = rock.index <(8, 4) -> ((d0 * 4 + d1) floordiv 3) * 3 + (d0 * 4 + d1) mod 3> : tensor<8x4xi32>
  %2 = rock.valid <(16) where d0 * 8 + 3 in [0, 63]> : tensor<16xi1>
  %3 = rock.valid <(16) where d0 in [-5, 99]> : tensor<16xi1>
  return
}
