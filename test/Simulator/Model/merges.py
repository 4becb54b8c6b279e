# Where the last workgroup to arrive merges, the time model has that work, the
# wait for the slowest, the fences and the turns at a counter.
#
# RUN: %python %s

from math import isclose
from pathlib import Path

import harness
from harness import Output

SOURCE = Path(harness.__file__).with_name("merges.hip")
ROW_BYTES = 512


def attempt(arch, form, options, unsplit, defines):
    defines = {"TILES": 1, "SPLIT": 8} | defines
    flags = [f"-D{name}={value}" for name, value in defines.items()]
    code = harness.compile_hip(SOURCE, arch, "-std=c++20", *flags)
    args = [1 << 30, Output((defines["TILES"] + unsplit, 128), "float32")]
    grid = defines["TILES"] * defines["SPLIT"] + unsplit
    options = [*options, *harness.options_for_clang(arch)]
    shape = {"symbol": f"sum{form}", "grid": grid, "block": 128}
    return harness.attempt(code, arch, args, options, **shape)


def model(arch, form="Wrapping", options=("--sample",), unsplit=0, **defines):
    result = attempt(arch, form, options, unsplit, defines)
    assert result.status == 0, (arch, form, defines, result.text)
    return result.stats


def microseconds(*args, **defines):
    return model(*args, **defines)["modelled_microseconds"]


def cost(arch, change, *args, **defines):
    """The microseconds that `change` to the constants adds."""
    options = ["--sample", f"--what-if={change}"]
    stats = model(arch, *args, options=options, **defines)
    return stats["what_if_microseconds"][0] - stats["modelled_microseconds"]


def merge_cost(arch, form="Wrapping", **defines):
    return microseconds(arch, form, **defines) - microseconds(
        arch, "NoMerge", **defines
    )


# A sample has the merges of every level, and gives the time of a full run.
for arch in ("gfx90a", "gfx942", "gfx1201", "gfx1250"):
    for form, defines in (
        ("Wrapping", {"TILES": 3, "SPLIT": 64, "FAN": 4, "APART": 1}),
        ("PlainReset", {"TILES": 3, "SPLIT": 64, "FAN": 4, "APART": 1}),
        ("NumberInLds", {"TILES": 3, "SPLIT": 64, "FAN": 4}),
        ("AtomicReset", {"LEADER": 100}),
    ):
        sampled, full = (model(arch, form, o, **defines) for o in (["--sample"], []))
        assert sampled["modelled_cycles"] == full["modelled_cycles"], (arch, form)
        for key in ("global_bytes_read", "global_bytes_written"):
            assert isclose(sampled[key], full[key], rel_tol=0.002), (arch, form, key)

# The merge waits for each partial in turn. With one L2 they are all in it, at 221
# cycles of 2.5 GHz. Of eight chiplets, seven are 116 ns further than 213 cycles of
# 2.1 GHz.
for arch, latency in (("gfx1100", 221 / 2.5), ("gfx942", 213 / 2.1 + 116 * 7 / 8)):
    each = 1000 * merge_cost(arch, SPLIT=64) / 64
    assert latency < each < 1.2 * latency, (arch, each)
    # It begins after the slowest of its group, whichever number that has.
    slow = {"SPLIT": 64, "FIRST_ROWS": 100}
    assert microseconds(arch, "NoMerge", **slow) > 64 * each / 1000
    assert isclose(1000 * merge_cost(arch, **slow) / 64, each, rel_tol=0.05), arch
    # The merges of several tiles run side by side, and those of levels do not.
    assert merge_cost(arch, SPLIT=64, TILES=8) < 1.2 * 64 * each / 1000, arch
    levels = 1000 * merge_cost(arch, SPLIT=512, FAN=8, SPACING=16)
    assert isclose(levels, 3 * 8 * each, rel_tol=0.25), (arch, levels)

# Workgroups that do not split can hide a merge.
assert merge_cost("gfx1100", SPLIT=64, unsplit=100_000) < 1

# Partials cross the fabric once more, unless their group is on one chiplet.
together, across = (model("gfx942", TILES=8, APART=apart) for apart in (1, 0))
extra = across["model"]["fabric_bytes"] - together["model"]["fabric_bytes"]
assert extra == 8 * 7 * ROW_BYTES
assert across["modelled_cycles"] > 1.1 * together["modelled_cycles"]
assert across["model"]["memory_bytes"] == together["model"]["memory_bytes"]
# Many rounds after they were written, they have left even a single L2.
rounds = {"TILES": 4096, "SPLIT": 2, "ROWS": 64}
late, soon = (model("gfx1100", APART=apart, **rounds)["model"] for apart in (1, 0))
assert late["fabric_bytes"] - soon["fabric_bytes"] >= 4096 * ROW_BYTES

# Each of 256 workgroups on a chiplet takes a turn to write its L2 back.
many = {"SPLIT": 2048}
assert isclose(cost("gfx950", "writeBackTurn=280", **many), 25.6, rel_tol=0.02)
assert abs(cost("gfx950", "writeBackTurn=280", "NoFences", **many)) < 0.001
assert model("gfx950", "NoMerge", **many)["model"]["bound"] == "atomics"
# Stores that go through the L2 wait for the fabric instead, but not for each other.
through = microseconds("gfx950", "WriteThrough", **many)
assert 0 < through - microseconds("gfx950", "NoFences", **many) < 1
# Only the last acquires, in both of its waves.
assert isclose(cost("gfx950", "invalidateTurn=1090", **many), 2, rel_tol=0.02)
assert microseconds("gfx1100") > microseconds("gfx1100", "NoFences")

# Arrivals take turns at a counter, and at the others of its line.
assert isclose(cost("gfx1100", "atomicTurn=110", **many), 204.8, rel_tol=0.02)
packed, spaced = (
    cost("gfx1100", "atomicTurn=110", TILES=16, SPLIT=32, SPACING=spacing)
    for spacing in (1, 16)
)
assert packed > 10 * spaced > 0
# In a compare-and-swap loop each needs a trip to the L2, before the same merge.
slower = microseconds("gfx1100", "Swapping", **many) - microseconds("gfx1100", **many)
assert isclose(slower, 2048 * (221 / 2.5 - 10) / 1000, rel_tol=0.02), slower

refused = attempt("gfx942", "Wrapping", ["--sample"], 1 << 20, {})
assert refused.status == 2 and "at most 1048576 are modelled" in refused.text
