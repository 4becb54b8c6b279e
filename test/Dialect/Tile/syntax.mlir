// RUN: pumice-opt %s | pumice-opt --mlir-print-local-scope | FileCheck %s
// RUN: pumice-opt %s --mlir-print-op-generic | pumice-opt --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @global
// CHECK: %[[ID:.*]] = tile.workgroup_id
// CHECK: tile.index <()[4] -> s0 * 8>[%[[ID]]] : i32
// CHECK: tile.valid <(8)[4] where d0 + s0 * 8 in [0, 29]>[%[[ID]]] : tensor<8xi1>
// CHECK: tile.buffer_rsrc %arg0 <()[4] -> s0 * 32>[%[[ID]]] bytes 32 flags 0x00027000 : memref<32xf32> -> !tile.rsrc<f32>
// CHECK: tile.load %{{.*}} <(8) -> d0> : !tile.rsrc<f32> -> tensor<8xf32>
// CHECK: tile.store %{{.*}}, %arg0 <(8) -> d0> accumulate : tensor<8xf32>, memref<32xf32>
func.func @global(%buffer: memref<32xf32>) {
  %id = tile.workgroup_id
  %index = tile.index <()[4] -> s0 * 8>[%id] : i32
  %valid = tile.valid <(8)[4] where d0 + s0 * 8 in [0, 29]>[%id] : tensor<8xi1>
  %rsrc = tile.buffer_rsrc %buffer <()[4] -> s0 * 32>[%id] bytes 32 flags 0x27000 : memref<32xf32> -> !tile.rsrc<f32>
  %tile = tile.load %rsrc <(8) -> d0> : !tile.rsrc<f32> -> tensor<8xf32>
  tile.store %tile, %buffer <(8) -> d0> accumulate : tensor<8xf32>, memref<32xf32>
  return
}

// CHECK-LABEL: func @compute
// CHECK: tile.dot %arg0, %arg0, %arg1 by "name"
// CHECK: tile.broadcast %{{.*}} : tensor<1xf32> -> tensor<6xf32>
// CHECK: tile.reduce maxnum %{{.*}} : tensor<6xf32> -> tensor<1xf32>
func.func @compute(%a: tensor<32xf16>, %c: tensor<1xf32>) {
  %0 = tile.dot %a, %a, %c by "name" : tensor<32xf16>, tensor<32xf16> -> tensor<1xf32>
  %1 = tile.broadcast %0 : tensor<1xf32> -> tensor<6xf32>
  %2 = tile.reduce maxnum %1 : tensor<6xf32> -> tensor<1xf32>
  return
}

!rows = tensor<6x2xf32, #tile.layout<(6, 2), register = [[0, 1]], lane = [[1, 0]], wave = [[0, 0]]>>
!columns = tensor<6x2xf32, #tile.layout<(6, 2), register = [[1, 0]], lane = [[0, 1]], wave = [[0, 0]]>>
!sums = tensor<6x1xf32, #tile.layout<(6, 1), register = [[1, 0]], lane = [[0, 0]], wave = [[0, 0]]>>

// CHECK-LABEL: func @layouts
// CHECK: tile.convert_layout {{.*}} -> tensor<6x2xf32, #tile.layout<(6, 2), register = {{\[}}[1, 0]], lane = {{\[}}[0, 1]], wave = {{\[}}[0, 0]]>>
// CHECK: tile.partial_reduce sum {{.*}} -> tensor<6x1xf32,
func.func @layouts(%a: !rows) {
  %0 = tile.convert_layout %a : !rows -> !columns
  %1 = tile.partial_reduce sum %0 : !columns -> !sums
  return
}

// CHECK-LABEL: func @lds
// CHECK: tile.lds_alloc swizzle [1, 2, 5] at 16 : !tile.lds<2 x 8 x f16>
// CHECK: tile.lds_store %arg0, %0 <(8) -> d0> trip %arg1 stage 1 : tensor<8xf16>
// CHECK: tile.barrier
// CHECK: tile.lds_load %0 <(4)[2] -> d0 + s0>[%arg1] : !tile.lds<2 x 8 x f16> -> tensor<4xf16>
func.func @lds(%a: tensor<8xf16>, %i: i32) {
  %lds = tile.lds_alloc swizzle [1, 2, 5] at 16 : !tile.lds<2 x 8 x f16>
  tile.lds_store %a, %lds <(8) -> d0> trip %i stage 1 : tensor<8xf16>, !tile.lds<2 x 8 x f16>
  tile.barrier
  %0 = tile.lds_load %lds <(4)[2] -> d0 + s0>[%i] : !tile.lds<2 x 8 x f16> -> tensor<4xf16>
  return
}

// CHECK-LABEL: func @workspace
// CHECK: %[[COUNTERS:.*]] = tile.workspace : memref<16xi32>
// CHECK: tile.workspace : memref<4456448xf32>
// CHECK: %[[TICKET:.*]] = tile.lds_alloc
// CHECK: tile.arrive %[[COUNTERS]][%arg0] of %arg1 through %[[TICKET]] : memref<16xi32>, !tile.lds<1 x 1 x i32>
func.func @workspace(%group: i32, %count: i32) -> i1 {
  %counters = tile.workspace : memref<16xi32>
  %largest = tile.workspace : memref<4456448xf32>
  %ticket = tile.lds_alloc : !tile.lds<1 x 1 x i32>
  %last = tile.arrive %counters[%group] of %count through %ticket : memref<16xi32>, !tile.lds<1 x 1 x i32>
  return %last : i1
}
