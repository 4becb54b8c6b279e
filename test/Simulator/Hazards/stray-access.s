// The input has 1024 bytes. The output has 256 dwords, two apart.

// RUN: %launch %s gfx942 --waves 4 --stride 2

// RUN: %exits 1 %launch %s gfx942 --waves 4 --stride 2 --set GAP | FileCheck %s --check-prefix=GAP
// RUN: %exits 1 %launch %s gfx942 --stride 2 --set WIDE | FileCheck %s --check-prefix=GAP
// GAP: 'global_store_{{.*}} wave 0 {{.*}} lane 0 stores {{[18]}} bytes at 0x{{[0-9a-f]+}} (byte {{[04]}} of 'arg1', which has 2044), in a gap between the output's elements

// RUN: %exits 1 %launch %s gfx942 --waves 4 --stride 2 --set PAST | FileCheck %s --check-prefix=PAST
// PAST: wave 3 {{.*}} lane 63 stores 4 bytes at {{.*}} (byte 2048 of 'arg1', which has 2044), outside the launch's buffers

// RUN: %exits 1 %launch %s gfx1100 --stride 2 --set INPUT | FileCheck %s --check-prefix=INPUT
// INPUT: stores 4 bytes at {{.*}} (byte 0 of 'arg0', which has 1024), which is not an output

// RUN: %exits 1 %launch %s gfx942 --stride 2 --set BEFORE --no-hazards | FileCheck %s --check-prefix=BEFORE
// BEFORE: lane 0 loads 4 bytes at {{.*}} (byte -1 of 'arg0', which has 1024), outside the launch's buffers

// RUN: %exits 1 %launch %s gfx942 --stride 2 --set NULL | FileCheck %s --check-prefix=NULL
// NULL: loads 4 bytes at 0x0 (from a null pointer

// RUN: %exits 1 %launch %s gfx942 --stride 2 --set ATOMIC | FileCheck %s --check-prefix=ATOMIC
// ATOMIC: an atomic must be aligned to its size

// RUN: %exits 1 %launch %s gfx942 --stride 2 --set LDS | FileCheck %s --check-prefix=LDS
// LDS: lane 63 reads 4 bytes at LDS address 4093, but the workgroup has 4096

// RUN: %exits 1 %launch %s gfx942 --stride 2 --set REGISTER | FileCheck %s --check-prefix=REGISTER
// REGISTER: v64 is beyond the registers that the kernel descriptor asks for

  v_lshlrev_b32 v1, 3, v0
  global_store_dword v1, v0, s[10:11]
.ifdef GAP
  global_store_byte v1, v0, s[10:11] offset:4
.endif
.ifdef WIDE
  global_store_dwordx2 v1, v[0:1], s[10:11]
.endif
.ifdef PAST
  global_store_dword v1, v0, s[10:11] offset:8
.endif
.ifdef INPUT
  global_store_dword v1, v0, s[8:9]
.endif
.ifdef BEFORE
  global_load_dword v2, v1, s[8:9] offset:-1
.endif
.ifdef NULL
  global_load_dword v2, v1, s[12:13]
.endif
.ifdef ATOMIC
  global_atomic_add v1, v0, s[10:11] offset:2
.endif
.ifdef LDS
  ds_read_b32 v2, v1 offset:3589
.endif
.ifdef REGISTER
  v_mov_b32 v64, 0
.endif
