// RUN: pumice-opt %s --mlir-very-unsafe-disable-verifier-on-parsing --verify-each=false
// RUN: %exits 1 pumice-opt %s --rock-verify-input --mlir-print-op-on-diagnostic=false \
// RUN:   --mlir-very-unsafe-disable-verifier-on-parsing --verify-each=false 2>&1 | %compare

// The operands have different lengths. `pumice-opt` would say so while parsing,
// so this test turns its own verification off, as if a client had built the
// module.

func.func @add(%x: !migraphx.shaped<4xf32, 1>, %y: !migraphx.shaped<3xf32, 1>) {
  %sum = migraphx.add %x, %y : <4xf32, 1>, <3xf32, 1> -> <4xf32, 1>
  return
}

// Prints:
// ...: error: 'migraphx.add' op operand 1 has lengths 3, but the result has 4;
// only a length of 1 repeats
//   %sum = migraphx.add %x, %y : <4xf32, 1>, <3xf32, 1> -> <4xf32, 1>
//          ^
