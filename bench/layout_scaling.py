#!/usr/bin/env python3
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Times tile-remove-layout-conversions on a growing DAG of elementwise ops.

The DAG starts from tiles in three layouts and ends in a store in a fourth. Each
op takes the one before it and a random earlier value. The time of a run without the
pass is subtracted.
"""

import argparse
import random
import resource
from pathlib import Path

from measuring import TOOLS, run

SIZES = [200, 500, 1000, 2000]
TILE, BUFFER = "tensor<64x64xf32>", "memref<16384xf32>"
INDICES = ["d0 * 64 + d1", "d0 + d1 * 64", "d0 * 128 + d1 * 2"]


def generate(count: int) -> str:
    rng = random.Random(0)
    lines = [
        f"%v{i} = tile.load %in <(64, 64) -> {index}> : {BUFFER} -> {TILE}"
        for i, index in enumerate(INDICES)
    ]
    for i in range(len(INDICES), len(INDICES) + count):
        op = rng.choice(["addf", "mulf", "subf"])
        other = rng.choice([rng.randrange(len(INDICES)), rng.randrange(i)])
        lines.append(f"%v{i} = arith.{op} %v{i - 1}, %v{other} : {TILE}")
    body = "\n".join(lines)
    return f"""func.func @dag(%in: {BUFFER}, %out: {BUFFER})
        attributes {{rock.arch = "gfx942", tile.waves = 4}} {{
      {body}
      tile.store %v{len(lines) - 1}, %out <(64, 64) -> d0 * 2 + d1 * 128>
          : {TILE}, {BUFFER}
      return
    }}"""


def time_passes(opt: Path, text: str, runs: int, *passes: str) -> float:
    """The least CPU milliseconds of a run. Unlike wall time, it bears a busy host."""
    command = [str(opt), "--verify-each=false", "--mlir-disable-threading", *passes]

    def get_used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return 1e3 * (usage.ru_utime + usage.ru_stime)

    def measure() -> float:
        start = get_used()
        run(*command, text=text)
        return get_used() - start

    return min(measure() for _ in range(runs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--opt", type=Path, default=TOOLS / "pumice-opt")
    parser.add_argument("--policy", default="cost")
    parser.add_argument("--runs", type=int, default=9, help="the best one counts")
    args = parser.parse_args()
    remove = f"--tile-remove-layout-conversions=policy={args.policy}"
    print("  ops  CPU ms  us an op")
    for size in SIZES:
        text = run(args.opt, "--tile-assign-layouts", text=generate(size))
        time = time_passes(args.opt, text, args.runs, remove)
        time -= time_passes(args.opt, text, args.runs)
        print(f"{size:5}{time:8.1f}{1e3 * time / size:10.1f}")


if __name__ == "__main__":
    main()
