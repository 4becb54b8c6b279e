// Only workgroups 5 and up never end. The first of them is the one reported.

// RUN: %launch %s gfx942 --grid 5 --step-limit 1000
// RUN: %exits 1 %launch %s gfx942 --grid 40 --step-limit 1000 --threads 8 | FileCheck %s -DSTEPS=1000
// RUN: %exits 1 %launch %s gfx1201 --grid 6 | FileCheck %s -DSTEPS=20000000
// CHECK: wave 0 of workgroup (5, 0, 0): the wave has not ended after [[STEPS]] instructions

.Lloop:
  s_cmp_ge_u32 s16, 5
  s_cbranch_scc1 .Lloop
