// RUN: pumice-opt %s --migraphx-to-rock --split-input-file --mlir-print-local-scope | FileCheck %s

// Views and strides become the maps of flat buffers, results last.
// CHECK-LABEL: func @views
// CHECK-SAME: (%arg0: memref<24xf32>, %arg1: memref<40xf32>, %arg2: memref<52xf32>)
// CHECK-DAG: %[[A:.*]] = rock.load %arg0 <(6, 1, 4) -> d0 + d2 * 6>
// CHECK-DAG: %[[B:.*]] = rock.load %arg1 <(1, 7, 4) -> d1 + d2 * 10 + 2>
// CHECK: %[[C:.*]] = rock.contract %[[A]], %[[B]]
// A result with gaps is not packed.
// CHECK: rock.store %[[C]], %arg2 <(6, 7, 1) -> d0 * 9 + d1> :
func.func @views(%a: !migraphx.shaped<4x6xf32, 6x1>, %b: !migraphx.shaped<4x10xf32, 10x1>) -> !migraphx.shaped<6x7xf32, 9x1> {
  %0 = migraphx.transpose %a {permutation = [1, 0]} : <4x6xf32, 6x1> -> <6x4xf32, 1x6>
  %1 = migraphx.slice %b {axes = [1], starts = [2], ends = [9]} : <4x10xf32, 10x1> -> <4x7xf32, 10x1>
  %2 = migraphx.dot %0, %1 : <6x4xf32, 1x6>, <4x7xf32, 10x1> -> <6x7xf32, 9x1>
  return %2 : !migraphx.shaped<6x7xf32, 9x1>
}

// -----

// An f16 epilogue is computed in f32, and rounded once.
// CHECK-LABEL: func @epilogue
// CHECK: rock.contract {{.*}} -> tensor<8x8x1xf32>
// CHECK-NOT: truncf
// CHECK: arith.addf {{.*}}xf32>
// CHECK-NOT: truncf
// CHECK: arith.mulf {{.*}}xf32>
// CHECK-NEXT: arith.truncf
// CHECK-NEXT: rock.store {{.*}} packed
func.func @epilogue(%a: !migraphx.shaped<8x8xf16, 8x1>) -> !migraphx.shaped<8x8xf16, 8x1> {
  %0 = migraphx.dot %a, %a : <8x8xf16, 8x1>, <8x8xf16, 8x1> -> <8x8xf16, 8x1>
  %1 = migraphx.add %0, %a : <8x8xf16, 8x1>, <8x8xf16, 8x1> -> <8x8xf16, 8x1>
  %2 = migraphx.mul %1, %1 : <8x8xf16, 8x1>, <8x8xf16, 8x1> -> <8x8xf16, 8x1>
  return %2 : !migraphx.shaped<8x8xf16, 8x1>
}

// -----

// But floor would magnify the missing rounding.
// CHECK-LABEL: func @rounds_before_floor
// CHECK: rock.contract
// CHECK: arith.truncf
// CHECK: math.floor
func.func @rounds_before_floor(%a: !migraphx.shaped<8x8xf16, 8x1>) -> !migraphx.shaped<8x8xf16, 8x1> {
  %0 = migraphx.dot %a, %a : <8x8xf16, 8x1>, <8x8xf16, 8x1> -> <8x8xf16, 8x1>
  %1 = migraphx.floor %0 : <8x8xf16, 8x1> -> <8x8xf16, 8x1>
  return %1 : !migraphx.shaped<8x8xf16, 8x1>
}

// -----

// Padding is a validity. exp(0) is 1, so the padding must be zeroed again.
// CHECK-LABEL: func @padding_after_arithmetic
// CHECK: %[[VALID:.*]] = rock.valid <{{.*}} where [[INSIDE:.* in \[1, 10\]]]>
// CHECK: rock.load %arg0 <{{.*}} - 1 where [[INSIDE]]>
// CHECK: %[[EXP:.*]] = math.exp
// CHECK: arith.select %[[VALID]], %[[EXP]]
// CHECK: rock.contract
func.func @padding_after_arithmetic(%x: !migraphx.shaped<1x2x10xf32, 20x10x1>, %w: !migraphx.shaped<4x2x3xf32, 6x3x1>) -> !migraphx.shaped<1x4x10xf32, 40x10x1> {
  %0 = migraphx.exp %x : <1x2x10xf32, 20x10x1> -> <1x2x10xf32, 20x10x1>
  %1 = migraphx.convolution %0, %w {dilation = [1], group = 1 : i64, padding = [1, 1], padding_mode = 0 : i64, stride = [1]} : <1x2x10xf32, 20x10x1>, <4x2x3xf32, 6x3x1> -> <1x4x10xf32, 40x10x1>
  return %1 : !migraphx.shaped<1x4x10xf32, 40x10x1>
}

// -----

// CHECK-LABEL: func @no_padding
// CHECK-NOT: {{where|arith.select}}
// CHECK: rock.contract
func.func @no_padding(%x: !migraphx.shaped<1x2x10xf32, 20x10x1>, %w: !migraphx.shaped<4x2x3xf32, 6x3x1>) -> !migraphx.shaped<1x4x8xf32, 32x8x1> {
  %0 = migraphx.exp %x : <1x2x10xf32, 20x10x1> -> <1x2x10xf32, 20x10x1>
  %1 = migraphx.convolution %0, %w {dilation = [1], group = 1 : i64, padding = [0, 0], padding_mode = 0 : i64, stride = [1]} : <1x2x10xf32, 20x10x1>, <4x2x3xf32, 6x3x1> -> <1x4x8xf32, 32x8x1>
  return %1 : !migraphx.shaped<1x4x8xf32, 32x8x1>
}

