// On gfx11 both halves of the wave must hold the same A and B.

// RUN: %launch %s gfx1100
// RUN: %exits 1 %launch %s gfx1100 --set DIFFER | FileCheck %s
// CHECK: lanes 16-31 of v9 differ from lanes 0-15

.ifdef DIFFER
  v_mov_b32 v9, v0
.else
  v_and_b32 v9, 15, v0
.endif
  v_wmma_f32_16x16x16_f16 v[24:31], v[8:15], v[16:23], 0
