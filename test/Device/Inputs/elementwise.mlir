!t = !migraphx.shaped<64x64xf32, 64x1>

func.func @elementwise(%a: !t, %b: !t) -> !t attributes {rock.arch = "gfx1030", rock.kernel} {
  %0 = migraphx.add %a, %b : !t, !t -> !t
  return %0 : !t
}
