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
    for form in ("Wrapping", "Swapping", "PlainReset", "AtomicReset", "WriteThrough"):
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

    fails(arch, "NoReset", "counter not reset", "leaves at 8 and the next needs at 0")
    fails(arch, "ArrivalOrder", "unstable result", "of 'arg1'")
    fails(arch, "Accumulating", "in a second launch", "stale workspace")
    # Float atomics have no fixed order, and the outputs are those of one launch.
    assert np.allclose(output(arch, "FloatAtomics"), IN_ORDER, atol=1e-5), arch

# A store that goes through the L2 needs no write-back, but its own wave's wait.
for arch in ("gfx942", "gfx950"):
    fails(arch, "NoWait", NOT_RELEASED)

# Whatever the seed, another workgroup is the last in one of the two launches.
for seed in range(8):
    options = [f"--order-seed={seed}"]
    fails("gfx942", "LastByNumber", "of the workspace", options=options)
    fails("gfx942", "MarksTheLast", "unstable result", options=options)
    assert np.array_equal(output("gfx942", "Wrapping", options), IN_ORDER)

# The seed decides the order, and the host's threads do not.
sums = {
    (seed, threads): output(
        "gfx942", "FloatAtomics", [f"--order-seed={seed}", f"--threads={threads}"]
    ).tobytes()
    for seed in (1, 2)
    for threads in (1, 4)
}
assert sums[1, 1] == sums[1, 4] != sums[2, 1] == sums[2, 4]
reports = {
    fails("gfx942", "ArrivalOrder", options=[f"--threads={n}"]).split(".json: ")[1]
    for n in (1, 4)
}
assert len(reports) == 1

# Without the checks there is one launch, in the order of the numbers.
for form in ("NoReset", "ArrivalOrder", "Accumulating"):
    assert np.array_equal(output("gfx942", form, ["--no-hazards"]), IN_ORDER), form

# A tile has 8 KiB of partials.
too_large = {"defines": ["-DTILES=32768"], "status": 2}
fails("gfx942", "Wrapping", "writable memory, and at most 256 MiB", **too_large)
