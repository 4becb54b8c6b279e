"""A matrix unit's departures are admitted on its own chips, and on no others."""

import tempfile

import numpy as np
from compare import count_outside, run_reference
from modules import module, one_op, shaped
from numpy_model import Kernel

FLUSHING = ["gfx90a", "gfx90a:sramecc+:xnack-", "amdgcn-amd-amdhsa:gfx90a"]
TRUNCATING = ["gfx1100", "gfx1103", "gfx1151", "gfx11-generic"]
OTHERS = ["", "gfx908", "gfx942", "gfx950", "gfx1030", "gfx1201", "gfx1250", "sm_90"]
random = np.random.default_rng(0)


def find_outside(text, arrays, arch, **model):
    with tempfile.TemporaryDirectory() as folder:
        for i, array in enumerate(arrays):
            np.save(f"{folder}/{i}.npy", np.array(array, np.float64))
        flags = [f"--input={folder}/{i}.npy" for i in range(len(arrays))]
        arguments, bounds = run_reference(text, f"--arch={arch}", *flags)
    return count_outside(Kernel(text, True, **model).run(arguments), bounds)


def check(text, arrays, unit, admitting):
    for arch in FLUSHING + TRUNCATING + OTHERS:
        outside = find_outside(text, arrays, arch, unit=unit)
        assert (outside == 0) == (arch in admitting), (text, arch, outside)


def dot(element, depth, size=4):
    operands = [shaped([size, depth], element), shaped([depth, size], element)]
    name = "dot" if element in ("f16", "bf16", "f32") else "quant_dot"
    return one_op(name, operands, shaped([size, size], "f32"))


# Denormal factors on either side, which large ones make visible.
small, large = np.full((4, 4), 2.0**-15), np.full((4, 4), 1024)
check(dot("f16", 4), [small, large], "flushing", FLUSHING)
check(dot("f16", 4), [large, small], "flushing", FLUSHING)
# A flushed factor times infinity is NaN.
check(dot("f16", 4), [small, large * np.inf], "flushing", FLUSHING)

# Whole numbers, whose sums f32 holds. Floats of 8 bits are multiplied as bf16.
whole = [random.integers(-8, 9, shape) for shape in [(4, 6), (6, 4)]]
for element in ("f16", "bf16", "f8E4M3FN"):
    check(dot(element, 6), whole, "truncating", TRUNCATING)


def get_width(text, arch):
    low, high, _ = run_reference(text, f"--arch={arch}")[1][0].reshape(-1, 3).T
    return high - low


# Other types gain no slack: f32 on either chip, and what becomes bf16 on gfx90a.
for element, arch in [("f32", "gfx1100"), ("f32", "gfx90a"), ("f8E5M2", "gfx90a")]:
    for depth in (16, 1024):
        text = dot(element, depth)
        assert (get_width(text, arch) == get_width(text, "")).all(), (element, arch)

# Sums that climb and cancel again and again lose the most, for their size.
for period in (2, 4, 16, 256):
    signs = np.resize(np.repeat([1, -1], period), 2048)
    a = random.integers(1, 17, (16, 2048)) * signs
    arrays = [a, random.integers(1, 17, (2048, 16))]
    assert not find_outside(dot("f16", 2048, 16), arrays, "gfx1100", unit="truncating")

# Denormal factors are aligned as if they were normal, which costs more bits.
arrays = [random.integers(-3, 4, (4, 6)) * 2.0**-24, random.normal(size=(6, 4))]
arrays[1] = arrays[1].astype(np.float16)
check(dot("f16", 6), arrays, "truncating", TRUNCATING + FLUSHING)


def attention(keys):
    """A module, scores that are all equal, and values that show one key."""
    text = module(
        [shaped([1, keys], "f32"), shaped([keys, 1], "f16")],
        ("softmax", ["%arg0"], shaped([1, keys], "f32"), "axis = 1"),
        ("convert", ["%0"], shaped([1, keys], "f16"), ""),
        ("dot", ["%1", "%arg1"], shaped([1, 1], "f32"), ""),
    )
    values = np.zeros((keys, 1))
    values[keys // 2] = 1
    return text, np.zeros((1, keys)), values


# With 8,192 keys every probability is a normal f16, so none may be lost.
text, *arrays = attention(2**13)
assert find_outside(text, arrays, "gfx90a", unit="flushing", faulty="%2")

# With 32,768 none is normal. Op by op they are all flushed, and a sweep flushes
# only the keys that score 9.7 below the best.
text, scores, values = attention(2**15)
check(text, [scores, values], "flushing", FLUSHING)
assert not find_outside(text, [scores, values], "gfx942", unit="flushing", sweeps=True)
scores[0, 1:] = -np.inf
scores[0, 2**14] = -10
assert not find_outside(text, [scores, values], "gfx90a", unit="flushing", sweeps=True)
assert find_outside(text, [scores, values], "gfx942", unit="flushing", sweeps=True)
