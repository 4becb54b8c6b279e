// The last tile of the columns would start early, were they not also swept.
//
// RUN: pumice run %s --verify --arch gfx1201 --perf-config gemm:mPerBlock=96,nPerBlock=16
// RUN: pumice run %s --verify --arch gfx942

!x = !migraphx.shaped<2x901xbf16, 901x1>
!w = !migraphx.shaped<5x2xbf16, 1x5>
!y = !migraphx.shaped<5x901xbf16, 901x1>
func.func @mix(%x: !x, %w: !w) -> !y attributes {rock.kernel} {
  %p = migraphx.softmax %x {axis = 1} : !x -> !x
  %y = migraphx.dot %w, %p : !w, !x -> !y
  return %y : !y
}
