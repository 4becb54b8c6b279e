// In bytes this takes gfx9's v_mad_legacy_u16. In ui64 a negative difference
// wraps to a number that the reference's doubles cannot hold.
// RUN: pumice run %s --verify --arch gfx942
// RUN: pumice run %s --verify --arch gfx1100

!bytes = !migraphx.shaped<33xsi8, 1>
!words = !migraphx.shaped<33xui64, 1>

func.func @squares(%a: !bytes, %b: !bytes, %c: !words, %d: !words) -> (!bytes, !words) {
  %0 = migraphx.sqdiff %a, %b : <33xsi8, 1>, <33xsi8, 1> -> <33xsi8, 1>
  %1 = migraphx.add %0, %b : <33xsi8, 1>, <33xsi8, 1> -> <33xsi8, 1>
  %2 = migraphx.sqdiff %c, %d : <33xui64, 1>, <33xui64, 1> -> <33xui64, 1>
  return %1, %2 : !bytes, !words
}
