# Each row of the ISA guides' table of wait states, one short and just enough.
#
# RUN: %python %s %root/lib/Verify/Simulator/WaitStates/Gfx9Rules.cpp

import sys

from cases import GFX9, MI300, check, needs, safe

OLDER = "gfx906 gfx908 gfx90a"

SET_MODE = "s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0"
GET_MODE = "s_getreg_b32 s1, hwreg(HW_REG_MODE)"
needs("setreg-getreg", GFX9, f"{SET_MODE}; {GET_MODE}", 2)
needs("setreg-setreg", GFX9, f"{SET_MODE}; {SET_MODE}", 2)
safe(GFX9, f"{SET_MODE}; s_getreg_b32 s1, hwreg(HW_REG_STATUS)")
needs("setvskip-getreg", GFX9, f"s_setvskip s0, s1; {GET_MODE}", 2)
needs("vskip-vector", GFX9, "s_setreg_b32 hwreg(HW_REG_MODE), s0; v_mov_b32 v0, 0", 2)
safe(GFX9, f"{SET_MODE}; v_mov_b32 v0, 0")
SET_TRAP = "s_setreg_b32 hwreg(HW_REG_TRAPSTS), s0"
needs("trapsts-rfe", GFX9, f"{SET_TRAP}; s_rfe_b64 s[2:3]", 1)

for use in ("s_movrels_b32 s1, s2", "s_sendmsg 1", "ds_read_addtid_b32 v1"):
    needs("m0-use", GFX9, f"s_mov_b32 m0, 0; {use}", 1)
needs("m0-use", MI300, "s_mov_b32 m0, 0; global_load_lds_dword v1, s[0:1]", 1)
needs("m0-use", "gfx906", "s_mov_b32 m0, 0; buffer_store_lds_dword s[0:3], 0 lds", 1)
safe(GFX9, "s_mov_b32 m0, 0; buffer_load_dword v1, s[0:3], 0 offen lds")
safe(GFX9, "s_mov_b32 m0, 0; ds_read_b32 v1, v0")

CMP = "v_cmp_eq_u32 vcc, v0, v1"
CMPX = "v_cmpx_eq_u32 vcc, v0, v1"
TO_S4 = "v_readfirstlane_b32 s4, v0"
needs("zero-flag", GFX9, f"{CMP}; v_mov_b32 v2, src_vccz", 5)
needs("zero-flag", GFX9, f"{CMPX}; v_mov_b32 v2, src_execz", 5)
needs("lane-select", GFX9, f"{TO_S4}; v_readlane_b32 s5, v1, s4", 4)
needs("lane-select", GFX9, f"{TO_S4}; v_writelane_b32 v1, 0, s4", 4)
SCALE = "v_div_scale_f32 v2, vcc, v0, v0, v1"
needs("div-fmas", GFX9, f"{SCALE}; v_div_fmas_f32 v3, v4, v5, v6", 4)
needs("sgpr-vmem", GFX9, f"{TO_S4}; buffer_load_dword v1, off, s[0:3], s4", 5)
needs("sgpr-vmem", GFX9, f"{TO_S4}; global_load_dword v1, v0, s[4:5]", 5)
safe(GFX9, f"{TO_S4}; global_load_dword v1, v0, s[6:7]")
safe(GFX9, f"{TO_S4}; s_add_u32 s4, s4, 4; global_load_dword v1, v0, s[4:5]")
safe("gfx1030 gfx1100", f"{TO_S4}; global_load_dword v1, v0, s[4:5]")

DPP = "v_add_f32_dpp v3, v1, v2 row_shr:1"
needs("dpp-source", GFX9, f"v_mov_b32 v1, 0; {DPP}", 2)
safe(GFX9, f"v_mov_b32 v2, 0; {DPP}")
needs("dpp-exec", GFX9, f"{CMPX}; {DPP}", 5)
safe(GFX9, f"{CMP}; {DPP}")

