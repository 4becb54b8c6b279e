// RUN: pumice-opt %s --rock-mask-pages | FileCheck %s

!ints = tensor<2x8x1xi32>
!scores = tensor<2x8x1xf32>

// The table of flags comes after the gather, and so has to move.
// CHECK-LABEL: func @kept_if_true
// CHECK-NEXT: rock.literal
// CHECK-NEXT: %[[PAGES:.*]] = rock.load
// CHECK:      %[[NOWHERE:.*]] = arith.constant dense<-1>
// CHECK-NEXT: %[[LIVE:.*]] = arith.select %{{.*}}, %[[PAGES]], %[[NOWHERE]]
// CHECK-NEXT: rock.gather %[[LIVE]]
func.func @kept_if_true(%table: memref<8xi64>, %q: memref<8xf32>, %y: memref<16xf32>, %z: memref<16xf32>) {
  %pages = rock.load %table <(1, 8, 1) -> d1> : memref<8xi64> -> tensor<1x8x1xi64>
  %keys = rock.gather %pages <(1, 8, 4) -> d2> : tensor<1x8x1xi64> -> tensor<1x8x4xf32>
  %queries = rock.load %q <(2, 1, 4) -> d0 * 4 + d2> : memref<8xf32> -> tensor<2x1x4xf32>
  %scores = rock.contract %queries, %keys : tensor<2x1x4xf32>, tensor<1x8x4xf32> -> !scores
  %flags = rock.literal dense<[5, 0, 7, 1, 9, 9, 0, 4]> : tensor<8xi32> -> memref<8xi32>
  %place = rock.load %flags <(2, 8, 1) -> d1> : memref<8xi32> -> !ints
  %last = arith.constant dense<3> : !ints
  %flag = arith.cmpi slt, %last, %place : !ints
  %none = arith.constant dense<0xFF800000> : !scores
  %masked = arith.select %flag, %scores, %none : tensor<2x8x1xi1>, !scores
  rock.store %masked, %y <(2, 8, 1) -> d0 * 8 + d1> : !scores, memref<16xf32>
  return
}

// One query needs a key that the other drops.
// CHECK-LABEL: func @mask_for_each_query
// CHECK-NEXT: rock.load
// CHECK-NEXT: rock.gather
func.func @mask_for_each_query(%table: memref<8xi64>, %q: memref<8xf32>, %y: memref<16xf32>, %z: memref<16xf32>) {
  %pages = rock.load %table <(1, 8, 1) -> d1> : memref<8xi64> -> tensor<1x8x1xi64>
  %keys = rock.gather %pages <(1, 8, 4) -> d2> : tensor<1x8x1xi64> -> tensor<1x8x4xf32>
  %queries = rock.load %q <(2, 1, 4) -> d0 * 4 + d2> : memref<8xf32> -> tensor<2x1x4xf32>
  %scores = rock.contract %queries, %keys : tensor<2x1x4xf32>, tensor<1x8x4xf32> -> !scores
  %place = rock.index <(2, 8, 1) -> d1 - d0> : !ints
  %last = arith.constant dense<3> : !ints
  %flag = arith.cmpi slt, %last, %place : !ints
  %none = arith.constant dense<0xFF800000> : !scores
  %masked = arith.select %flag, %none, %scores : tensor<2x8x1xi1>, !scores
  rock.store %masked, %y <(2, 8, 1) -> d0 * 8 + d1> : !scores, memref<16xf32>
  return
}

// The second result needs every key.
// CHECK-LABEL: func @scores_used_twice
// CHECK-NEXT: rock.load
// CHECK-NEXT: rock.gather
func.func @scores_used_twice(%table: memref<8xi64>, %q: memref<8xf32>, %y: memref<16xf32>, %z: memref<16xf32>) {
  %pages = rock.load %table <(1, 8, 1) -> d1> : memref<8xi64> -> tensor<1x8x1xi64>
  %keys = rock.gather %pages <(1, 8, 4) -> d2> : tensor<1x8x1xi64> -> tensor<1x8x4xf32>
  %queries = rock.load %q <(2, 1, 4) -> d0 * 4 + d2> : memref<8xf32> -> tensor<2x1x4xf32>
  %scores = rock.contract %queries, %keys : tensor<2x1x4xf32>, tensor<1x8x4xf32> -> !scores
  %place = rock.index <(2, 8, 1) -> d1> : !ints
  %last = arith.constant dense<3> : !ints
  %flag = arith.cmpi slt, %last, %place : !ints
  %none = arith.constant dense<0xFF800000> : !scores
  %masked = arith.select %flag, %none, %scores : tensor<2x8x1xi1>, !scores
  rock.store %masked, %y <(2, 8, 1) -> d0 * 8 + d1> : !scores, memref<16xf32>
  rock.store %scores, %z <(2, 8, 1) -> d0 * 8 + d1> : !scores, memref<16xf32>
  return
}

// An attention skips dead pages by itself.
// CHECK-LABEL: func @attention
// CHECK-NEXT: rock.load
// CHECK-NEXT: rock.gather
func.func @attention(%table: memref<8xi64>, %q: memref<8xf32>, %y: memref<16xf32>, %z: memref<16xf32>) {
  %pages = rock.load %table <(1, 8, 1) -> d1> : memref<8xi64> -> tensor<1x8x1xi64>
  %keys = rock.gather %pages <(1, 8, 4) -> d2> : tensor<1x8x1xi64> -> tensor<1x8x4xf32>
  %queries = rock.load %q <(2, 1, 4) -> d0 * 4 + d2> : memref<8xf32> -> tensor<2x1x4xf32>
  %scores = rock.contract %queries, %keys : tensor<2x1x4xf32>, tensor<1x8x4xf32> -> !scores
  %place = rock.index <(2, 8, 1) -> d1> : !ints
  %last = arith.constant dense<3> : !ints
  %flag = arith.cmpi slt, %last, %place : !ints
  %none = arith.constant dense<0xFF800000> : !scores
  %masked = arith.select %flag, %none, %scores : tensor<2x8x1xi1>, !scores
  %values = rock.load %z <(1, 8, 1) -> d1> : memref<16xf32> -> tensor<1x8x1xf32>
  %output, %max, %sum = rock.attention %masked, %values : !scores, tensor<1x8x1xf32> -> tensor<2x1x1xf32>, tensor<2x1x1xf32>
  rock.store %output, %y <(2, 1, 1) -> d0> : tensor<2x1x1xf32>, memref<16xf32>
  return
}
