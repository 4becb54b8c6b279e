# Workgroups may merge through memory that the code object owns, if any order of
# theirs gives the same bits and each launch leaves it fit for the next.
#
# RUN: %python %s

from pathlib import Path

import harness
import numpy as np
from harness import Output

SOURCE = Path(harness.__file__).with_name("merges.hip")
TILES, SPLIT = 3, 8
DATA = np.random.default_rng(1).normal(size=(TILES, SPLIT, 128)).astype("f4")

NOT_RELEASED = "that workgroup does not release it"
NOT_ACQUIRED = "this workgroup does not acquire it"


def attempt(arch, form, options=(), defines=()):
    code = harness.compile_hip(SOURCE, arch, "-std=c++20", *defines)
    out = Output((TILES, 128), "float32", zero_prefill=form == "FloatAtomics")
    options = [*options, *harness.options_for_clang(arch)]
    shape = {"symbol": f"sum{form}", "grid": TILES * SPLIT, "block": 128}
    return harness.attempt(code, arch, [DATA, out], options, **shape)


def output(arch, form, options=(), defines=()):
    result = attempt(arch, form, options, defines)
    assert result.status == 0, (arch, form, result.text)
    return result.outputs[0]


def fails(arch, form, *causes, options=(), defines=(), status=1):
    result = attempt(arch, form, options, defines)
    assert result.status == status, (arch, form, result.text)
    assert all(cause in result.text for cause in causes), (arch, form, result.text)
    return result.text


IN_ORDER = DATA.cumsum(1)[:, -1]
IN_PAIRS = DATA.reshape(TILES, 2, 2, 2, 128).sum(3).sum(2).sum(1)

for arch in ("gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201", "gfx1250"):
    for form in ("Wrapping", "PlainReset", "AtomicReset"):
        assert np.array_equal(output(arch, form), IN_ORDER), (arch, form)
    tree = output(arch, "Wrapping", defines=["-DFAN=2", "-DAPART=1"])
    assert np.array_equal(tree, IN_PAIRS), arch

    # From gfx10 to gfx12.0 the barrier's own wait is all that a release takes.
    if arch in ("gfx1100", "gfx1201"):
        assert np.array_equal(output(arch, "NoRelease"), IN_ORDER), arch
    else:
        fails(arch, "NoRelease", "of the workspace", NOT_RELEASED)
    fails(arch, "NoAcquire", "of the workspace", NOT_ACQUIRED)
    fails(arch, "Overrun", "of the workspace", "outside the launch's buffers")

# A tile has 8 KiB of partials.
too_large = {"defines": ["-DTILES=32768"], "status": 2}
fails("gfx942", "Wrapping", "writable memory, and at most 256 MiB", **too_large)
