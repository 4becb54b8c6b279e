// The tuning key follows the image back through an op whose first operand has one axis.
// RUN: pumice run %s --verify --arch gfx942

!image = !migraphx.shaped<1x2x5xf32, 10x5x1>
!filter = !migraphx.shaped<2x2x1xf32, 2x1x1>

func.func @f(%shift: !migraphx.shaped<1xf32, 1>, %x: !image, %w: !filter) -> !image {
  %0 = migraphx.add %shift, %x : <1xf32, 1>, !image -> !image
  %1 = migraphx.convolution %0, %w {dilation = [1], group = 1, padding = [0, 0], stride = [1]} : !image, !filter -> !image
  return %1 : !image
}
