// RUN: pumice compile %s --emit tile --perf-config gemm:mPerBlock=64,nPerBlock=64 \
// RUN:   --arch gfx942 | FileCheck %s --check-prefix=EIGHT
// RUN: pumice compile %s --emit tile --perf-config gemm:mPerBlock=64,nPerBlock=64 \
// RUN:   --arch gfx1100 | FileCheck %s --check-prefix=ONE

// The 256 workgroups go to eight chiplets in turn, and each chiplet gets a run
// of 32 neighbouring tiles.
// EIGHT:   (s0 floordiv 8) + (s0 mod 8) * 32
// ONE:     tile.workgroup_id
// ONE-NOT: (s0 mod 8) * 32
!t = !migraphx.shaped<1024x1024xf16, 1024x1>
func.func @square(%a: !t) -> !t {
  %0 = migraphx.dot %a, %a : !t, !t -> !t
  return %0 : !t
}
