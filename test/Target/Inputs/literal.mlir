// The code reaches the literal through relocations.
func.func @literal(%a: !migraphx.shaped<5xf32, 1>) -> !migraphx.shaped<5xf32, 1> {
  %0 = migraphx.literal(dense<[1.0, 7.0, 2.5, 9.0, -3.0]> : tensor<5xf32>) : <5xf32, 1>
  %1 = migraphx.mul %a, %0 : <5xf32, 1>, <5xf32, 1> -> <5xf32, 1>
  return %1 : !migraphx.shaped<5xf32, 1>
}
