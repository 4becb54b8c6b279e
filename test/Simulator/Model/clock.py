# The clock falls with the power drawn, and the report adds up.
#
# RUN: %python %s

import re
from math import isclose

import harness
from loops import MATRIX, UNITS, model, multiply

LONG = "s_mov_b32 s20, 400"
SMALL = multiply("gfx942", 32)
LARGE = "v_mfma_f32_32x32x8_f16 v[32:47], v[8:9], v[8:9], v[32:47]\n" * 16


def get_clock(stats):
    return stats["model"]["gigahertz"]


# AMD's gemms hold an MI300X at 1.16 to 1.48 GHz. Bare MFMAs move no data.
small, large = (model("gfx942", trip, trips=LONG) for trip in (SMALL, LARGE))
assert 1.16 < get_clock(small) < 1.6 and small["model"]["bound"] == "power"
assert isclose(small["modelled_cycles"], large["modelled_cycles"], rel_tol=0.05)
assert 1.04 < small["modelled_tflops"] / large["modelled_tflops"] < 1.2

# At the limit, the same work in more cycles takes little more time. The shares that
# AMD has published are from 0.13 to 0.35.
slower = model("gfx942", SMALL + "s_nop 15\n", trips=LONG)
more_time, more_cycles = (
    slower[key] / small[key] - 1 for key in ("modelled_microseconds", "modelled_cycles")
)
assert 0.13 < more_time / more_cycles < 0.4

# Part of the chip keeps its peak, as does a product with fewer and slower CUs.
assert get_clock(model("gfx942", SMALL, trips=LONG, grid=32)) == 2.1
other = model("gfx942", SMALL, trips=LONG, options=["--compute-units=80"])["model"]
assert (other["product"], other["gigahertz"], other["units"]) == ("MI308X", 1.42, 80)
assert other["bound"] == "matrix units"

for arch in MATRIX:
    stats = model(arch, multiply(arch, 32), trips=LONG)
    report, time = stats["model"], stats["modelled_microseconds"]
    in_grid = stats["modelled_cycles"] / report["gigahertz"] / 1000
    assert isclose(time, report["start_microseconds"] + in_grid, rel_tol=1e-3), arch
    each = 2 * 16 * 16 * (32 if arch == "gfx950" else 16)
    operations = UNITS[arch] * 4 * 400 * 32 * each
    assert isclose(stats["modelled_tflops"], operations / time / 1e6, rel_tol=1e-3)
    assert report["calibrated"] == arch.startswith("gfx9")

# Each --what-if is a time of its own, and a bad one is refused.
options = ["--what-if=launch=50", "--what-if", "launch=60, turnaround=500"]
first, second = model("gfx1100", "", options=options)["what_if_microseconds"]
assert isclose(second - first, 10)
for change, message in (
    ("lunch=1", "has no constant 'lunch'; it has issue, "),
    ("launch", "'launch' needs a number from "),
    ("cacheKib=0", "'cacheKib=0' needs a number from 0.32 to 3200, as in cacheKib=32"),
    ("cacheKib=nan", "needs a number"),
):
    code = harness.assemble("", "gfx942")
    result = harness.attempt(code, "gfx942", options=["--what-if", change])
    assert result.status == 1 and message in result.text, result.text

# Every chip has a card, and no launch is free.
refusal = harness.attempt(b"", "gfx803").text
chips = re.findall(r"gfx[\w-]+", refusal.partition("these chips are:")[2])
assert len(chips) > 30, refusal
for chip in chips:
    stats = harness.run(harness.assemble("", chip), chip, options=["--sample"]).stats
    assert 0.5 < stats["modelled_microseconds"] < 5 and stats["model"]["product"], chip
