// RUN: pumice-opt %s --tile-assign-layouts --split-input-file --verify-diagnostics --mlir-print-local-scope \
// RUN:   | tr '[]' '()' | FileCheck %s

!buffer = memref<1024xf32>
!tile = tensor<32x32xf32>

// Each access holds 128 bits along its own unit stride, with lanes beside it.
// CHECK-LABEL: func @transpose
// CHECK: tile.load {{.*}} register = ((0, 1), (0, 2)), lane = ((0, 4), (0, 8),
// CHECK-NEXT: tile.convert_layout
// CHECK-NEXT: tile.store {{.*}} register = ((1, 0), (2, 0)), lane = ((4, 0), (8, 0),
func.func @transpose(%in: !buffer, %out: !buffer) attributes {rock.arch = "gfx942", tile.waves = 4} {
  %0 = tile.load %in <(32, 32) -> d0 * 32 + d1> : !buffer -> !tile
  tile.store %0, %out <(32, 32) -> d0 + d1 * 32> : !tile, !buffer
  return
}

// CHECK-LABEL: func @copy
// CHECK-NEXT: tile.load
// CHECK-NEXT: arith.negf
// CHECK-NEXT: tile.store
func.func @copy(%in: !buffer, %out: !buffer) attributes {rock.arch = "gfx942", tile.waves = 4} {
  %0 = tile.load %in <(32, 32) -> d0 * 32 + d1> : !buffer -> !tile
  %1 = arith.negf %0 : !tile
  tile.store %1, %out <(32, 32) -> d0 * 32 + d1> : !tile, !buffer
  return
}

// A lane's four results are neighbours in the output, whichever way it lies.
// CHECK-LABEL: func @row_major_result
// CHECK: tile.dot {{.*}} : tensor<1x16x16xf16, {{.*}} -> tensor<16x16x1xf32, #tile.layout<(16, 16, 1), register = ((0, 1, 0), (0, 2, 0)),
func.func @row_major_result(%out: !buffer) attributes {rock.arch = "gfx942", tile.waves = 1} {
  %a = arith.constant dense<1.0> : tensor<16x1x16xf16>
  %b = arith.constant dense<2.0> : tensor<1x16x16xf16>
  %c = arith.constant dense<0.0> : tensor<16x16x1xf32>
  %0 = tile.dot %a, %b, %c by "mfma.f32.16x16x16f16" : tensor<16x1x16xf16>, tensor<1x16x16xf16> -> tensor<16x16x1xf32>
  tile.store %0, %out <(16, 16, 1) -> d0 * 16 + d1> : tensor<16x16x1xf32>, !buffer
  return
}

// CHECK-LABEL: func @column_major_result
// CHECK: tile.dot {{.*}} : tensor<16x1x16xf16, {{.*}} -> tensor<16x16x1xf32, #tile.layout<(16, 16, 1), register = ((1, 0, 0), (2, 0, 0)),
func.func @column_major_result(%out: !buffer) attributes {rock.arch = "gfx942", tile.waves = 1} {
  %a = arith.constant dense<1.0> : tensor<16x1x16xf16>
  %b = arith.constant dense<2.0> : tensor<1x16x16xf16>
  %c = arith.constant dense<0.0> : tensor<16x16x1xf32>
  %0 = tile.dot %a, %b, %c by "mfma.f32.16x16x16f16" : tensor<16x1x16xf16>, tensor<1x16x16xf16> -> tensor<16x16x1xf32>
  tile.store %0, %out <(16, 16, 1) -> d0 + d1 * 16> : tensor<16x16x1xf32>, !buffer
  return
}

// -----

func.func @foreign_instruction() attributes {rock.arch = "gfx1100", tile.waves = 1} {
  %a = arith.constant dense<1.0> : tensor<16xf16>
  %c = arith.constant dense<0.0> : tensor<1xf32>
  // expected-error @below {{names an instruction that gfx1100 does not have}}
  %0 = tile.dot %a, %a, %c by "mfma.f32.16x16x16f16" : tensor<16xf16>, tensor<16xf16> -> tensor<1xf32>
  return
}

// -----

func.func @small_tiles() attributes {rock.arch = "gfx942", tile.waves = 1} {
  %a = arith.constant dense<1.0> : tensor<4xf16>
  %c = arith.constant dense<0.0> : tensor<1xf32>
  // expected-error @below {{has tiles too small for its instruction}}
  %0 = tile.dot %a, %a, %c by "mfma.f32.16x16x16f16" : tensor<4xf16>, tensor<4xf16> -> tensor<1xf32>
  return
}

// -----

// expected-error @below {{tile.waves, a power of two up to 16; run rock-tile first}}
func.func @not_tiled() attributes {rock.arch = "gfx942"} {
  return
}
