// What is not simulated is refused as unsupported, but only if it is executed.

// RUN: %launch %s gfx942
// RUN: %exits 2 %launch %s gfx942 --set OPCODE | FileCheck %s --check-prefix=OPCODE
// RUN: %exits 2 %launch %s gfx942 --set MODIFIER | FileCheck %s --check-prefix=MODIFIER
// RUN: %exits 2 %launch %s gfx942 --set OPERAND | FileCheck %s --check-prefix=OPERAND
// RUN: %exits 2 %launch %s gfx942 --set ROUNDING | FileCheck %s --check-prefix=ROUNDING
// RUN: %exits 1 %launch %s gfx942 --set GARBAGE | FileCheck %s --check-prefix=GARBAGE
// OPCODE: 'v_cubeid_f32 v1, v2, v3, v4' at test+0x10, wave 0 of workgroup (0, 0, 0): the simulator does not know this instruction
// MODIFIER: 'v_mfma_{{.*}} blgp:1' {{.*}} the simulator does not know this instruction
// OPERAND: 'v_dot2c_f32_f16_e32 v1, src_vccz, v2' {{.*}} does not know
// ROUNDING: only rounding to nearest even
// GARBAGE: '.long 0xffffffff' {{.*}} the word is no instruction of gfx942

.ifdef OPCODE
  v_cubeid_f32 v1, v2, v3, v4
.endif
.ifdef MODIFIER
  v_mfma_f32_16x16x16_f16 v[4:7], v[0:1], v[2:3], 0 blgp:1
.endif
.ifdef OPERAND
  v_dot2c_f32_f16 v1, vccz, v2
.endif
.ifdef ROUNDING
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 3
.endif
.ifdef GARBAGE
  .long 0xffffffff
.endif
  s_endpgm
  v_cubeid_f32 v1, v2, v3, v4
