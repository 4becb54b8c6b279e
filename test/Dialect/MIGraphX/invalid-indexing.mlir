// RUN: pumice-opt %s --split-input-file --verify-diagnostics

func.func @concat_nothing() {
  // expected-error @+1 {{needs at least one input}}
  %0 = "migraphx.concat"() {axis = 0} : () -> !migraphx.shaped<2xf32, 1>
  return
}

// -----

func.func @concat_axis(%a: !migraphx.shaped<2x3xf32, 3x1>) {
  // expected-error @+1 {{'axis' names axis 2, but the input has rank 2}}
  %0 = migraphx.concat %a, %a {axis = 2} : <2x3xf32, 3x1>, <2x3xf32, 3x1> -> <2x6xf32, 6x1>
  return
}

// -----

func.func @concat_elements(%a: !migraphx.shaped<2x3xf32, 3x1>, %b: !migraphx.shaped<2x3xf16, 3x1>) {
  // expected-error @+1 {{input 1 has elements of type 'f16', but the result has 'f32'}}
  %0 = migraphx.concat %a, %b {axis = 0} : <2x3xf32, 3x1>, <2x3xf16, 3x1> -> <4x3xf32, 3x1>
  return
}

// -----

func.func @concat_other_lengths(%a: !migraphx.shaped<2x3xf32, 3x1>, %b: !migraphx.shaped<2x4xf32, 4x1>) {
  // expected-error @+1 {{input 1 has lengths 2x4, but the first makes them ?x3}}
  %0 = migraphx.concat %a, %b {axis = 0} : <2x3xf32, 3x1>, <2x4xf32, 4x1> -> <4x3xf32, 3x1>
  return
}

// -----

func.func @concat_rank(%a: !migraphx.shaped<2x3xf32, 3x1>, %b: !migraphx.shaped<3xf32, 1>) {
  // expected-error @+1 {{input 1 has lengths 3, but the first makes them ?x3}}
  %0 = migraphx.concat %a, %b {axis = 0} : <2x3xf32, 3x1>, <3xf32, 1> -> <3x3xf32, 3x1>
  return
}

// -----

func.func @concat_result(%a: !migraphx.shaped<2x3xf32, 3x1>) {
  // expected-error @+1 {{result has lengths 5x3, but its operands and attributes give 4x3}}
  %0 = migraphx.concat %a, %a {axis = 0} : <2x3xf32, 3x1>, <2x3xf32, 3x1> -> <5x3xf32, 3x1>
  return
}

// -----

func.func @gather_axis(%a: !migraphx.shaped<2x3xf32, 3x1>, %b: !migraphx.shaped<2xsi32, 1>) {
  // expected-error @+1 {{'axis' names axis -3, but the input has rank 2}}
  %0 = migraphx.gather %a, %b {axis = -3} : <2x3xf32, 3x1>, <2xsi32, 1> -> <2x3xf32, 3x1>
  return
}

// -----

func.func @gather_floats(%a: !migraphx.shaped<2x3xf32, 3x1>) {
  // expected-error @+1 {{operand #1 must be strided tensor of integers}}
  %0 = migraphx.gather %a, %a {axis = 0} : <2x3xf32, 3x1>, <2x3xf32, 3x1> -> <2x3x3xf32, 9x3x1>
  return
}

// -----

func.func @gather_nibbles(%a: !migraphx.shaped<2x3xf32, 3x1>, %b: !migraphx.shaped<2xsi4, 1>) {
  // expected-error @+1 {{needs indices of at least 8 bits}}
  %0 = migraphx.gather %a, %b {axis = 0} : <2x3xf32, 3x1>, <2xsi4, 1> -> <2x3xf32, 3x1>
  return
}

// -----

func.func @gather_elements(%a: !migraphx.shaped<2x3xf32, 3x1>, %b: !migraphx.shaped<2xsi32, 1>) {
  // expected-error @+1 {{failed to verify that all of {data, output} have same element type}}
  %0 = migraphx.gather %a, %b {axis = 0} : <2x3xf32, 3x1>, <2xsi32, 1> -> <2x3xf16, 3x1>
  return
}

// -----

func.func @gather_drops_axis(%a: !migraphx.shaped<2x3xf32, 3x1>, %b: !migraphx.shaped<2xsi32, 1>) {
  // expected-error @+1 {{result has lengths 3, but its operands and attributes give 2x3}}
  %0 = migraphx.gather %a, %b {axis = 0} : <2x3xf32, 3x1>, <2xsi32, 1> -> <3xf32, 1>
  return
}

// -----

func.func @deref_narrow_addresses(%a: !migraphx.shaped<2xsi32, 1>) {
  // expected-error @+1 {{operand #0 must be strided tensor of 64-bit integers}}
  %0 = migraphx.deref %a : <2xsi32, 1> to <2xf32, 1>
  return
}

// -----

func.func @deref_nibbles(%a: !migraphx.shaped<2xui64, 1>) {
  // expected-error @+1 {{cannot address less than a byte}}
  %0 = migraphx.deref %a : <2xui64, 1> to <2xsi4, 1>
  return
}

// -----

func.func @deref_result(%a: !migraphx.shaped<2xui64, 1>) {
  // expected-error @+1 {{result has lengths 3, but its operands and attributes give 2}}
  %0 = migraphx.deref %a : <2xui64, 1> to <3xf32, 1>
  return
}
