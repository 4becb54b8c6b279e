// RUN: pumice-opt %s --tile-stage-through-lds --split-input-file --verify-diagnostics | FileCheck %s

!from = tensor<256xf32, #tile.layout<(256), register = [[1], [2]], lane = [[4], [8], [16], [32], [64]], wave = [[128]]>>
!renamed = tensor<256xf32, #tile.layout<(256), register = [[2], [1]], lane = [[4], [8], [16], [32], [64]], wave = [[128]]>>
!lanes = tensor<256xf32, #tile.layout<(256), register = [[4], [2]], lane = [[1], [8], [16], [32], [64]], wave = [[128]]>>
!waves = tensor<256xf32, #tile.layout<(256), register = [[1], [2]], lane = [[4], [8], [16], [32], [128]], wave = [[64]]>>

// CHECK-LABEL: func @within_waves
// CHECK-NEXT: tile.convert_layout
// CHECK-NEXT: tile.convert_layout
// CHECK-NEXT: return
func.func @within_waves(%a: !from) -> (!renamed, !lanes) attributes {rock.arch = "gfx1100", tile.waves = 2} {
  %0 = tile.convert_layout %a : !from -> !renamed
  %1 = tile.convert_layout %a : !from -> !lanes
  return %0, %1 : !renamed, !lanes
}

// All waves must reach the barriers that the second branch will get.
// CHECK-LABEL: func @rare_branches
// CHECK:      scf.if
// CHECK-NEXT:   tile.convert_layout
// CHECK-NOT:  scf.if
// CHECK:      tile.lds_store
func.func @rare_branches(%a: !from, %b: !lanes, %c: !waves) -> (!lanes, !waves)
    attributes {rock.arch = "gfx1100", tile.waves = 2} {
  %exceeds = tile.exceeds %a, %a : !from
  %0 = scf.if %exceeds -> !lanes {
    %2 = tile.convert_layout %a : !from -> !lanes
    scf.yield %2 : !lanes
  } else {
    scf.yield %b : !lanes
  }
  %1 = scf.if %exceeds -> !waves {
    %2 = tile.convert_layout %a : !from -> !waves
    scf.yield %2 : !waves
  } else {
    scf.yield %c : !waves
  }
  return %0, %1 : !lanes, !waves
}

// Another wave has tested the values that a wave would work on.
// CHECK-LABEL: func @tested_elsewhere
// CHECK-NOT: scf.if
// CHECK:     arith.negf
func.func @tested_elsewhere(%a: !from, %b: !waves) -> !waves
    attributes {rock.arch = "gfx1100", tile.waves = 2} {
  %exceeds = tile.exceeds %a, %a : !from
  %0 = scf.if %exceeds -> !waves {
    %1 = arith.negf %b : !waves
    scf.yield %1 : !waves
  } else {
    scf.yield %b : !waves
  }
  return %0 : !waves
}

// CHECK-LABEL: func @across_waves
// CHECK-NEXT: %[[LDS:.*]] = tile.lds_alloc {{.*}} : !tile.lds<1 x 256 x f32>
// CHECK-NEXT: tile.lds_store %arg0, %[[LDS]]
// CHECK-NEXT: %[[TILE:.*]] = tile.lds_load %[[LDS]]
// CHECK-NEXT: return %[[TILE]]
func.func @across_waves(%a: !from) -> !waves attributes {rock.arch = "gfx1100", tile.waves = 2} {
  %0 = tile.convert_layout %a : !from -> !waves
  return %0 : !waves
}

// -----

!from = tensor<32768xf32, #tile.layout<(32768), register = [[1], [2], [2048], [4096], [8192], [16384], [256], [512], [1024]], lane = [[4], [8], [16], [32], [64]], wave = [[128]]>>
!to = tensor<32768xf32, #tile.layout<(32768), register = [[1], [2], [2048], [4096], [8192], [16384], [256], [512], [1024]], lane = [[4], [8], [16], [32], [128]], wave = [[64]]>>

// 128 KiB go through a smaller buffer in rounds.
// CHECK-LABEL: func @rounds
// CHECK-NEXT: %[[LDS:.*]] = tile.lds_alloc
// CHECK-NOT: 32768 x f32>
// CHECK: tile.lds_store %arg0, %[[LDS]]
// CHECK: tile.lds_load %[[LDS]]
// CHECK: tile.lds_store %arg0, %[[LDS]]
// CHECK: tile.lds_load %[[LDS]]
func.func @rounds(%a: !from) -> !to attributes {rock.arch = "gfx1100", tile.waves = 2} {
  %0 = tile.convert_layout %a : !from -> !to
  return %0 : !to
}

// -----

func.func @no_layouts() attributes {rock.arch = "gfx1100", tile.waves = 2} {
  // expected-error @below {{this tile has no layout; run tile-assign-layouts first}}
  %0 = arith.constant dense<0.0> : tensor<8xf32>
  return
}
