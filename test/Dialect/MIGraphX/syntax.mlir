// RUN: pumice-opt %s | pumice-opt | FileCheck %s

!f = !migraphx.shaped<2xf32, 1>
!i = !migraphx.shaped<2xsi8, 1>

// CHECK-LABEL: @types
// CHECK-SAME: !migraphx.shaped<f32>
// CHECK-SAME: !migraphx.shaped<4x8xbf16, 0x1>
// CHECK-SAME: !migraphx.shaped<?x3xui4, ?x0>
// CHECK-SAME: !migraphx.shaped<72057594037927936xi8, 1>
func.func private @types(!migraphx.shaped<f32>, !migraphx.shaped<4x8xbf16, 0x1>,
                         !migraphx.shaped<?x3xui4, ?x0>,
                         !migraphx.shaped<72057594037927936xi8, 1>)

// Both spellings parse anywhere. Only an optional operand prints the full one.
// CHECK-LABEL: @spellings
// CHECK: migraphx.quantizelinear %arg0, %arg0, %arg1 : <2xf32, 1>, <2xf32, 1>, !migraphx.shaped<2xsi8, 1> -> <2xsi8, 1>
// CHECK: migraphx.dequantizelinear %arg1, %arg0 : <2xsi8, 1>, <2xf32, 1> -> <2xf32, 1>
func.func @spellings(%x: !f, %z: !i) {
  %0 = migraphx.quantizelinear %x, %x, %z : !f, !migraphx.shaped<2xf32, 1>, <2xsi8, 1> -> !i
  %1 = migraphx.dequantizelinear %z, %x : !i, !f -> !f
  return
}

// CHECK-LABEL: @attributes
// CHECK: migraphx.leaky_relu %arg0 {a = "kept", alpha = 5.000000e-01 : f64, z = [1]}
// CHECK: migraphx.elu %arg0 {alpha = 1.000000e+00 : f32}
func.func @attributes(%x: !f) {
  %0 = migraphx.leaky_relu %x {z = [1], alpha = 0.5, a = "kept"} : !f -> !f
  %1 = migraphx.elu %x {alpha = 1.0 : f32} : !f -> !f
  return
}

// MIGraphX creates ops by name, with every attribute in one list.
// CHECK-LABEL: @generic
// CHECK: migraphx.quant_dot %arg0, %arg0 {perf_config = "gemm:"} : <1x1xsi8, 1x1>, <1x1xsi8, 1x1> -> <1x1xsi32, 1x1>
// CHECK: "migraphx.scatter"(%arg0) {axis = 0 : i64}
!m = !migraphx.shaped<1x1xsi8, 1x1>
func.func @generic(%a: !m) {
  %0 = "migraphx.quant_dot"(%a, %a) {operandSegmentSizes = array<i32: 1, 1, 0, 0>, perf_config = "gemm:"}
      : (!m, !m) -> !migraphx.shaped<1x1xsi32, 1x1>
  %1 = "migraphx.scatter"(%a) {axis = 0} : (!m) -> !m
  return
}

// CHECK-LABEL: @dynamic
// CHECK: migraphx.dot {{.*}} -> <?x?xf32, ?x1>
// CHECK: migraphx.reshape
!d = !migraphx.shaped<?x?xf32, ?x1>
func.func @dynamic(%a: !d) {
  %0 = migraphx.dot %a, %a : !d, !d -> !d
  %1 = migraphx.reshape %0 {dims = [-1]} : !d -> <?xf32, 1>
  return
}

// CHECK-LABEL: @written_by_hand
// CHECK: migraphx.literal(dense<1> : tensor<1xi8>) : <4x4xsi8, 0x0>
// CHECK: migraphx.reshape {{.*}} {dims = [0, -1, 2]}
// CHECK: migraphx.slice {{.*}} -> <4x3xsi8, 0x0>
// CHECK: migraphx.mlir.as.logical.shape %arg0 : <2xf32, 1> to tensor<2xf32>
// CHECK: migraphx.mlir.as.underlying.shape {{.*}} : tensor<2xf32> to <2xf32, 1>
func.func @written_by_hand(%x: !f) {
  %0 = migraphx.literal(dense<1> : tensor<1xi8>) : <4x4xsi8, 0x0>
  %1 = migraphx.reshape %0 {dims = [0, -1, 2]} : <4x4xsi8, 0x0> -> <4x2x2xsi8, 4x2x1>
  %2 = migraphx.slice %0 {axes = [-1], ends = [99], starts = [-3]} : <4x4xsi8, 0x0> -> <4x3xsi8, 0x0>
  %3 = migraphx.mlir.as.logical.shape %x : !f to tensor<2xf32>
  %4 = migraphx.mlir.as.underlying.shape %3 : tensor<2xf32> to !f
  return
}

// CHECK-LABEL: @indexing
// CHECK: migraphx.concat %arg0, %arg0, %arg0 {axis = -1 : i64} : <2xf32, 1>, <2xf32, 1>, <2xf32, 1> -> <6xf32, 1>
// CHECK: migraphx.concat %arg0 {axis = 0 : i64} : <2xf32, 1> -> <2xf32, 1>
// CHECK: migraphx.gather %arg1, %arg2 {axis = 0 : i64} : <5x3xf16, 3x1>, <4x2xsi32, 2x1> -> <4x2x3xf16, 6x3x1>
// CHECK: migraphx.gather %arg1, %arg3 {axis = -1 : i64} : <5x3xf16, 3x1>, <1xui64, 1> -> <5x1xf16, 1x1>
// CHECK: migraphx.gather %arg1, %arg3 {axis = 1 : i64} : <5x3xf16, 3x1>, <1xui64, 1> -> <5xf16, 1>
// CHECK: migraphx.deref %arg3 : <1xui64, 1> to <1xbf16, 1>
!data = !migraphx.shaped<5x3xf16, 3x1>
!one = !migraphx.shaped<1xui64, 1>
func.func @indexing(%x: !f, %data: !data, %picks: !migraphx.shaped<4x2xsi32, 2x1>, %one: !one) {
  %0 = migraphx.concat %x, %x, %x {axis = -1} : !f, !f, !f -> <6xf32, 1>
  %1 = migraphx.concat %x {axis = 0} : !f -> !f
  %2 = migraphx.gather %data, %picks {axis = 0} : !data, <4x2xsi32, 2x1> -> <4x2x3xf16, 6x3x1>
  %3 = migraphx.gather %data, %one {axis = -1} : !data, !one -> <5x1xf16, 1x1>
  %4 = migraphx.gather %data, %one {axis = 1} : !data, !one -> <5xf16, 1>
  %5 = migraphx.deref %one : !one to <1xbf16, 1>
  return
}
