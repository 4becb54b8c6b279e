# Buffer descriptors and their range check, narrow and transposing accesses, and
# loads that go straight to LDS.
#
# RUN: %python %s

import harness
import numpy as np
from harness import MAIN_TARGETS, Output

GFX9_FLAGS, RDNA_FLAGS = 0x00027000, 0x31014000
DATA = np.arange(1000, 1512, dtype="u4")
UNTOUCHED = 0xA5A5A5A5


def descriptors(arch, loads, stores, flags=None):
    """Puts the input's descriptor in s[20:23] and the output's in s[24:27]."""
    if flags is None:
        flags = GFX9_FLAGS if arch.startswith("gfx9") else RDNA_FLAGS
    return f"""
      s_mov_b64 s[20:21], s[8:9]
      s_mov_b32 s22, {loads}
      s_mov_b32 s23, {flags}
      s_mov_b64 s[24:25], s[10:11]
      s_mov_b32 s26, {stores}
      s_mov_b32 s27, {flags}
      s_mov_b32 s17, 0
    """


def run(arch, body, data=DATA, words=4, dtype="uint32"):
    output = Output((harness.wave_size(arch) * words,), dtype)
    code = harness.assemble(body, arch)
    return harness.run(code, arch, [data, output], lds=4096).outputs[0].tolist()


def copy(arch, loads, stores, flags=None, skip=0, store="buffer"):
    stored = {
        "buffer": "buffer_store_dwordx4 v[4:7], v1, s[24:27], s17 offen",
        "global": "global_store_dwordx4 v1, v[4:7], s[10:11]",
    }
    body = f"""
      v_lshlrev_b32 v1, 4, v0
      s_mov_b32 s18, {skip}
      buffer_load_dwordx4 v[4:7], v1, s[20:23], s18 offen
      wait_load
      {stored[store]}
    """
    return run(arch, descriptors(arch, loads, stores, flags) + body)


for arch in (*MAIN_TARGETS, "gfx906", "gfx908", "gfx90a", "gfx1010", "gfx1030"):
    size = 4 * harness.wave_size(arch)
    # The check is by dword, and a dword that is partly in range is lost.
    expected = [*DATA[:6], 0, 0, 0] + [UNTOUCHED] * (size - 9)
    assert copy(arch, 26, 39) == expected, arch
    # The scalar offset counts against the range.
    assert copy(arch, 16, 16, skip=8)[:4] == [1002, 1003, 0, 0], arch
    # A descriptor with no format is unbound.
    assert copy(arch, 512, 512, flags=0x30000000, store="global") == [0] * size, arch

for arch in ("gfx1100", "gfx1201"):
    assert copy(arch, 512, 512, GFX9_FLAGS, store="global") == [0] * 128, arch
    assert copy(arch, 512, 512, GFX9_FLAGS) == [UNTOUCHED] * 128, arch
    assert copy(arch, 512, 512, 0x31027000) == DATA[:128].tolist(), arch

for arch in (*MAIN_TARGETS, "gfx1250"):
    # Narrow loads extend or fill a half, and vectors need no alignment. On a chip
    # whose registers may have ECC, the other half is cleared.
    body = """
      v_mov_b32 v1, 0
      v_mov_b32 v5, 0x1111
      v_mov_b32 v6, 0x22222222
      global_load_sbyte v4, v1, s[8:9] offset:1
      global_load_short_d16_hi v5, v1, s[8:9] offset:2
      global_load_sbyte_d16 v6, v1, s[8:9] offset:3
      global_load_dword v7, v1, s[8:9] offset:2
      wait_load
      global_store_dwordx4 v1, v[4:7], s[10:11]
      global_store_short_d16_hi v1, v7, s[10:11] offset:16
      global_store_byte v1, v7, s[10:11] offset:18
    """
    got = run(arch, body, np.arange(0x80, 0x90, dtype="u1"))[:5]
    has_ecc = arch in ("gfx942", "gfx950", "gfx1250")
    halves = [0x83820000, 0xFF83] if has_ecc else [0x83821111, 0x2222FF83]
    assert got == [0xFFFFFF81, *halves, 0x85848382, 0xA5828584], arch

    # Offsets of the two-address forms count elements, or 64 of them.
    body = """
      v_lshlrev_b32 v1, 2, v0
      v_add_u32 v2, 100, v0
      ds_write2st64_b32 v1, v0, v2 offset0:1 offset1:3
      ds_read_b32 v4, v1 offset:256
      ds_read2_b32 v[6:7], v1 offset0:192 offset1:65
      ds_read_u8 v5, v1 offset:768
      wait_lds
      v_lshlrev_b32 v1, 4, v0
      global_store_dwordx4 v1, v[4:7], s[10:11]
    """
    assert run(arch, body)[20:24] == [5, 105, 105, 6], arch

    # What nothing has written is a NaN in every float format.
    body = """
      v_lshlrev_b32 v1, 3, v0
      ds_read_b32 v5, v1
      wait_lds
      global_store_dwordx2 v1, v[4:5], s[10:11]
    """
    for dtype, words in (("float16", 4), ("float32", 2), ("float64", 1)):
        cleared = Output((harness.wave_size(arch) * words,), dtype, zero_prefill=True)
        code = harness.assemble(body, arch)
        (got,) = harness.run(code, arch, [DATA, cleared], lds=4096).outputs
        assert np.isnan(got).all(), arch

