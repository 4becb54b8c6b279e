# The errata of gfx10 to gfx12, with each thing that clears them.
#
# RUN: %python %s %root/lib/Verify/Simulator/WaitStates/RdnaRules.cpp

import sys

from cases import VALUS, check, expect, needs, pair, safe, until


def depctr(field):
    return f"s_waitcnt_depctr depctr_{field}(0)"


VALU = "v_mov_b32 v20, v21"
LOAD = "global_load_dword v1, v0, s[4:5]"
STORE = "global_store_dword v0, v1, s[4:5]"
LDS = "ds_read_b32 v2, v0"
CMPX = "v_cmpx_eq_u32 v0, v3"
NO_STORES = "s_waitcnt_vscnt null, 0"
BRANCH = "s_cbranch_scc0 1f; 1:"

SOURCES = (VALU, depctr("vm_vsrc"))
for rule, code, *cures in (
    ("vmem-sgpr-overwrite", f"{LOAD}; s_mov_b32 s4, 0", "s_waitcnt vmcnt(0)", *SOURCES),
    ("vmem-sgpr-overwrite", f"{STORE}; s_load_dword s5, s[0:1], 0", NO_STORES, VALU),
    ("vmem-sgpr-overwrite", f"{LDS}; s_mov_b32 exec_lo, 0", "s_waitcnt lgkmcnt(0)"),
    (
        "smem-sgpr-overwrite",
        "s_load_dword s2, s[4:5], 0; v_readfirstlane_b32 s4, v0",
        "s_mov_b32 null, 0",
        "s_waitcnt lgkmcnt(0)",
    ),
    (
        "exec-overwrite",
        f"s_mov_b32 s2, exec_lo; {CMPX}",
        depctr("sa_sdst"),
        "v_cmp_eq_u32 vcc_lo, v0, v3",
    ),
    ("lds-branch-vmem", f"{LDS}; {BRANCH}; {LOAD}", NO_STORES),
    ("vmem-branch-lds", f"{LOAD}; {BRANCH}; {LDS}", NO_STORES),
):
    until(rule, "gfx1010", code, *cures)
    safe("gfx1030", code)
safe("gfx1010", f"{LDS}; {LOAD}")
safe("gfx1010", "buffer_gl0_inv; s_and_saveexec_b32 s0, vcc_lo")
safe("gfx1010", f"s_mov_b32 s2, s3; {CMPX}")
# vmcnt does not count stores.
expect("gfx1010", f"{STORE}; s_waitcnt vmcnt(0); s_mov_b32 s4, 0", "vmem-sgpr")

GFX10 = "gfx1010 gfx1030"
ATOMIC = "global_atomic_fmax v0, v1, s[4:5]"
needs("atomic-denorm-mode", GFX10, f"{ATOMIC}; s_denorm_mode 0", 3)
safe(GFX10, f"{ATOMIC}; {VALU}; s_denorm_mode 0")
safe(GFX10, "global_atomic_add v0, v1, s[4:5]; s_denorm_mode 0")

PERMUTE = f"{CMPX}; v_nop; v_permlanex16_b32 v1, v2, s0, s1"
until("cmpx-permlane", "gfx1010 gfx1100 gfx1151 gfx1201 gfx1250", PERMUTE, VALU)
safe("gfx1030", PERMUTE)

for chips, a, b in (
    ("gfx1100 gfx1151 gfx11-generic", "v[0:7]", "v[16:23]"),
    ("gfx1201 gfx12-generic", "v[0:3]", "v[16:19]"),
):
    first = f"v_wmma_f32_16x16x16_f16 v[0:7], {b}, {b}, v[0:7]"
    second = f"v_wmma_f32_16x16x16_f16 v[24:31], {a}, {b}, v[24:31]"
    needs("wmma-factor", chips, f"{first}; {second}", 1, VALUS)
    expect(chips, f"{first}; s_nop 15; {second}", "wmma-factor")
    safe(chips, f"{first}; {first}; v_mov_b32 v20, v0")

