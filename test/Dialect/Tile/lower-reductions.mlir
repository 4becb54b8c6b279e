// RUN: pumice-opt %s --tile-lower-reductions | FileCheck %s

// Rows lie across the two waves, and columns across the lanes.
!tile = tensor<4x32xf32, #tile.layout<(4, 32), register = [[1, 0]], lane = [[0, 1], [0, 2], [0, 4], [0, 8], [0, 16]], wave = [[2, 0]]>>
!rows = tensor<4x1xf32, #tile.layout<(4, 1), register = [[1, 0]], lane = [[0, 0], [0, 0], [0, 0], [0, 0], [0, 0]], wave = [[2, 0]]>>
!columns = tensor<1x32xf32, #tile.layout<(1, 32), register = [], lane = [[0, 1], [0, 2], [0, 4], [0, 8], [0, 16]], wave = [[0, 0]]>>
!itile = tensor<4x32xi32, #tile.layout<(4, 32), register = [[1, 0]], lane = [[0, 1], [0, 2], [0, 4], [0, 8], [0, 16]], wave = [[2, 0]]>>
!irows = tensor<4x1xi32, #tile.layout<(4, 1), register = [[1, 0]], lane = [[0, 0], [0, 0], [0, 0], [0, 0], [0, 0]], wave = [[2, 0]]>>

