// Signed and unsigned bytes are multiplied in one type that holds both.
// RUN: split-file %s %t
// RUN: pumice run %t/unsigned_left.mlir --verify --arch gfx942
// RUN: pumice run %t/unsigned_right.mlir --verify --arch gfx1100

//--- unsigned_left.mlir
func.func @unsigned_left(%a: !migraphx.shaped<17x40xui8, 40x1>, %b: !migraphx.shaped<40x33xsi8, 33x1>)
    -> !migraphx.shaped<17x33xsi32, 33x1> {
  %0 = migraphx.quant_dot %a, %b : <17x40xui8, 40x1>, <40x33xsi8, 33x1> -> <17x33xsi32, 33x1>
  return %0 : !migraphx.shaped<17x33xsi32, 33x1>
}

//--- unsigned_right.mlir
func.func @unsigned_right(%x: !migraphx.shaped<1x5x9xsi8, 45x9x1>, %w: !migraphx.shaped<7x5x3xui8, 15x3x1>)
    -> !migraphx.shaped<1x7x9xsi32, 63x9x1> {
  %0 = migraphx.quant_convolution %x, %w {dilation = [1], group = 1 : i64, padding = [1, 1], stride = [1]}
      : <1x5x9xsi8, 45x9x1>, <7x5x3xui8, 15x3x1> -> <1x7x9xsi32, 63x9x1>
  return %0 : !migraphx.shaped<1x7x9xsi32, 63x9x1>
}
