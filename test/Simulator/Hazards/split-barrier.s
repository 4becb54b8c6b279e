// On gfx12 only what a wave did before it signalled is ordered by the barrier.

// RUN: %launch %s gfx1201 --waves 2
// RUN: %exits 1 %launch %s gfx1201 --waves 2 --set EARLY | FileCheck %s --check-prefix=RACE
// RUN: %exits 1 %launch %s gfx1201 --waves 2 --set NO_WAIT | FileCheck %s --check-prefix=RACE
// RUN: %exits 1 %launch %s gfx1201 --waves 2 --set NO_SIGNAL | FileCheck %s --check-prefix=SIGNAL
// RACE: LDS race
// SIGNAL: waits for a barrier that it has not signalled

  v_lshlrev_b32 v1, 2, v0
  v_xor_b32 v2, 128, v1
.ifdef EARLY
  s_barrier_signal -1
.endif
  ds_store_b32 v1, v0
  s_wait_dscnt 0
.ifndef EARLY
.ifndef NO_SIGNAL
  s_barrier_signal -1
.endif
.endif
.ifndef NO_WAIT
  s_barrier_wait -1
.endif
  ds_load_b32 v3, v2
