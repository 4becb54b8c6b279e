// Narrowing makes a bias a tiny load that comes first. If it wins the layout of
// the epilogue for that, the whole tile goes through LDS.

// DEFINE: %{type} = f32
// DEFINE: %{policy} = first
// DEFINE: %{run} = sed 's/TYPE/%{type}/g; s/from_f16/extf/; s/from_f32/bitcast/' %s \
// DEFINE:   | pumice-opt --rock-narrow-redundant-loads --tile-assign-layouts \
// DEFINE:   --tile-remove-layout-conversions=policy=%{policy} | FileCheck %s
// DEFINE: %{none} = --implicit-check-not='convert_layout {{.*}} tensor<128x64x'

// RUN: %{run} --check-prefixes=CHECK,FIRST
// REDEFINE: %{type} = f16
// RUN: %{run} --check-prefixes=CHECK,FIRST
// REDEFINE: %{policy} = negligible
// RUN: %{run} %{none}
// REDEFINE: %{type} = f32
// RUN: %{run} %{none}
// REDEFINE: %{policy} = cost
// RUN: %{run} %{none}
// REDEFINE: %{type} = f16
// RUN: %{run} %{none}

!buffer = memref<8192xTYPE>
!result = tensor<128x64x1xf32>

// The dot has no instruction, so no candidate is a matrix layout.
// CHECK-LABEL: func @dot_and_sum
// CHECK: tile.load {{.*}} -> tensor<128x1x1x
// CHECK: %[[DOT:.*]] = tile.dot
// FIRST: tile.convert_layout %[[DOT]]
// CHECK: tile.reduce
func.func @dot_and_sum(%biases: !buffer, %in: !buffer, %out: memref<128xf32>) attributes {rock.arch = "gfx1100", tile.waves = 4} {
  %stored = tile.load %biases <(128, 64, 1) -> d0> : !buffer -> tensor<128x64x1xTYPE>
  %bias = arith.from_TYPE %stored : tensor<128x64x1xTYPE> to !result
  %a = tile.load %in <(128, 1, 4) -> d0 * 4 + d2> : !buffer -> tensor<128x1x4xTYPE>
  %b = tile.load %in <(1, 64, 4) -> d1 * 4 + d2> : !buffer -> tensor<1x64x4xTYPE>
  %zero = arith.constant dense<0.0> : !result
  %0 = tile.dot %a, %b, %zero : tensor<128x1x4xTYPE>, tensor<1x64x4xTYPE> -> !result
  %1 = arith.addf %bias, %0 : !result
  %2 = tile.reduce sum %1 : !result -> tensor<128x1x1xf32>
  tile.store %2, %out <(128, 1, 1) -> d0> : tensor<128x1x1xf32>, memref<128xf32>
  return
}
