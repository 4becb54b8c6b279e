// RUN: pumice-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{type has 2 lengths but 1 strides}}
func.func private @few_strides(!migraphx.shaped<2x3xf32, 1>)

// -----

// expected-error @+1 {{1 lengths but 0 strides}}
func.func private @no_strides(!migraphx.shaped<2xf32>)

// -----

// expected-error @+1 {{type has length 0}}
func.func private @zero_length(!migraphx.shaped<2x0xf32, 1x1>)

// -----

// expected-error @+1 {{strides cannot be negative}}
func.func private @negative_stride(!migraphx.shaped<2xf32, -1>)

// -----

// expected-error @+1 {{'i1' is not an element type}}
func.func private @one_bit(!migraphx.shaped<2xi1, 1>)

// -----

// expected-error @+1 {{'index' is not an element type}}
func.func private @index(!migraphx.shaped<2xindex, 1>)

// -----

// expected-error @+1 {{holds more than 2^56}}
func.func private @count_overflows(!migraphx.shaped<4294967296x4294967296xf32, 0x0>)

// -----

// expected-error @+1 {{spans more than 2^56}}
func.func private @span_overflows(!migraphx.shaped<3xf32, 9223372036854775807>)

// -----

// expected-error @+1 {{holds more than 2^56}}
func.func private @one_over(!migraphx.shaped<72057594037927937xf32, 0>)