EXP, USE = "v_exp_f32 v1, v0", "v_add_f32 v2, v1, v0"
needs("trans-use", "gfx1100 gfx11-generic", f"{EXP}; {USE}", 6, VALUS)
needs("trans-use", "gfx1100", f"{EXP}; v_exp_f32 v4, v0; {USE}", 6, VALUS)
for cure in (depctr("va_vdst"), "v_exp_f32 v4, v0; v_exp_f32 v5, v0", LDS):
    safe("gfx1100", f"{EXP}; {cure}; {USE}")
safe("gfx1151 gfx1201", f"{EXP}; {USE}")

WAVE64 = "gfx1100/64 gfx1151/64"


def forward(before, after, mask="s_mov_b64 exec, -1"):
    """Reads two VGPRs that were written on either side of a change of EXEC."""
    code = f"v_mov_b32 v1, 0; {'v_nop;' * before} {mask}; v_mov_b32 v2, 0;"
    return code + f"{'v_nop;' * after} v_add_f32 v3, v1, v2"


finding = pair("v_mov_b32", "v_add_f32", "7 of 8 VALU", "partial-forwarding")
expect(WAVE64, forward(2, 4), finding)
safe(WAVE64, forward(3, 0))
safe(WAVE64, forward(0, 5))
safe(WAVE64, forward(0, 0, "s_mov_b64 exec, -1; v_mov_b32 v2, 1; v_nop; v_nop"))
safe(WAVE64, forward(0, 0, f"s_mov_b64 exec, -1; {depctr('va_vdst')}"))
safe(WAVE64, forward(0, 0, "s_mov_b64 s[0:1], -1"))
safe("gfx1100", forward(0, 0, "s_mov_b32 exec_lo, -1"))

BY_SALU = "s_mov_b32 s4, 0; s_mov_b32 s6, s4"
BY_VALU = "v_readfirstlane_b32 s4, v0; v_mov_b32 v1, s4"
AS_MASK = "v_cndmask_b32 v2, v0, v1, s[4:5]"
until("mask-salu-write", WAVE64, BY_SALU, depctr("sa_sdst"), setup=AS_MASK)
until("mask-valu-write", WAVE64, BY_VALU, depctr("va_sdst"), setup=AS_MASK)
safe(WAVE64, f"v_mov_b32 v2, s4; {BY_SALU}")
safe("gfx1100", f"v_cndmask_b32 v2, v0, v1, s4; {BY_SALU}")

# On gfx12 any read by the VALU, of either register of the pair, is enough.
GFX12, READ = "gfx1201 gfx12-generic", "v_mov_b32 v2, s5"
SMEM = "s_load_b32 s8, s[0:1], 0"
until("sgpr-salu-write", GFX12, BY_SALU, depctr("sa_sdst"), SMEM, setup=READ)
SALU_READS = "s_mov_b32 s9, s8", "s_lshl_b32 s9, ttmp9, 6"
until(
    "sgpr-valu-write", GFX12, BY_VALU, depctr("va_sdst"), SMEM, *SALU_READS, setup=READ
)
SELECT = "v_cndmask_b32 v2, v0, v1, vcc_lo"
COMPARE = f"v_cmp_eq_u32 vcc_lo, v0, v1; {SELECT}"
until("sgpr-valu-write", GFX12, COMPARE, depctr("va_vcc"), setup=SELECT)
for code in (BY_SALU, BY_VALU):
    safe(GFX12, f"v_mov_b32 v2, s2; {code}")
    safe("gfx1100 gfx1250", f"{READ}; {code}")
# The read may be that of a loop's previous trip.
expect(GFX12, f"1: {BY_SALU}; {depctr('sa_sdst')}; {READ}; s_cbranch_scc0 1b", "salu")

check(*sys.argv[1:])
