// Each wave writes its slots of LDS, reads another wave's and writes again.

// RUN: %launch %s gfx942 --waves 4
// RUN: %launch %s gfx1100 --waves 4
// RUN: %launch %s gfx1201 --waves 4

// RUN: %exits 1 %launch %s gfx942 --waves 4 --set NO_FIRST | FileCheck %s --check-prefix=FIRST
// RUN: %exits 1 %launch %s gfx1201 --waves 4 --set NO_FIRST | FileCheck %s --check-prefix=FIRST
// FIRST: error: {{.*}}'ds_{{write|store}}_b32 v1, v0' at test+0x{{[0-9a-f]+}}, wave {{[12]}} of workgroup (0, 0, 0):
// FIRST-SAME: LDS race: it writes LDS address 256, which wave 0 reads with 'ds_{{read|load}}_b32 v3, v2'
// FIRST-SAME: put a barrier between them

// RUN: %exits 1 %launch %s gfx950 --waves 4 --set NO_SECOND | FileCheck %s --check-prefix=SECOND
// SECOND: 'ds_read_b32 v3, v2' {{.*}} wave 1 {{.*}} LDS race: it reads LDS address 0, which wave 0 writes with 'ds_write_b32 v1, v3'

// A barrier does not wait for the write.
// RUN: %exits 1 %launch %s gfx942 --waves 4 --set LATE_WRITE | FileCheck %s --check-prefix=LATE
// RUN: %exits 1 %launch %s gfx1201 --waves 4 --set LATE_WRITE | FileCheck %s --check-prefix=LATE
// LATE: LDS race: {{.*}} still under way at the barrier, so wait for it before the barrier

// Nor for the read, but on CDNA no LDS instruction can overtake it.
// RUN: %exits 1 %launch %s gfx1100 --waves 4 --set LATE_READ | FileCheck %s --check-prefix=LATE
// RUN: %launch %s gfx942 --waves 4 --set LATE_READ

// RUN: %launch %s gfx942 --waves 4 --set NO_FIRST --no-hazards

  v_lshlrev_b32 v1, 2, v0
  v_xor_b32 v2, 256, v1
  ds_write_b32 v1, v0
.ifndef LATE_WRITE
  wait_lds
.endif
.ifndef NO_FIRST
  barrier
.endif
  ds_read_b32 v3, v2
.ifndef LATE_READ
  wait_lds
.endif
.ifndef NO_SECOND
  barrier
.endif
  wait_lds
  ds_write_b32 v1, v3
