# `pumice sim` on good launch files, and what it says about bad ones.
#
# RUN: rm -rf %t && mkdir %t && %python %s %t

import copy
import json
import sys
from pathlib import Path

import harness
import numpy as np
from pumice_tool import attempt

# Adds the scalar argument to each of 64 dwords.
BODY = """
  v_lshlrev_b32 v1, 2, v0
  global_load_dword v2, v1, s[8:9]
  wait_load
  v_add_f32 v2, s12, v2
  global_store_dword v1, v2, s[10:11]
"""
METADATA = """
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - {.name: test, .symbol: test.kd, .max_flat_workgroup_size: 32, .wavefront_size: 64,
     .kernarg_segment_size: 32, .kernarg_segment_align: 8, .sgpr_count: 64,
     .vgpr_count: 64, .group_segment_fixed_size: 0, .private_segment_fixed_size: 0}
.end_amdgpu_metadata
"""
folder = Path(sys.argv[1])
code = harness.assemble(BODY, "gfx942")
data = np.arange(64, dtype="f4").reshape(4, 16)
path = harness.write_launch(folder, code, "gfx942", [data, harness.Output((4, 16))])
np.save(folder / "expected.npy", data + 1)
GOOD = json.loads(path.read_text()) | {"kernarg_bytes": 32}
GOOD["args"][1] |= {"dtype": "float32", "file": "expected.npy"}
ONE = {"name": "one", "role": "scalar", "offset": 16, "size": 4, "value": 0x3F800000}
GOOD["args"].append(ONE)


def sim(status, text, *options, arg=None, **changes):
    """Runs the good launch with `changes` to it, or to argument `arg`."""
    launch = copy.deepcopy(GOOD)
    entry = launch if arg is None else launch["args"][arg]
    entry |= changes
    for key in [key for key, value in changes.items() if value is None]:
        del entry[key]
    path.write_text(json.dumps(launch))
    return run(status, text, path, *options)


def run(status, text, *words):
    done = attempt("pumice", "sim", *words).check(status)
    assert text in done.printed, (text, done.printed)
    return done.output


def saved(name, array):
    np.save(folder / name, array)
    return name


# Results are compared with the expected ones, within their tolerance.
sim(0, "output 'arg1' matches: 64 elements")
near = saved("near.npy", data + 1 + (data == 19) / np.float32(4))
sim(1, "wrong in 1 of 64 elements: element (1, 3) is 20, not 20.25", arg=1, file=near)
sim(0, "largest error 0.25", arg=1, file=near, atol=0.25)
sim(0, "largest error 0.25", arg=1, file=near, rtol=0.02)
sim(1, "is wrong in 32 of 64 elements: element (2, 0) is nan", block=[32, 1, 1])
sim(0, "no output was checked", arg=1, file=None)

# Files hold the logical shape, in any order that NumPy writes.
sim(0, "matches", arg=0, file=saved("f.npy", np.asfortranarray(data)))
sim(0, "matches", arg=0, file=saved("big.npy", data.astype(">f4")))
turned = {"shape": [16, 4], "strides": [1, 16]}
sim(0, "matches", arg=0, file=saved("t.npy", data.T.copy()), **turned)
sim(0, "matches", arg=1, file=saved("t.npy", data.T + 1), **turned)
for version in ((2, 0), (3, 0)):
    with open(folder / "v.npy", "wb") as file:
        np.lib.format.write_array(file, data, version)
    sim(0, "matches", arg=0, file="v.npy")
# bf16 travels as float32; here each pair of them makes one of the inputs.
pairs = np.stack([0 * data, data], axis=-1)
sim(0, "matches", arg=0, file=saved("b.npy", pairs), dtype="bfloat16")
sim(0, "matches", "--save-outputs", folder / "new" / "folder")
assert np.array_equal(np.load(folder / "new" / "folder" / "arg1.npy"), data + 1)

# Without a file the data is synthetic, at any size or none.
for size in ({"bytes": 256}, {"bytes": 5 << 30}, {}):
    stats = sim(0, "", "--sample", "--stats-json=-", arg=0, file=None, **size)
    assert json.loads(stats)["modelled_cycles"] > 500
sim(1, "byte 252 of 'arg0', which has 255", "--sample", arg=0, file=None, bytes=255)
sim(0, "modelled cycles", "--sample", grid=[1 << 24, 1, 1])

# Wrong launch files.
run(1, "cannot read", folder / "absent.json")
(folder / "broken.json").write_text('{"arch": ')
run(1, "broken.json: not valid JSON", folder / "broken.json")
sim(1, "launch.json: the key 'symbol' is missing", symbol=None)
sim(1, "'grid' must be a list of three positive", grid=[4, 0, 1])
sim(1, "args[0]: 'role' must be input, output", arg=0, role="both")
sim(1, "args[1]: 'arg1' overlaps 'arg0'", arg=1, offset=4)
sim(1, "args[2]: it ends at byte 20, but 'kernarg_bytes' is 16", kernarg_bytes=16)
sim(1, "'strides' needs a 'shape' of the same length", arg=1, strides=[1])
sim(1, "'dtype' must be a NumPy type name", arg=1, dtype="half")
sim(1, "has no kernel 'other'; it has test", symbol="other")
sim(1, "is for gfx950, but the code object was built for gfx942", arch="gfx950")
sim(0, "matches", arch="amdgcn-amd-amdhsa:gfx942:xnack-")
sim(2, "'gfx900' is not simulated", arch="gfx900")
sim(1, "wave size of 32, but the kernel was built for 64", wave_size=32)
sim(1, "the block has 2048 work-items", block=[64, 32, 1])
sim(2, "needs 65537 bytes of LDS, but gfx942 has 65536", dynamic_lds_bytes=65537)

# Wrong arrays.
sim(1, "holds float32 (4, 16), but the launch file needs", arg=0, shape=[64])
sim(1, "but the launch file needs float16 (4, 16)", arg=0, dtype="float16")
sim(1, "does not fit in the 8 bytes", arg=0, bytes=8)
sim(1, "not a .npy file", arg=0, file="kernel.hsaco")
sim(2, "'<c8' is not a plain", arg=0, file=saved("c.npy", data.astype("c8")))
(folder / "short.npy").write_bytes((folder / "in0.npy").read_bytes()[:-1])
sim(1, "256 bytes, but the file holds 255; it is truncated", arg=0, file="short.npy")

# Wrong code objects.
sim(1, "cannot read the code object", hsaco="absent.hsaco")
sim(1, "not an ELF file", hsaco="in0.npy")
for length in (10, 100, len(code) // 2, len(code) - 1):
    (folder / "short.hsaco").write_bytes(code[:length])
    sim(1, "the code object is truncated or damaged", hsaco="short.hsaco")

# The metadata is obeyed, and refused if one of its keys is a map.
broken = harness.assemble(BODY + METADATA, "gfx942")
assert b"\xaeamdhsa.version" in broken
(folder / "odd.hsaco").write_bytes(broken)
sim(
    1, "the block has 64 work-items, but the kernel takes at most 32", hsaco="odd.hsaco"
)
(folder / "odd.hsaco").write_bytes(broken.replace(b"\xaeamdhsa.v", b"\x80amdhsa.v"))
sim(1, "its metadata cannot be read", hsaco="odd.hsaco")

# A failed launch leaves an older stats file alone.
stats = folder / "stats.json"
stats.write_text("old")
sim(1, "no kernel", "--stats-json", stats, symbol="other")
assert stats.read_text() == "old"
sim(1, "cannot write", "--stats-json", folder / "absent" / "stats.json")
