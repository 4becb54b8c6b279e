# gfx90a's matrix and dot instructions flush 16-bit denormals, and gfx11's cut
# their terms short. No other chip's do.
#
# RUN: %python %s

import chips
import harness
import matrix
import numpy as np

rng = np.random.default_rng(1)


def to_bits(values, kind):
    """Pairs of 16-bit elements, along the last axis."""
    values = np.ascontiguousarray(values, "f4")
    halves = values.astype("f2") if kind == "f16" else values.view("u4") >> 16
    return (halves if kind == "f16" else halves.astype("u2")).view("u4")


def execute(arch, instruction, a, b, c):
    """Each lane has A in v[8:15], B in v[16:23], and C and D in v[24:31]."""
    data = np.zeros((harness.wave_size(arch), 3, 8), "u4")
    for index, operand in enumerate((a, b, np.array(c, "f4").view("u4"))):
        data[:, index] = operand
    moves = [(f"v[{8 + n}:{11 + n}]", f"offset:{4 * n}") for n in range(0, 24, 4)]
    body = ["v_mul_u32_u24 v1, 96, v0"]
    body += [f"global_load_dwordx4 {to}, v1, s[8:9] {at}" for to, at in moves]
    body += ["wait_load", instruction, "s_nop 15", "s_nop 7"]
    body += [f"global_store_dwordx4 v1, {to}, s[10:11] {at}" for to, at in moves[4:]]
    code = harness.assemble("\n".join(body), arch)
    args = [data, harness.Output(data.shape, "float32")]
    return harness.run(code, arch, args).outputs[0][:, 2]


def check_flush(arch, instruction, kind, terms):
    def compute(a, b, c):
        a, b = (to_bits([x, x], kind) for x in (a, b))
        return execute(arch, instruction, a, b, c)[0, 0]

    kept = arch != "gfx90a"
    least = 2.0**-14 if kind == "f16" else 2.0**-126
    assert compute(least, 4, 0) == 4 * terms * least, (arch, instruction)
    assert compute(least / 2, 4, 0) == kept * 2 * terms * least, (arch, instruction)
    assert compute(4, least / 2, 0) == kept * 2 * terms * least, (arch, instruction)
    assert compute(0, 0, 2.0**-127) == kept * 2.0**-127, (arch, instruction)
    if kind == "bf16":
        assert compute(least, 0.5 / terms, 0) == kept * least / 2, (arch, instruction)


OPERANDS = "v[24:27], v[8:9], v[16:17], v[24:27]"
DOT = "v_dot2_f32_f16 v24, v8, v16, v24"
for arch, bf16 in (("gfx90a", "bf16_1k"), ("gfx942", "bf16")):
    check_flush(arch, f"v_mfma_f32_16x16x16f16 {OPERANDS}", "f16", 16)
    check_flush(arch, f"v_mfma_f32_16x16x16{bf16} {OPERANDS}", "bf16", 16)
    check_flush(arch, DOT, "f16", 2)

# The example of ROCm/rocm-systems#12056.
a, b = to_bits([3, 8], "f16"), to_bits([8, 4], "f16")
assert execute("gfx1100", DOT, a, b, -1)[0, 0] == 55 + 2.0**-18
assert execute("gfx1030", DOT, a, b, -1)[0, 0] == 55


def get_terms(a, b, kind):
    for x, y in zip(a.T[:, :, None], b.T, strict=True):
        yield x * y, chips.get_alignment(x, kind) * chips.get_alignment(y, kind)


# Two instructions in a row give the bits of the model that the reference is
# tested with, on zeros, f16 denormals and terms of very unequal sizes.
for kind in ("f16", "bf16"):
    scales = 2.0 ** rng.integers(-22, 1, (2, 16, 16))
    a, b = rng.integers(-99, 100, (2, 16, 16)) * rng.choice([0, 1, 1, 1], 16) * scales
    wmma = f"v_wmma_f32_16x16x16_{kind} v[24:31], v[8:15], v[16:23], v[24:31]\n"
    factors = (np.tile(to_bits(x, kind), (2, 1)) for x in (a, b))
    got = execute("gfx1100", 2 * wmma, *factors, 0)
    expected = chips.truncating_sum(2 * list(get_terms(a, b, kind)))
    assert np.array_equal(got, expected[matrix.locate_result("gfx1100", 16, "f32")])
    assert not np.array_equal(expected, (2 * a @ b.T).astype("f4"))

# An infinity spoils its own row alone.
a, ones = np.ones((2, 32, 16))
a[[3, 19], 5] = np.inf
got = execute("gfx1100", wmma, to_bits(a, "bf16"), to_bits(ones, "bf16"), 1)
rows, _ = matrix.locate_result("gfx1100", 16, "f32")
assert np.array_equal(got, np.where(rows == 3, np.inf, 17))
