!a = !migraphx.shaped<?x24xf32, ?x1>
!b = !migraphx.shaped<24x16xf32, 16x1>
!c = !migraphx.shaped<?x16xf32, 16x1>
func.func @dynamic(%a: !a, %b: !b) -> !c attributes {
    rock.arch = "gfx942", rock.kernel = "mixr",
    rock.perf_config = "gemm:mPerBlock=32,nPerBlock=16,kPerBlock=16",
    rock.size_hints = {arg0_length0 = {name = "rows", typical = 128, max = 512}}} {
  %0 = migraphx.dot %a, %b : !a, !b -> !c
  return %0 : !c
}