# A load to LDS writes lane by lane from M0, and zeros where it is out of range.
for arch, suffix, words in (("gfx942", "", 1), ("gfx950", "x4", 4)):
    body = f"""
      v_mul_u32_u24 v1, {4 * words}, v0
      v_sub_u32 v2, {63 * 4 * words}, v1
      s_mov_b32 m0, 64
      buffer_load_dword{suffix} v2, s[20:23], 0 offen lds
      wait_load
      ds_read_b{32 * words} v[4:{3 + words}], v1 offset:64
      wait_lds
      global_store_dword{suffix} v1, v[4:{3 + words}], s[10:11]
    """
    got = run(arch, descriptors(arch, 60 * 4 * words, 0) + body, words=words)
    rows = np.vstack([np.zeros((4, words)), DATA[: 60 * words].reshape(60, -1)[::-1]])
    assert got == rows.ravel().tolist(), arch

# On gfx9 a stride means nothing without an index. With one, the size counts
# records, and an offset may leave its record.
for arch in ("gfx906", "gfx942"):
    for records, address, expected in (
        (12, "v3, s[20:23], 0 offen", [1000, 1001, 1002, 0]),
        (3, "v2, s[20:23], 0 idxen offset:4", [1001, 1003, 1005, 0]),
        (3, "v[2:3], s[20:23], 16 idxen offen", [1004, 1007, 1010, 0]),
    ):
        body = f"""
          s_or_b32 s21, s21, 8 << 16
          v_mov_b32 v2, v0
          v_lshlrev_b32 v3, 2, v0
          buffer_load_dword v4, {address}
          wait_load
          global_store_dword v3, v4, s[10:11]
        """
        got = run(arch, descriptors(arch, records, 0) + body)
        assert got[:4] == expected, (arch, address, got)

# Each group of 16 lanes reads rows of 16 elements, and a lane gets a column.
for bits in (8, 16):
    body = f"""
      v_lshlrev_b32 v1, 3, v0
      global_load_dwordx2 v[4:5], v1, s[8:9]
      wait_load
      ds_write_b64 v1, v[4:5]
      ds_read_b64_tr_b{bits} v[4:5], v1
      wait_lds
      global_store_dwordx2 v1, v[4:5], s[10:11]
    """
    data = (np.arange(4096 // bits) % 251).astype(f"uint{bits}")
    got = run("gfx950", body, data, 64 // bits, data.dtype.name)
    assert got == data.reshape(4, -1, 16).transpose(0, 2, 1).ravel().tolist()

body = """
  v_lshlrev_b32 v1, 4, v0
  global_load_tr_b128 v[4:7], v1, s[8:9]
  wait_load
  global_store_dwordx4 v1, v[4:7], s[10:11]
"""
data = np.arange(256, dtype="u2")
got = run("gfx1201", body, data, 8, "uint16")
assert got == data.reshape(4, 8, 8).transpose(0, 2, 1).ravel().tolist()

assert run("gfx1250", body.replace("_tr_", "_tr16_"), data, 8, "uint16") == got
through_lds = """
  v_lshlrev_b32 v1, 4, v0
  global_load_b128 v[4:7], v1, s[8:9]
  wait_load
  ds_store_b128 v1, v[4:7]
  ds_load_tr16_b128 v[4:7], v1
  wait_lds
  global_store_b128 v1, v[4:7], s[10:11]
"""
assert run("gfx1250", through_lds, data, 8, "uint16") == got

# A code object that rules ECC out keeps the other half.
body = """
  v_mov_b32 v1, 0
  v_mov_b32 v2, 0x1111
  global_load_short_d16_hi v2, v1, s[8:9]
  wait_load
  global_store_dword v1, v2, s[10:11]
"""
for ecc, low in (("+", 0), ("-", 0x1111)):
    code = harness.assemble(body, "gfx906", features=f"{ecc}sramecc")
    (got,) = harness.run(code, "gfx906", [DATA, Output((1,))]).outputs
    assert got == 1000 << 16 | low, ecc

# gfx10.1 gets a wide LDS access wrong unless it is aligned.
for arch, offset, status in (("gfx1010", 8, 0), ("gfx1010", 4, 1), ("gfx1030", 4, 0)):
    body = f"v_mov_b32 v1, {offset}\n ds_read_b64 v[2:3], v1"
    result = harness.attempt(harness.assemble(body, arch), arch, lds=64)
    assert result.status == status, result.text
    assert ("must be a multiple of 8" in result.text) == status
