#!/usr/bin/env python3
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Times tile-remove-layout-conversions on a growing DAG of elementwise ops.

The DAG starts from tiles in three layouts and ends in a store in a fourth. Each
op takes the one before it and a random earlier value.
"""

import argparse
import json
import random
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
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


def time_pass(opt: Path, text: str, policy: str) -> float:
    """Milliseconds, by MLIR's pass timer."""
    command = [
        str(opt),
        "--tile-assign-layouts",
        f"--tile-remove-layout-conversions=policy={policy}",
        "--verify-each=false",
        "--mlir-disable-threading",
        "--mlir-timing",
        "--mlir-timing-display=list",
        "--mlir-output-format=json",
    ]
    result = subprocess.run(
        command, input=text, text=True, capture_output=True, check=True
    )
    return next(
        1e3 * float(entry["wall"]["duration"])
        for entry in json.loads(result.stderr)
        if "RemoveLayoutConversions" in entry.get("name", "")
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--opt", type=Path, default=ROOT / "build/bin/pumice-opt")
    parser.add_argument("--runs", type=int, default=9, help="the best one counts")
    args = parser.parse_args()
    print(f"{'ms for ops:':12}" + "".join(f"{size:8}" for size in SIZES) + "  growth")
    for policy in ["first", "negligible", "cost"]:
        times = [
            min(time_pass(args.opt, text, policy) for _ in range(args.runs))
            for text in map(generate, SIZES)
        ]
        cells = "".join(f"{time:8.1f}" for time in times)
        print(f"{policy:12}{cells}{times[-1] / times[0]:7.1f}x")


if __name__ == "__main__":
    main()
