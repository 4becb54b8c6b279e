// Each launch adds 1 to the last word of 16 MiB that the code object owns, and
// stores in its argument the old value plus a variable that starts as 100.
.text
.p2align 8
.globl count
.protected count
.type count,@function
count:
  s_load_dwordx2 s[0:1], s[0:1], 0
  s_getpc_b64 s[2:3]
  s_add_u32 s2, s2, launches@rel32@lo+4
  s_addc_u32 s3, s3, launches@rel32@hi+12
  s_getpc_b64 s[4:5]
  s_add_u32 s4, s4, start@rel32@lo+4
  s_addc_u32 s5, s5, start@rel32@hi+12
  s_load_dword s4, s[4:5], 0
  v_mov_b32 v1, 1
  global_atomic_add v1, v0, v1, s[2:3] sc0
  s_waitcnt vmcnt(0) lgkmcnt(0)
  v_add_u32 v1, s4, v1
  global_store_dword v0, v1, s[0:1]
  s_endpgm

.data
.p2align 2
start:
  .long 100

.bss
.p2align 2
  .zero (16 << 20) - 4
launches:
  .zero 4

.rodata
.p2align 6
.amdhsa_kernel count
  .amdhsa_kernarg_size 8
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 4
  .amdhsa_next_free_sgpr 8
  .amdhsa_accum_offset 4
.end_amdhsa_kernel
