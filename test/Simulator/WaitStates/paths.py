# A rule holds on every path, the shortest included.
#
# RUN: %python %s

from cases import check, expect, safe

CHIP = "gfx942"
MFMA = "v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], v[0:3]"
READ = "v_mov_b32 v8, v3"


def short(code, found):
    expect(CHIP, code, f"'v_mov_b32.*'v_mfma.*with {found} of 7 wait states")


# s_nop N is N + 1 wait states, and any other instruction is one.
short(f"{MFMA}; s_nop 3; s_waitcnt 0; v_nop; {READ}", 6)
safe(CHIP, f"{MFMA}; s_nop 4; s_waitcnt 0; v_nop; {READ}")

# A branch that skips the wait.
short(f"{MFMA}; s_nop 4; s_cbranch_scc0 1f; s_nop 7; 1: {READ}", 6)
safe(CHIP, f"{MFMA}; s_nop 5; s_cbranch_scc0 1f; s_nop 7; 1: {READ}")

# The shorter arm is the one reported, whichever comes first.
DIAMOND = "{}; s_cbranch_scc0 1f; s_nop {}; s_branch 2f; 1: s_nop {}; 2: {}"
short(DIAMOND.format(MFMA, 0, 4, READ), 3)
short(DIAMOND.format(MFMA, 3, 0, READ), 2)
safe(CHIP, DIAMOND.format(MFMA, 4, 5, READ))

# A back edge, where the reader comes first in the code.
short(f"1: {READ}; {MFMA}; s_nop 4; s_cbranch_scc0 1b", 6)
safe(CHIP, f"1: {READ}; {MFMA}; s_nop 5; s_cbranch_scc0 1b")

# Neighbours in the code that no path joins, and code that none reaches.
safe(CHIP, f"s_cbranch_scc0 1f; {MFMA}; s_endpgm; 1: {READ}")
safe(CHIP, f"s_branch 1f; {MFMA}; {READ}; 1:")

# Into a function and back out of it.
CALL = "{}; s_call_b64 s[30:31], 1f; {}; s_endpgm; 1: {}; s_setpc_b64 s[30:31]"
short(CALL.format(MFMA, "", f"s_nop 4; {READ}"), 6)
short(CALL.format("", READ, f"{MFMA}; s_nop 4"), 6)
safe(CHIP, CALL.format(MFMA, READ, "s_nop 4"))

# A long branch, whose target is computed.
FAR = (
    "s_getpc_b64 s[4:5]; 1: s_add_u32 s4, s4, 2f - 1b; s_addc_u32 s5, s5, 0;"
    "{}; s_setpc_b64 s[4:5]; s_nop 15; 2: {}"
)
short(FAR.format(f"{MFMA}; s_nop 4", READ), 6)
safe(CHIP, FAR.format(f"{MFMA}; s_nop 5", READ))

# 2 ** 200 paths, and a loop in which no time passes, for a rule without a limit.
FORKS = "s_cbranch_scc0 1f; s_nop 0; 1:;" * 200 + "2: s_cbranch_scc0 2b"
WRITE = "v_mov_b32 v0, s4; s_mov_b32 s4, 0"
expect("gfx1201", f"{WRITE}; {FORKS}; v_mov_b32 v0, s4", "sgpr-salu-write")

check()
