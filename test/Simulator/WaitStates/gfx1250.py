# What runs beside gfx1250's vector unit.
#
# RUN: %python %s %root/lib/Verify/Simulator/WaitStates/Gfx1250Rules.cpp

import sys

from cases import SGPR_WRITES, VALUS, check, expect, needs, safe

CHIP = "gfx1250"


def dual(x):
    return f"v_dual_mov_b32 v100, v100 :: v_dual_mov_b32 {x}"


# Each writes v[0:7], and reads v17 as a factor.
F16 = "v_wmma_f32_16x16x32_f16 v[0:7], v[16:23], v[32:39], v[0:7]"
IU8 = "v_wmma_i32_16x16x64_iu8 v[0:7], v[16:23], v[32:39], v[0:7]"
MIXED = "v_wmma_f32_16x16x128_f8f6f4 v[0:7], {}, v[32:39], v[0:7]"
FP8 = MIXED.format("v[16:31]") + " matrix_b_fmt:MATRIX_FMT_FP4"
FP4 = MIXED.format("v[16:23]")
FP4 += " matrix_a_fmt:MATRIX_FMT_FP4 matrix_b_fmt:MATRIX_FMT_FP4"
SPARSE = "v_swmmac_{} v[0:7], v[16:23], v[32:47], {}"
DEPENDENT = "v_wmma_f32_16x16x32_f16 v[64:71], v[0:7], v[32:39], v[64:71]"
for kind, first, count in (
    ("wmma", F16, 4),
    ("wmma", FP4, 4),
    ("wmma", FP8, 8),
    ("wmma", IU8, 8),
    ("swmmac", SPARSE.format("f32_16x16x64_f16", "v48"), 2),
    ("swmmac", SPARSE.format("i32_16x16x128_iu8", "v[48:49]"), 4),
):
    needs(f"{kind}-wmma", CHIP, f"{first}; {DEPENDENT}", count + 1, VALUS)
    for use in ("v_mov_b32 v99, v1", "v_mov_b32 v1, 0", dual("v99, v1"), dual("v1, 0")):
        needs(f"{kind}-valu", CHIP, f"{first}; {use}", count, VALUS)
    for write in ("v_mov_b32 v17, 0", dual("v17, 0")):
        needs(f"{kind}-overwrite", CHIP, f"{first}; {write}", count, VALUS)
    safe(CHIP, f"{first}; {first}; v_mov_b32 v99, v17")
expect(CHIP, f"{F16}; s_nop 15; v_mov_b32 v99, v1", "0 of 4 VALU.*4 times v_nop")
NARROWING = "v_wmma_bf16f32_16x16x32_bf16 v[0:3], v[16:23], v[32:39], v[8:15]"
needs("wmma-addend", CHIP, f"{NARROWING}; v_mov_b32 v9, 0", 4, VALUS)

# The f32 form runs in the vector unit itself.
F32 = "v_wmma_f32_16x16x4_f32 v[0:7], v[16:17], v[32:33], v[0:7]"
needs("wmma-factor", CHIP, f"{F32}; {DEPENDENT}", 1, VALUS)
safe(CHIP, f"{F32}; v_mov_b32 v17, v1")

# s_set_vgpr_msb makes v1 stand for v257: bits 7:6 for a result, 1:0 for a source.
safe(CHIP, f"{F16}; s_set_vgpr_msb 1; v_mov_b32 v99, v1")
expect(CHIP, f"s_set_vgpr_msb 64; {F16}; s_set_vgpr_msb 1; v_mov_b32 v99, v1", "v257")

EXP = "v_exp_f32 v1, v3"
for use in ("v_mov_b32 v99, v1", dual("v99, v1")):
    needs("trans-result", CHIP, f"{EXP}; {use}", 1, VALUS)
for write in ("v_mov_b32 v3, 0", dual("v3, 0")):
    needs("trans-overwrite", CHIP, f"{EXP}; {write}", 1, VALUS)
safe(CHIP, f"{EXP}; v_rcp_f32 v3, v1")

WRITE, BASE = "s_mov_b32 s102, 0", "s_mov_b32 s0, src_flat_scratch_base_lo"
needs("scratch-base", CHIP, f"{WRITE}; {BASE}", 10, SGPR_WRITES)
safe(CHIP, f"{WRITE}; s_wait_alu depctr_sa_sdst(0) depctr_va_sdst(0); {BASE}")
safe(CHIP, f"{WRITE}; s_mov_b32 s0, src_flat_scratch_base_hi")

check(*sys.argv[1:])
