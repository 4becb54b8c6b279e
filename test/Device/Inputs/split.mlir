// With its config, four workgroups share K and merge in a workspace.
!a = !migraphx.shaped<32x256xf32, 256x1>
!b = !migraphx.shaped<256x32xf32, 32x1>
!product = !migraphx.shaped<32x32xf32, 32x1>

func.func @split(%a: !a, %b: !b) -> !product attributes {rock.arch = "gfx942", rock.kernel = "mixr"} {
  %0 = migraphx.dot %a, %b : !a, !b -> !product
  return %0 : !product
}
