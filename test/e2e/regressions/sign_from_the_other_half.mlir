// erf and tanh end by copying a sign, here from an f16 to a bf16 or the reverse.
// LLVM cannot select that if it sees both types at once.
// RUN: pumice run %s --verify --arch gfx942
// RUN: pumice run %s --verify --arch gfx950
// RUN: pumice run %s --verify --arch gfx1100
// RUN: pumice run %s --verify --arch gfx1201 --route hip

!f16 = !migraphx.shaped<33xf16, 1>
!bf16 = !migraphx.shaped<33xbf16, 1>

func.func @signs(%a: !f16, %b: !f16, %c: !f16, %d: !bf16, %e: !bf16)
    -> (!bf16, !bf16, !bf16, !f16, !f16) {
  %0 = migraphx.erf %a : <33xf16, 1> -> <33xf16, 1>
  %1 = migraphx.convert %0 : <33xf16, 1> to <33xbf16, 1>
  %2 = migraphx.convert %b : <33xf16, 1> to <33xbf16, 1>
  %3 = migraphx.erf %2 : <33xbf16, 1> -> <33xbf16, 1>
  %4 = migraphx.tanh %c : <33xf16, 1> -> <33xf16, 1>
  %5 = migraphx.convert %4 : <33xf16, 1> to <33xbf16, 1>
  %6 = migraphx.erf %d : <33xbf16, 1> -> <33xbf16, 1>
  %7 = migraphx.convert %6 : <33xbf16, 1> to <33xf16, 1>
  %8 = migraphx.convert %e : <33xbf16, 1> to <33xf16, 1>
  %9 = migraphx.tanh %8 : <33xf16, 1> -> <33xf16, 1>
  return %1, %3, %5, %7, %9 : !bf16, !bf16, !bf16, !f16, !f16
}
