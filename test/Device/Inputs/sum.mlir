// Many workgroups add to one output, so it must be prefilled.
!a = !migraphx.shaped<512x16xf32, 16x1>
!b = !migraphx.shaped<16x32xf32, 32x1>
!product = !migraphx.shaped<512x32xf32, 32x1>
!sums = !migraphx.shaped<1x32xf32, 32x1>

func.func @sum(%a: !a, %b: !b) -> !sums attributes {rock.arch = "gfx1100", rock.kernel} {
  %0 = migraphx.dot %a, %b : !a, !b -> !product
  %1 = migraphx.reduce_sum %0 {axes = [0]} : !product -> !sums
  return %1 : !sums
}
