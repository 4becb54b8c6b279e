// Workgroup i stores i + 1 at i GiB into its argument.
.text
.p2align 8
.globl mark
.protected mark
.type mark,@function
mark:
  s_load_dwordx2 s[0:1], s[0:1], 0
  v_mov_b32 v2, 0x40000000
  s_waitcnt lgkmcnt(0)
  v_mov_b64 v[0:1], s[0:1]
  v_mad_u64_u32 v[0:1], vcc, s2, v2, v[0:1]
  v_add_u32 v2, s2, 1
  global_store_dword v[0:1], v2, off
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel mark
  .amdhsa_kernarg_size 8
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 4
  .amdhsa_next_free_sgpr 8
  .amdhsa_accum_offset 4
.end_amdhsa_kernel
