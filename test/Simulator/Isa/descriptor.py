# What the descriptors of hand-written kernels leave out.
#
# RUN: %python %s


import harness
from harness import Output

# VGPRs may go past accum_offset, unless the code has AGPRs, which are there.
STORE = """
  v_mov_b32 v{}, 7
  v_mov_b32 v1, 0
  global_store_dword v1, v{}, s[10:11]
"""
AGPR = "v_accvgpr_write_b32 a8, 0"


def store(reg, more=""):
    body = STORE.format(reg, reg) + more
    code = harness.assemble(body, "gfx942", vgprs=64, accum_offset=32)
    return harness.attempt(code, "gfx942", [4, Output((1,))])


assert store(63).outputs == [7]
assert store(31, AGPR).outputs == [7]
for result, cause in (
    (store(40, AGPR), "v40 is the same register as a8"),
    (store(64), "v64 is beyond the registers"),
):
    assert result.status == 1 and cause in result.text, result.text

# If the descriptor has no size for the arguments, that of the metadata counts.
METADATA = """
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: test
    .symbol: test.kd
    .kernarg_segment_size: {}
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 64
    .vgpr_count: 64
    .max_flat_workgroup_size: 64
.end_amdgpu_metadata
"""
for size in (16, 8):
    text = harness.TEMPLATE.format(
        generation=9, workgroup="s2", body=STORE.format(2, 2), vgprs=64, extra=""
    )
    text = text.replace(".amdhsa_kernarg_size 32", "") + METADATA.format(size)
    result = harness.attempt(harness.link(text, "gfx906"), "gfx906", [4, Output((1,))])
    if size == 16:
        assert result.outputs == [7], result.text
    else:
        assert result.status == 1 and "takes only 8 bytes" in result.text, result.text