for store in (
    "buffer_store_dwordx4 v[4:7], v0, s[0:3], 0 offen",
    "buffer_atomic_cmpswap_x2 v[4:7], v0, s[0:3], 0 offen",
    "global_store_dwordx3 v0, v[4:6], s[0:1]",
    "flat_store_dwordx4 v[0:1], v[4:7]",
):
    needs("store-data", OLDER, f"{store}; v_mov_b32 v6, 0", 1)
    needs("store-data", MI300, f"{store}; v_mov_b32 v6, 0", 2)
    safe(GFX9, f"{store}; v_mov_b32 v0, v6")
safe(GFX9, "buffer_store_dwordx2 v[4:5], v0, s[0:3], 0 offen; v_mov_b32 v4, 0")
SOFFSET = "buffer_store_dwordx4 v[4:7], v0, s[0:3], s4 offen; v_mov_b32 v5, 0"
needs("store-data-soffset", MI300, SOFFSET, 1)
safe(OLDER, SOFFSET)

for rule, code, count in (
    ("sgpr-valu", f"{TO_S4}; v_add_f32 v1, s4, v1", 2),
    ("sgpr-valu", f"{CMPX}; v_mov_b32 v2, exec_lo", 2),
    ("exec-lane-access", f"{CMPX}; v_readfirstlane_b32 s4, v2", 4),
    ("readlane-source", "v_mov_b32 v1, 0; v_readlane_b32 s4, v1, 0", 1),
    ("trans-result", "v_exp_f32 v1, v0; v_add_f32 v2, v1, v0", 1),
    ("shifted-result", "v_mov_b32_sdwa v1, v0 dst_sel:WORD_1; v_mov_b32 v2, v1", 1),
    ("shifted-result", "v_mad_u16 v1, v0, v0, v0 op_sel:[0,0,0,1]; v_not_b32 v1, 0", 1),
):
    needs(rule, MI300, code, count)
    safe(OLDER, code)
safe(GFX9, f"{CMP}; v_addc_co_u32 v2, vcc, v2, v3, vcc")
safe(GFX9, f"{CMP}; v_cndmask_b32 v2, v2, v3, vcc")
safe(GFX9, "v_exp_f32 v1, v0; v_rcp_f32 v2, v1")
safe(GFX9, "v_mov_b32_sdwa v1, v0 src0_sel:WORD_1; v_mov_b32 v2, v1")
safe(GFX9, "v_pk_add_f16 v1, v0, v0 op_sel:[0,1]; v_mov_b32 v2, v1")

MI300X = "gfx942 gfx950"
LOW, HIGH = "v_cvt_pk_fp8_f32 v1, v2, v3", "v_cvt_pk_fp8_f32 v1, v4, v5 op_sel:[0,0,1]"
needs("shifted-result", MI300X, f"{HIGH}; {LOW}", 1)
safe(MI300X, f"{LOW}; {HIGH}")
FP4 = "v_cvt_scalef32_pk_fp4_f32 v1, v2, v3, v4"
needs("shifted-result", "gfx950", f"{FP4} op_sel:[0,0,1,0]; {FP4}", 1)
safe("gfx950", f"{FP4}; {FP4} op_sel:[0,0,1,0]")
MIXHI = "v_fma_mixhi_f16 v1, v2, v3, v4; v_mov_b32 v2, v1"
needs("mixhi-result", MI300X, MIXHI, 1)
safe(OLDER, MIXHI)
safe(MI300X, "v_fma_mixlo_f16 v1, v2, v3, v4 op_sel:[0,0,1]; v_mov_b32 v2, v1")

SWAP = "v_permlane32_swap_b32 v2, v3"
needs("permlane-exec", "gfx950", f"{CMPX}; {SWAP}", 4)
needs("permlane-source", "gfx950", f"v_mov_b32 v2, 0; {SWAP}", 2)
needs("permlane-source", "gfx950", f"v_mov_b32 v3, 0; {SWAP}", 2)
# A swap between the two counts as two.
safe("gfx950", f"v_mov_b32 v2, 0; v_permlane16_swap_b32 v4, v5; {SWAP}")
needs("permlane-source", "gfx950", f"v_mov_b32 v2, 0; v_mov_b32 v4, v5; {SWAP}", 2)
needs("permlane-source", "gfx950", f"v_permlane16_swap_b32 v2, v5; {SWAP}", 2)

check(*sys.argv[1:])