module attributes {rock.arch = "gfx1100"} {

// CHECK-LABEL: func @within_waves
// CHECK-NEXT: tile.partial_reduce max {{.*}} -> tensor<4x1xf32,
// CHECK-NEXT: return
func.func @within_waves(%a: !tile) -> !rows attributes {tile.waves = 2} {
  %0 = tile.reduce max %a : !tile -> !rows
  return %0 : !rows
}

// Only one value for each wave and column changes hands.
// CHECK-LABEL: func @across_waves
// CHECK-NEXT: tile.partial_reduce sum {{.*}} -> tensor<2x32xf32,
// CHECK-NEXT: tile.convert_layout {{.*}} -> tensor<2x32xf32,
// CHECK-NEXT: tile.partial_reduce sum {{.*}} -> tensor<1x32xf32,
func.func @across_waves(%a: !tile) -> !columns attributes {tile.waves = 2} {
  %0 = tile.reduce sum %a : !tile -> !columns
  return %0 : !columns
}

// Each lane keeps a sum of its own until the loop ends.
// CHECK-LABEL: func @carried_sum
// CHECK: %[[LOOP:.*]] = scf.for {{.*}} -> (tensor<4x32xf32,
// CHECK: tile.partial_reduce sum %[[LOOP]] {{.*}} -> tensor<4x1xf32,
func.func @carried_sum(%a: !tile, %from: i32, %to: i32, %by: i32) -> !rows attributes {tile.waves = 2} {
  %zero = arith.constant dense<0.0> : !rows
  %sum = scf.for %i = %from to %to step %by iter_args(%old = %zero) -> !rows : i32 {
    %0 = tile.reduce sum %a : !tile -> !rows
    %1 = arith.addf %old, %0 : !rows
    scf.yield %1 : !rows
  }
  return %sum : !rows
}

// CHECK-LABEL: func @sum_that_the_loop_reads
// CHECK: scf.for {{.*}} -> (tensor<4x1xf32,
// CHECK-NEXT: tile.partial_reduce sum {{.*}} -> tensor<4x1xf32,
func.func @sum_that_the_loop_reads(%a: !tile, %out: memref<4xf32>, %from: i32, %to: i32, %by: i32) -> !rows attributes {tile.waves = 2} {
  %zero = arith.constant dense<0.0> : !rows
  %sum = scf.for %i = %from to %to step %by iter_args(%old = %zero) -> !rows : i32 {
    %0 = tile.reduce sum %a : !tile -> !rows
    %1 = arith.addf %old, %0 : !rows
    tile.store %old, %out <(4, 1) -> d0> : !rows, memref<4xf32>
    scf.yield %1 : !rows
  }
  return %sum : !rows
}

// CHECK-LABEL: func @carried_integer_sum
// CHECK: scf.for {{.*}} -> (tensor<4x32xi32,
func.func @carried_integer_sum(%a: !itile, %from: i32, %to: i32, %by: i32) -> !irows attributes {tile.waves = 2} {
  %init = arith.constant dense<0> : !irows
  %all = scf.for %i = %from to %to step %by iter_args(%old = %init) -> !irows : i32 {
    %0 = tile.reduce sum %a : !itile -> !irows
    %1 = arith.addi %old, %0 : !irows
    scf.yield %1 : !irows
  }
  return %all : !irows
}

// CHECK-LABEL: func @carried_maximum
// CHECK: scf.for {{.*}} -> (tensor<4x32xf32,
func.func @carried_maximum(%a: !tile, %from: i32, %to: i32, %by: i32) -> !rows attributes {tile.waves = 2} {
  %init = arith.constant dense<0xFF800000> : !rows
  %all = scf.for %i = %from to %to step %by iter_args(%old = %init) -> !rows : i32 {
    %0 = tile.reduce max %a : !tile -> !rows
    %1 = arith.maximumf %old, %0 : !rows
    scf.yield %1 : !rows
  }
  return %all : !rows
}

// CHECK-LABEL: func @carried_unsigned_maximum
// CHECK: scf.for {{.*}} -> (tensor<4x32xi32,
func.func @carried_unsigned_maximum(%a: !itile, %from: i32, %to: i32, %by: i32) -> !irows attributes {tile.waves = 2} {
  %init = arith.constant dense<0> : !irows
  %all = scf.for %i = %from to %to step %by iter_args(%old = %init) -> !irows : i32 {
    %0 = tile.reduce umax %a : !itile -> !irows
    %1 = arith.maxui %old, %0 : !irows
    scf.yield %1 : !irows
  }
  return %all : !irows
}

// Every lane would add the 1.
// CHECK-LABEL: func @sum_from_one
// CHECK: scf.for {{.*}} -> (tensor<4x1xi32,
func.func @sum_from_one(%a: !itile, %from: i32, %to: i32, %by: i32) -> !irows attributes {tile.waves = 2} {
  %init = arith.constant dense<1> : !irows
  %all = scf.for %i = %from to %to step %by iter_args(%old = %init) -> !irows : i32 {
    %0 = tile.reduce sum %a : !itile -> !irows
    %1 = arith.addi %old, %0 : !irows
    scf.yield %1 : !irows
  }
  return %all : !irows
}

// CHECK-LABEL: func @sum_of_maxima
// CHECK: scf.for {{.*}} -> (tensor<4x1xf32,
func.func @sum_of_maxima(%a: !tile, %from: i32, %to: i32, %by: i32) -> !rows attributes {tile.waves = 2} {
  %init = arith.constant dense<0xFF800000> : !rows
  %all = scf.for %i = %from to %to step %by iter_args(%old = %init) -> !rows : i32 {
    %0 = tile.reduce max %a : !tile -> !rows
    %1 = arith.addf %old, %0 : !rows
    scf.yield %1 : !rows
  }
  return %all : !rows
}

// CHECK-LABEL: func @signed_maximum_of_unsigned
// CHECK: scf.for {{.*}} -> (tensor<4x1xi32,
func.func @signed_maximum_of_unsigned(%a: !itile, %from: i32, %to: i32, %by: i32) -> !irows attributes {tile.waves = 2} {
  %init = arith.constant dense<0> : !irows
  %all = scf.for %i = %from to %to step %by iter_args(%old = %init) -> !irows : i32 {
    %0 = tile.reduce umax %a : !itile -> !irows
    %1 = arith.maxsi %old, %0 : !irows
    scf.yield %1 : !irows
  }
  return %all : !irows
}

}