// -----

// The reshape splits the columns into a kept and a reduced dimension.
// CHECK-LABEL: func @reduction
// CHECK: rock.reduce sum %{{.*}} : tensor<8x2x4x1xf32> -> tensor<8x2x1x1xf32>
func.func @reduction(%a: !migraphx.shaped<8x8xf32, 8x1>) -> !migraphx.shaped<16x1xf32, 1x1> {
  %0 = migraphx.dot %a, %a : <8x8xf32, 8x1>, <8x8xf32, 8x1> -> <8x8xf32, 8x1>
  %1 = migraphx.reshape %0 {dims = [16, 4]} : <8x8xf32, 8x1> -> <16x4xf32, 4x1>
  %2 = migraphx.reduce_sum %1 {axes = [1]} : <16x4xf32, 4x1> -> <16x1xf32, 1x1>
  return %2 : !migraphx.shaped<16x1xf32, 1x1>
}

// -----

// CHECK-LABEL: func @softmax
// CHECK: %[[SCORES:.*]] = rock.contract
// CHECK: rock.attention %[[SCORES]]
func.func @softmax(%a: !migraphx.shaped<8x8xf32, 8x1>) -> !migraphx.shaped<8x8xf32, 8x1> {
  %0 = migraphx.dot %a, %a : <8x8xf32, 8x1>, <8x8xf32, 8x1> -> <8x8xf32, 8x1>
  %1 = migraphx.softmax %0 {axis = 1 : i64} : <8x8xf32, 8x1> -> <8x8xf32, 8x1>
  %2 = migraphx.dot %1, %a : <8x8xf32, 8x1>, <8x8xf32, 8x1> -> <8x8xf32, 8x1>
  return %2 : !migraphx.shaped<8x8xf32, 8x1>
}

// -----

// CHECK-LABEL: func @no_softmax
// CHECK-COUNT-2: rock.contract
// CHECK-NOT: rock.attention
func.func @no_softmax(%a: !migraphx.shaped<8x8xf32, 8x1>) -> !migraphx.shaped<8x8xf32, 8x1> {
  %0 = migraphx.dot %a, %a : <8x8xf32, 8x1>, <8x8xf32, 8x1> -> <8x8xf32, 8x1>
  %1 = migraphx.exp %0 : <8x8xf32, 8x1> -> <8x8xf32, 8x1>
  %2 = migraphx.dot %1, %a : <8x8xf32, 8x1>, <8x8xf32, 8x1> -> <8x8xf32, 8x1>
  return %2 : !migraphx.shaped<8x8xf32, 8x1>
}

// -----

// An fp8 sum is rounded before it is used, even by a conversion to f32.
// CHECK-LABEL: func @narrow_sum
// CHECK: rock.contract
// CHECK: %[[ROUNDED:.*]] = arith.truncf {{.*}}xf8E4M3FN>
// CHECK-NEXT: %[[WIDE:.*]] = arith.extf %[[ROUNDED]]
// CHECK-NEXT: rock.store %[[WIDE]]
func.func @narrow_sum(%a: !migraphx.shaped<8x8xf8E4M3FN, 8x1>) -> !migraphx.shaped<8x8xf32, 8x1> {
  %0 = migraphx.dot %a, %a : <8x8xf8E4M3FN, 8x1>, <8x8xf8E4M3FN, 8x1> -> <8x8xf8E4M3FN, 8x1>
  %1 = migraphx.convert %0 : <8x8xf8E4M3FN, 8x1> to <8x8xf32, 8x1>
  return %1 : !migraphx.shaped<8x8xf32, 8x1>
}

// -----

// The tuning key names every spatial axis, in the order of the argument behind
// a transpose, which may count its axes from the end.
// CHECK-LABEL: func @four_spatial_axes
// KEY: -f GNC0123 -I N0123GC -O NGC0123 -n 1 -c 2 -H 3 -W 4x5x6
// RUN: sed -n '/^func.func @four_spatial_axes/,/^}/p' %s | pumice tune - --arch gfx942 --key \
// RUN:   | FileCheck %s --check-prefix=KEY
// CHECK-SAME: inputOrder = "N0123GC"
func.func @four_spatial_axes(%x: !migraphx.shaped<1x3x4x5x6x2xf32, 720x240x60x12x2x1>, %w: !migraphx.shaped<1x2x1x1x1x1xf32, 2x1x1x1x1x1>) -> !migraphx.shaped<1x1x3x4x5x6xf32, 360x360x120x30x6x1> {
  %0 = migraphx.transpose %x {permutation = [0, -1, 1, 2, 3, 4]} : <1x3x4x5x6x2xf32, 720x240x60x12x2x1> -> <1x2x3x4x5x6xf32, 720x360x120x30x6x1>
  %1 = migraphx.convolution %0, %w {dilation = [1, 1, 1, 1], group = 1, padding = [0, 0, 0, 0, 0, 0, 0, 0], stride = [1, 1, 1, 1]} : <1x2x3x4x5x6xf32, 720x360x120x30x6x1>, <1x2x1x1x1x1xf32, 2x1x1x1x1x1> -> <1x1x3x4x5x6xf32, 360x360x120x30x6x1>
  return %1 : !migraphx.shaped<1x1x3x4x5x6xf32, 360x360x120x30x6x1>
}
