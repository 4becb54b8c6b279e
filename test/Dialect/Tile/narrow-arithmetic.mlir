// RUN: pumice-opt %s --tile-narrow-arithmetic | FileCheck %s

!f16 = tensor<64xf16>
!f32 = tensor<64xf32>

// CHECK-LABEL: func @dequantize
// CHECK-NOT: f32
// CHECK:     arith.uitofp %arg0 : tensor<64xi8> to tensor<64xf16>
// CHECK-NOT: f32
// CHECK:     %[[PRODUCT:.*]] = arith.mulf %{{.*}}, %arg1 : tensor<64xf16>
// CHECK-NEXT: return %[[PRODUCT]]
func.func @dequantize(%q: tensor<64xi8>, %scale: !f16) -> !f16 {
  %zero = arith.constant dense<8.0> : !f32
  %0 = arith.uitofp %q : tensor<64xi8> to !f32
  %1 = arith.subf %0, %zero : !f32
  %2 = arith.extf %scale : !f16 to !f32
  %3 = arith.mulf %1, %2 : !f32
  %4 = arith.truncf %3 : !f32 to !f16
  return %4 : !f16
}

// f16 does not hold every 16-bit integer.
// CHECK-LABEL: func @wide_integers
// CHECK: arith.mulf {{.*}} : tensor<64xf32>
func.func @wide_integers(%q: tensor<64xi16>, %scale: tensor<64xf16>) -> tensor<64xf16> {
  %zero = arith.constant dense<8.0> : !f32
  %0 = arith.uitofp %q : tensor<64xi16> to !f32
  %1 = arith.subf %0, %zero : !f32
  %2 = arith.extf %scale : tensor<64xf16> to !f32
  %3 = arith.mulf %1, %2 : !f32
  %4 = arith.truncf %3 : !f32 to tensor<64xf16>
  return %4 : tensor<64xf16>
}

// The difference would be rounded.
// CHECK-LABEL: func @fraction
// CHECK: arith.mulf {{.*}} : tensor<64xf32>
func.func @fraction(%q: tensor<64xi8>, %scale: tensor<64xf16>) -> tensor<64xf16> {
  %zero = arith.constant dense<0.1> : !f32
  %0 = arith.uitofp %q : tensor<64xi8> to !f32
  %1 = arith.subf %0, %zero : !f32
  %2 = arith.extf %scale : tensor<64xf16> to !f32
  %3 = arith.mulf %1, %2 : !f32
  %4 = arith.truncf %3 : !f32 to tensor<64xf16>
  return %4 : tensor<64xf16>
}

// The scale may be beyond the range of f16.
// CHECK-LABEL: func @other_scale
// CHECK: arith.mulf {{.*}} : tensor<64xf32>
func.func @other_scale(%q: tensor<64xi8>, %scale: tensor<64xbf16>) -> tensor<64xf16> {
  %zero = arith.constant dense<8.0> : !f32
  %0 = arith.uitofp %q : tensor<64xi8> to !f32
  %1 = arith.subf %0, %zero : !f32
  %2 = arith.extf %scale : tensor<64xbf16> to !f32
  %3 = arith.mulf %1, %2 : !f32
  %4 = arith.truncf %3 : !f32 to tensor<64xf16>
  return %4 : tensor<64xf16>
}

// The product would be rounded twice.
// CHECK-LABEL: func @other_result
// CHECK: arith.mulf {{.*}} : tensor<64xf32>
func.func @other_result(%q: tensor<64xi8>, %scale: tensor<64xf16>) -> tensor<64xbf16> {
  %zero = arith.constant dense<8.0> : !f32
  %0 = arith.uitofp %q : tensor<64xi8> to !f32
  %1 = arith.subf %0, %zero : !f32
  %2 = arith.extf %scale : tensor<64xf16> to !f32
  %3 = arith.mulf %1, %2 : !f32
  %4 = arith.truncf %3 : !f32 to tensor<64xbf16>
  return %4 : tensor<64xbf16>
}
