# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Time Pumice's first choice beside aiter's assembly kernels, on aiter's own shapes.

Both sides run in the simulator, on the card and with the caches that the shape was
measured with. Each shape has the kernel that aiter's tuner found fastest for it.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from random import Random

from aiter_kernels.launches import describe_launch
from aiter_kernels.modules import describe_module
from aiter_kernels.rows import Attention, Row, read_rows
from calibration.timing import group, model_row, was_warm
from measuring import (
    build,
    geometric_mean,
    map_in_parallel,
    measure_module,
)

FAMILIES = ("attention", "bf16", "i8", "fp4")
# The product that has so many CUs, if that is not the chip's usual one.
PRODUCTS = {("gfx942", 80): "MI308X"}


def draw_rows(rows: Sequence[Row], count: int, seed: int) -> list[Row]:
    """Up to `count` shapes of each family on each chip."""
    drawn: list[Row] = []
    for members in group(rows, lambda row: (row.chip, row.family)).values():
        drawn += Random(seed).sample(members, min(count, len(members)))
    return sorted(drawn, key=lambda row: (row.family, row.chip, row.flops))


def time_pumice(row: Row, checkout: Path) -> float:
    flags = [f"--compute-units={row.compute_units}"]
    flags += ["--warm"] if was_warm(row, describe_launch(row, checkout)) else []
    card = PRODUCTS.get((row.chip, row.compute_units), row.chip)
    stats = measure_module(describe_module(row), card, *flags)
    return float(stats["modelled_microseconds"])


def describe_shape(row: Row) -> str:
    problem = row.problem
    if not isinstance(problem, Attention):
        return f"{problem.m}x{problem.n}x{problem.k}"
    return (
        f"{problem.batch}x{problem.query_heads}/{problem.key_heads}"
        f"x{problem.queries}x{problem.keys}" + (", causal" if problem.causal else "")
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="the root of ROCm/aiter")
    parser.add_argument("--family", nargs="+", choices=FAMILIES, default=FAMILIES)
    parser.add_argument("--count", type=int, default=24, help="for a family on a chip")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    try:
        listed = read_rows(args.checkout)
    except ValueError as error:
        parser.error(str(error))

    build("pumice")
    wanted = [row for row in listed if row.family in args.family]
    rows = draw_rows(wanted, args.count, args.seed)

    def measure(row: Row) -> tuple[float, float]:
        theirs = model_row(row, args.checkout, ())["modelled_microseconds"]
        return time_pumice(row, args.checkout), theirs

    print("| Family | Chip | CUs | Shape | Pumice µs | aiter µs | Faster |")
    print("|---" * 7 + "|")
    ratios: dict[Row, float] = {}
    for row, (ours, theirs) in zip(rows, map_in_parallel(measure, rows), strict=True):
        ratios[row] = theirs / ours
        print(
            f"| {row.family} | {row.chip} | {row.compute_units} | {describe_shape(row)}"
            f" | {ours:.1f} | {theirs:.1f} | {ratios[row]:.2f}x |",
            flush=True,
        )

    print("\n| aiter's time over Pumice's | Shapes | Geometric mean | Worst | Best |")
    print("|---" * 5 + "|")
    parts = group(rows, lambda row: f"{row.family}, {row.chip}")
    parts["All gemms"] = [row for row in rows if row.family != "attention"]
    for name, members in parts.items():
        if own := [ratios[row] for row in members]:
            cells = (f"{x:.2f}x" for x in (geometric_mean(own), min(own), max(own)))
            print(f"| {name} | {len(own)} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
