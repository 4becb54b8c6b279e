# Scalar stores and atomics, and the loops in which a workgroup polls a flag.
#
# RUN: %python %s

import harness
from harness import Output


def attempt(body, arch="gfx942", options=(), **shape):
    args = [4, Output((8,), zero_prefill=True)]
    options = ["--step-limit=1000", *options]
    return harness.attempt(harness.assemble(body, arch), arch, args, options, **shape)


def refuses(status, cause, body, **rest):
    result = attempt(body, **rest)
    assert result.status == status and cause in result.text, result.text


# An atomic returns the old value only with glc.
body = """
  s_mov_b32 s20, 5
  s_mov_b32 s21, 9
  s_mov_b32 s22, 4
  s_mov_b32 s23, 30
  s_store_dwordx2 s[20:21], s[10:11], 0 glc
  wait_scalar
  s_atomic_dec s23, s[10:11], s22
  s_atomic_add s22, s[10:11], 0 glc
  wait_scalar
  s_store_dwordx2 s[22:23], s[10:11], 8 glc
  s_mov_b32 s24, 77
  s_mov_b32 s25, 0
  s_atomic_cmpswap s[24:25], s[10:11], 16
  s_atomic_cmpswap s[20:21], s[10:11], 20
"""
for arch in ("gfx906", "gfx950"):
    result = attempt(body, arch)
    assert result.outputs[0].tolist() == [9, 8, 5, 30, 77, 0, 0, 0], result.text

refuses(1, "which is not an output", "s_store_dword s16, s[8:9], 0 glc")
refuses(1, "outside the launch's buffers", "s_store_dword s16, s[10:11], 32 glc")
refuses(1, "aligned to its size", "s_atomic_add_x2 s[12:13], s[10:11], 4")
refuses(1, "missing wait", "s_atomic_add s16, s[10:11], 0 glc\n s_mov_b32 s20, s16")
refuses(2, "does not know", "s_store_dword s16, s[10:11], 0")

# Workgroup 0 sets a flag. Each waits for it, and then counts itself.
PROTOCOL = """
  s_mov_b32 s20, 1
  v_mov_b32 v1, 0
  s_cmp_eq_u32 s16, 0
  s_cbranch_scc0 1f
  s_store_dword s20, s[10:11], 0 glc
1:
  {}
  s_atomic_add s20, s[10:11], 4
"""
LOAD = "s_load_dword s21, s[10:11], 0 glc\n wait_scalar\n"
TEST_LAST = LOAD + "s_cmp_eq_u32 s21, 0\n s_cbranch_scc1 1b"
TEST_FIRST = f"""
  s_mov_b32 s21, 0
2:
  s_cmp_eq_u32 s21, 1
  s_cbranch_scc1 3f
  {LOAD}
  s_branch 2b
3:
"""
BY_LANE = """
  s_mov_b64 s[22:23], 0
2:
  s_sleep 1
  global_load_dword v2, v1, s[10:11] sc1
  wait_load
  v_cmp_ne_u32 vcc, 0, v2
  s_or_b64 s[22:23], vcc, s[22:23]
  s_andn2_b64 exec, exec, s[22:23]
  s_cbranch_execnz 2b
"""
for loop in (TEST_LAST, TEST_FIRST, BY_LANE):
    result = attempt(PROTOCOL.format(loop), grid=3)
    assert result.outputs[0][:2].tolist() == [1, 3], result.text
    # A sample sees no flag, and goes on.
    result = attempt(PROTOCOL.format(loop), options=["--sample"], grid=3)
    assert result.status == 0, result.text

# A full run does wait, and a load without glc is no way to poll.
refuses(1, "has not ended", f"1: {TEST_LAST}")
stale = PROTOCOL.format(TEST_LAST.replace(" glc", ""))
refuses(1, "global race", stale, grid=2)
refuses(1, "has not ended", stale, options=["--sample"])

# A sample runs all of a loop that counts, walks through memory or stores.
COUNT = "s_add_u32 s20, s20, 4\n s_cmp_lt_u32 s20, 32\n s_cbranch_scc1 1b"
USE = "s_add_u32 s20, s20, s21\n"
for loop in (
    LOAD,
    LOAD.replace("0 glc", "s20 glc") + USE,
    LOAD + USE + "s_atomic_add s20, s[10:11], 4\n",
):
    body = f"s_mov_b32 s20, 0\n 1: {loop} {COUNT}"
    full, sample = (attempt(body, options=flags) for flags in ([], ["--sample"]))
    assert sample.stats["instructions"] == full.stats["instructions"], loop
