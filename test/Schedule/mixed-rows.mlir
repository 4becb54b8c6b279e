// RUN: pumice run %s --verify 2>&1 | FileCheck %s
// RUN: pumice compile %s --emit schedule -o - | FileCheck %s --check-prefix=SCHEDULE

// The sums run across the rows of the second dot, so each of their elements
// needs a row of the first dot. Those rows still share a tile, and the maximum,
// which needs no such repeats, gets a grid of its own.
// CHECK: match the reference
// SCHEDULE:     loop over m in
// SCHEDULE:     reducer max
// SCHEDULE:     grid over b in
// SCHEDULE-NOT: reducer max
// SCHEDULE:     loop over r in {{1 tile|2 tiles}} of
// SCHEDULE:     reducer sum
!x = !migraphx.shaped<50x64xf16, 64x1>
!w = !migraphx.shaped<64x64xf16, 64x1>
!mixed = !migraphx.shaped<128x25xf16, 25x1>
!max = !migraphx.shaped<1x1xf16, 1x1>
!sums = !migraphx.shaped<128x1xf16, 1x1>
func.func @mixed(%x: !x, %v: !w, %w: !w) -> (!max, !sums) attributes {rock.arch = "gfx950", rock.kernel = "mixr"} {
  %0 = migraphx.dot %x, %v : !x, !w -> !x
  %1 = migraphx.dot %0, %w : !x, !w -> !x
  %max = migraphx.reduce_max %1 {axes = [0, 1]} : !x -> !max
  %2 = migraphx.reshape %1 {dims = [128, 25]} : !x -> !mixed
  %sums = migraphx.reduce_sum %2 {axes = [1]} : !mixed -> !sums
  return %max, %sums : !max, !sums
}
