// Waves may share a dword if they keep to their own bytes, write the same
// value, or all use atomics.

// RUN: %launch %s gfx942 --waves 2
// RUN: %exits 1 %launch %s gfx942 --waves 2 --set OVERLAP | FileCheck %s --check-prefix=OVERLAP
// RUN: %exits 1 %launch %s gfx942 --waves 2 --set DIFFER | FileCheck %s --check-prefix=DIFFER
// RUN: %exits 1 %launch %s gfx942 --waves 2 --set PEEK | FileCheck %s --check-prefix=PEEK
// OVERLAP: LDS race: it writes LDS address 1, which wave 0 writes with 'ds_write_b16
// DIFFER: LDS race: it writes LDS address 16, which wave 0 writes
// PEEK: LDS race: it updates LDS address 32, which wave 0 reads

  v_lshrrev_b32 v1, 6, v0
  v_mov_b32 v2, 0
.ifdef OVERLAP
  ds_write_b16 v1, v1
.else
  ds_write_b8 v1, v1
.endif
.ifdef DIFFER
  ds_write_b32 v2, v1 offset:16
.else
  ds_write_b32 v2, v2 offset:16
.endif
  ds_add_u32 v2, v0 offset:32
.ifdef PEEK
  ds_read_b32 v3, v2 offset:32
.endif
