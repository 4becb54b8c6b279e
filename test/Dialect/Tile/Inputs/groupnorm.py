"""A convolution's bias and group-norm statistics cost no trip of a tile through LDS."""

import math
import pathlib
import re
import sys

from pumice_tool import run
from tiles import WAVE_SIZES

CONFIG = "gemm:mPerBlock=128,nPerBlock=64,kPerBlock=32,numWaves=4,numStages=2"


def size(line):
    shape = re.search(r"tensor<([\dx]+)x[a-z]", line)[1]
    return math.prod(map(int, shape.split("x")))


def count_full_trips(module, target):
    flags = ["--arch", target, "--perf-config", CONFIG, "--emit", "tile"]
    lines = run("pumice", "compile", "-", *flags, text=module).split("\n")
    (bias,) = (line for line in lines if "tile.load %arg2" in line)
    dot = max(i for i, line in enumerate(lines) if "tile.dot" in line)
    full = size(lines[dot].split(" -> ")[-1])
    assert size(bias) <= 128 < full, bias

    end = next(i for i in range(dot, len(lines)) if lines[i].startswith("    }"))
    # The rounds of one trip store the same value.
    stores = [line for line in lines[end:] if "tile.lds_store" in line]
    staged = {line.split()[1]: size(line) for line in stores}
    assert all(count == full or count <= full / 8 for count in staged.values()), staged
    return sum(count == full for count in staged.values())


module = pathlib.Path(sys.argv[1]).read_text()
# Without the last result, the tile itself, nothing may be staged for wide stores.
statistics, count = re.subn(
    r", !migraphx.shaped<[^>]*>(\) attributes|\n)", r"\1", module
)
statistics, more = re.subn(r"(return %\d+, %\d+), %\d+", r"\1", statistics)
assert (count, more) == (2, 1)
for target in WAVE_SIZES:
    print(target, flush=True)
    assert count_full_trips(statistics, target) == 0
    assert count_full_trips(module, target) <= 1
