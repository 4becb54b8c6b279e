// A wave may end before a barrier, but may not go around it and work on.

// RUN: %launch %s gfx942 --waves 4
// RUN: %launch %s gfx942 --waves 4 --set LEAVE
// RUN: %launch %s gfx1201 --waves 4 --set LEAVE
// RUN: %exits 1 %launch %s gfx942 --waves 4 --set EVADE | FileCheck %s
// RUN: %exits 1 %launch %s gfx1201 --waves 4 --set EVADE | FileCheck %s
// CHECK: 's_barrier{{.*}}' at test+0x{{[0-9a-f]+}}, wave 1 of workgroup (0, 0, 0):
// CHECK-SAME: divergent barrier: wave 0 went past it to 'global_store_

  v_lshlrev_b32 v1, 2, v0
  ds_write_b32 v1, v0
  wait_lds
  v_readfirstlane_b32 s20, v0
  s_cmp_eq_u32 s20, 0
.ifdef LEAVE
  s_cbranch_scc1 .Lend
.endif
.ifdef EVADE
  s_cbranch_scc1 .Lstore
.endif
  barrier
.Lstore:
  global_store_dword v1, v0, s[10:11]
.Lend:
