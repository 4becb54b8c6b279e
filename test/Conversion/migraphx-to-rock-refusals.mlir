// RUN: pumice-opt %s --migraphx-to-rock --split-input-file --verify-diagnostics

// Valid modules that are refused. Through `pumice`, that is exit status 2.
// RUN: sed -n '/^func.func @overlapping_result/,/^}/p' %s | %exits 2 pumice compile - --emit rock
// RUN: sed -n '/^func.func @double/,/^}/p' %s | %exits 2 pumice compile - --emit rock

// A module with no kernel is invalid instead.
// RUN: echo 'module {}' | %exits 1 pumice compile - --emit rock 2>&1 | FileCheck %s
// CHECK: error: expected one function, but found 0

!t = !migraphx.shaped<1x1x?xf32, 1x1x1>
func.func @dynamic_filter(%a: !t, %b: !t) -> !t {
  // expected-error @below {{unsupported: a filter cannot have dynamic lengths}}
  %0 = migraphx.convolution %a, %b {dilation = [1], group = 1, padding = [0, 0], stride = [1]} : !t, !t -> !t
  return %0 : !t
}

// -----

// expected-error @below {{unsupported: 'f64' is not compiled; use f32}}
func.func @double(%a: !migraphx.shaped<8xf64, 1>) -> !migraphx.shaped<8xf64, 1> {
  return %a : !migraphx.shaped<8xf64, 1>
}

// -----

func.func @unknown_op(%a: !migraphx.shaped<8x8xf32, 8x1>) -> !migraphx.shaped<8x8xf32, 8x1> {
  // expected-error @below {{unsupported: arith.constant is not an op that Pumice compiles}}
  %0 = arith.constant 1 : i32
  return %a : !migraphx.shaped<8x8xf32, 8x1>
}

// -----

func.func @overlapping_result(%a: !migraphx.shaped<8x8xf32, 8x1>) -> !migraphx.shaped<8x8xf32, 0x1> {
  // expected-error @below {{share addresses, such as}}
  %0 = migraphx.relu %a : <8x8xf32, 8x1> -> <8x8xf32, 0x1>
  return %0 : !migraphx.shaped<8x8xf32, 0x1>
}

// -----

!x = !migraphx.shaped<1x4x4xf32, 16x4x1>
!y = !migraphx.shaped<1x1x1xf32, 1x1x1>
func.func @stride_at_the_limit(%x: !x) -> !y {
  %0 = migraphx.convolution %x, %x {dilation = [1], group = 1 : i64, padding = [0, 0], stride = [65536]} : !x, !x -> !y
  return %0 : !y
}

// -----

!x = !migraphx.shaped<1x4x4xf32, 16x4x1>
!y = !migraphx.shaped<1x1x1xf32, 1x1x1>
func.func @stride_past_the_limit(%x: !x) -> !y {
  // expected-error @below {{unsupported: 'stride' holds more than 65536}}
  %0 = migraphx.convolution %x, %x {dilation = [1], group = 1 : i64, padding = [0, 0], stride = [65537]} : !x, !x -> !y
  return %0 : !y
}
