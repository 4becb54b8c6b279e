// A linear layer with a ReLU, for up to 512 tokens. The rows of x may have gaps.
!x = !migraphx.shaped<?x256xf16, ?x1>
!w = !migraphx.shaped<256x128xf16, 1x256>
!y = !migraphx.shaped<?x128xf16, 128x1>
func.func @dynamic_linear(%x: !x, %weights: !w) -> !y attributes {
    rock.arch = "gfx942", rock.kernel = "mixr",
    rock.size_hints = {
      arg0_length0 = {name = "tokens", typical = 128, max = 512},
      arg0_stride0 = {divisor = 8}}} {
  %0 = migraphx.dot %x, %weights : !x, !w -> !y
  %1 = migraphx.relu %0 : !y -> !y
  return %1 : !y
}
