// RUN: pumice-opt %s --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error @below {{expected an index below 2^52 whose divisors are positive constants}}
  %0 = rock.index <(8) -> d0 floordiv 0> : tensor<8xi32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{expected an index below 2^52}}
  %0 = rock.index <(1000000) -> d0 * 4503599627370496> : tensor<1000000xi32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{expected a number from 1 to 2^52}}
  %0 = rock.index <(0) -> d0> : tensor<0xi32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{has a map over (8), which is not the shape of}}
  %0 = rock.index <(8) -> d0> : tensor<4xi32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{has 0 symbols, but its map has 1}}
  %0 = rock.valid <(8)[2] where d0 + s0 in [0, 7]> : tensor<8xi1>
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs dense elements that fill}}
  %0 = rock.literal dense<[1, 2]> : tensor<2xi8> -> memref<3xi8>
  return
}

// -----

func.func @f(%b: memref<8xf32>) {
  // expected-error @below {{accesses 'f16' elements in a buffer of 'f32'}}
  %0 = rock.load %b <(8) -> d0> : memref<8xf32> -> tensor<8xf16>
  return
}

// -----

func.func @f(%b: memref<2x4xf32>) {
  // expected-error @below {{must be flat buffer}}
  %0 = rock.load %b <(8) -> d0> : memref<2x4xf32> -> tensor<8xf32>
  return
}

// -----

func.func @f(%v: tensor<8xi32>, %b: memref<8xf32>) {
  // expected-error @below {{accesses 'i32' elements in a buffer of 'f32'}}
  rock.store %v, %b <(8) -> d0> : tensor<8xi32>, memref<8xf32>
  return
}

// -----

func.func @f(%a: tensor<8x4xf16>, %b: tensor<1x2x4xf16>) {
  // expected-error @below {{needs operands and a result of one rank}}
  %0 = rock.contract %a, %b : tensor<8x4xf16>, tensor<1x2x4xf16> -> tensor<8x2x1xf32>
  return
}

// -----

func.func @f(%a: tensor<8x1x4xf16>, %b: tensor<1x2x5xf16>) {
  // expected-error @below {{has extents 4 and 5 giving 1 in dimension 2}}
  %0 = rock.contract %a, %b : tensor<8x1x4xf16>, tensor<1x2x5xf16> -> tensor<8x2x1xf32>
  return
}

// -----

func.func @f(%a: tensor<4xi8>) {
  // expected-error @below {{cannot accumulate 'i8' in 'f32'}}
  %0 = rock.contract %a, %a : tensor<4xi8>, tensor<4xi8> -> tensor<1xf32>
  return
}

// -----

func.func @f(%a: tensor<8x1x4xf32>, %b: tensor<1x2x4xf16>) {
  // expected-error @below {{needs statistics of shape (8, 1, 1)}}
  %o, %m, %s = rock.attention %a, %b : tensor<8x1x4xf32>, tensor<1x2x4xf16> -> tensor<8x2x1xf32>, tensor<8x2x1xf32>
  return
}

// -----

func.func @f(%a: tensor<8x4xf32>) {
  // expected-error @below {{keep each extent or make it 1}}
  %0 = rock.reduce sum %a : tensor<8x4xf32> -> tensor<8x2xf32>
  return
}

// -----

func.func @f(%a: tensor<8x2xf32>) {
  // expected-error @below {{cannot repeat 'tensor<8x2xf32>' to fill 'tensor<8x4xf32>'}}
  %0 = rock.broadcast %a : tensor<8x2xf32> -> tensor<8x4xf32>
  return
}

// -----

func.func @f(%a: tensor<8x2xf32>) {
  // expected-error @below {{with a coordinate for each axis of 'tensor<8x2xf32>'}}
  %0 = rock.view %a <(8) -> (d0)> : tensor<8x2xf32> -> tensor<8xf32>
  return
}

// -----

func.func @f(%a: tensor<8x2xf32>) {
  // expected-error @below {{must keep the number of elements}}
  %0 = rock.reshape %a : tensor<8x2xf32> -> tensor<15xf32>
  return
}

// -----

func.func @f(%a: tensor<8x2xf32>, %i: tensor<3x4xi64>) {
  // expected-error @below {{a source that differs from it only along the axis}}
  %0 = rock.take %a[%i] along 0 : tensor<8x2xf32>, tensor<3x4xi64> -> tensor<3x4xf32>
  return
}

// -----

func.func @f(%offsets: tensor<8xi64>) {
  // expected-error @below {{cannot address less than a byte}}
  %0 = rock.gather %offsets <(8) -> 0> : tensor<8xi64> -> tensor<8xi4>
  return
}

// -----

// expected-error @below {{'rows' is not a key}}
func.func private @f() attributes {rock.perf_config = #rock.config<"gemm:rows=64">}

// -----

// expected-error @below {{unknown target 'gfx9999'}}
func.func private @f() attributes {rock.arch = #rock.target<"gfx9999">}
