# The counters are exact, and bank conflicts follow each target's lane groups.
#
# RUN: %python %s

import harness
import numpy as np

body = """
  v_lshlrev_b32 v1, 4, v0
  s_mov_b32 s20, 3
.Lloop:
  global_load_dwordx4 v[4:7], v1, s[8:9]
  wait_load
  ds_write_b128 v1, v[4:7]
  ds_read_b64 v[2:3], v1
  wait_lds
  barrier
  v_mfma_f32_32x32x8_f16 v[16:31], v[2:3], v[2:3], 0
  s_sub_u32 s20, s20, 1
  s_cmp_lg_u32 s20, 0
  s_cbranch_scc1 .Lloop
  s_mov_b64 exec, 0xff
  global_store_short v1, v0, s[10:11]
"""
code = harness.assemble(body, "gfx942")
args = [2048, harness.Output((512,))]
shape = {"grid": 5, "block": 128, "lds": 2048}
full = harness.run(code, "gfx942", args, ["--threads=1"], **shape)
WAVES = 10
each = {"matrix": 3, "valu": 1, "salu": 14, "lds": 6, "vmem": 4, "total": 38}
assert full.stats["instructions"] == {key: WAVES * n for key, n in each.items()}
each = {
    "barriers": 3,
    "lds_bytes_moved": 3 * 64 * (16 + 8),
    "lds_conflict_cycles": 3 * 4,
    "global_bytes_read": 3 * 64 * 16,
    "global_bytes_written": 8 * 2,
    "matrix_cycles": 3 * 32,
}
assert {key: full.stats[key] / WAVES for key in each} == each
assert ["global", "bytes", "read", "30,720"] in map(str.split, full.text.splitlines())

# Where all workgroups are alike, a sample tells the same.
sampled = harness.run(code, "gfx942", args, ["--sample", "--profile"], **shape)
assert sampled.stats == full.stats | {"sampled": True}
(line,) = (line.split() for line in sampled.text.splitlines() if "ds_read" in line)
assert (line[1], line[3]) == ("3.0", "12"), line


def conflicts(arch, instruction, address):
    addresses = np.array([address(n) for n in range(harness.wave_size(arch))], "u4")
    body = f"""
      v_lshlrev_b32 v1, 2, v0
      global_load_dword v1, v1, s[8:9]
      wait_load
      {instruction}
    """
    run = harness.run(harness.assemble(body, arch), arch, [addresses], lds=32768)
    return run.stats["lds_conflict_cycles"]


READ32, READ64 = "ds_read_b32 v2, v1", "ds_read_b64 v[2:3], v1"
READ128, WRITE128 = "ds_read_b128 v[4:7], v1", "ds_write_b128 v1, v[4:7]"
for arch in harness.MAIN_TARGETS:
    assert conflicts(arch, READ32, lambda n: 4 * n) == 0
    assert conflicts(arch, READ64, lambda n: 8 * n) == 0
    assert conflicts(arch, READ128, lambda n: 16 * n) == 0
    assert conflicts(arch, WRITE128, lambda n: 16 * n) == 0
    # Readers of one dword share it.
    assert conflicts(arch, READ32, lambda n: 0) == 0
    assert conflicts(arch, "ds_read_u16 v2, v1", lambda n: 2 * n) == 0

# A column of a matrix with rows of 128 bytes: gfx950 has twice the banks.
for arch, cycles in {"gfx942": 62, "gfx950": 31, "gfx1100": 31, "gfx1201": 31}.items():
    assert conflicts(arch, READ32, lambda n: 128 * n) == cycles, arch
PAIR = "ds_read2_b64 v[4:7], v1 offset1:1"
assert conflicts("gfx942", PAIR, lambda n: 128 * n) == 2 * 4 * 15


def served_with_first_lane(arch, instruction):
    """The lanes that conflict with lane 0 when all others read elsewhere."""
    return [
        lane
        for lane in range(4, 36, 4)
        if lane < harness.wave_size(arch)
        and conflicts(arch, instruction, lambda n, x=lane: {0: 0, x: 256}.get(n, 16))
    ]


assert served_with_first_lane("gfx942", READ128) == [20]
assert served_with_first_lane("gfx1100", READ128) == [20]
assert served_with_first_lane("gfx950", READ128) == [12, 20, 24]
assert served_with_first_lane("gfx1201", READ128) == [4]
assert served_with_first_lane("gfx942", WRITE128) == [4]
