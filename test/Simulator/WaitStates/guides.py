# Without --allow-slack, the counts of the guides hold where hardware needs less.
#
# RUN: %python %s

from cases import check, needs

MFMA = "v_mfma_f32_16x16x16_f16 v[0:3], v[8:9], v[8:9], v[0:3]"
PACKED = "v_pk_mul_f32 v[70:71], v[72:73], v[74:75]"

for chips, count in (("gfx942", 7), ("gfx950", 8)):
    needs("xdl-valu", chips, f"{MFMA}; v_mov_b32 v100, v0", count)
    needs("xdl-valu", chips, f"{MFMA}; {PACKED}; v_mov_b32 v100, v3", count)
SWAPS = "v_permlane16_swap_b32 v4, v5; v_permlane16_swap_b32 v2, v3"
needs("permlane-source", "gfx950", f"v_mov_b32 v2, 0; {SWAPS}", 2)
check(options=())
