# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Fit the estimate of registers to compiled kernels, and rewrite RegisterCosts.cpp.

The samples are configs from the tuning spaces of the models and of seeded layers. They
are kept in build/fitting, so delete that after a change to the kernels or to LLVM.
"""

import argparse
import json
import re
from concurrent.futures import ThreadPoolExecutor
from random import Random

from fitting import FOLDER, Estimator, Space, Table, list_spaces
from measuring import TOOLS, build, run
from vectors import Vector, np

TABLES = {
    "kCdna": ("gfx942", "gfx950"),
    "kRdna": ("gfx1201",),
    "kRdnaWithCopies": ("gfx1100",),
}
# Errors of more registers than this count less.
OUTLIER = 16
# The weight of a constant's distance from where it started, as a logarithm.
INERTIA = 0.5


def count_registers(space: Space, config: str) -> float:
    """What LLVM needed, spills included; 0 if the config had to be changed."""
    flags = ("--arch", space.target, "--perf-config", config, "-o", "-")
    command = (TOOLS / "pumice", "compile", space.module, *flags)
    if config not in run(*command, "--emit", "schedule", quiet=True):
        return 0
    text = run(*command, "--emit", "asm", quiet=True)
    return sum(map(int, re.findall(r"\.vgpr_(?:spill_)?count: +(\d+)", text)))


def sample(space: Space, count: int) -> Space:
    path = FOLDER / f"{space.module.stem}.{space.target}.registers.json"
    known = json.loads(path.read_text()) if path.exists() else {}
    flags = ("--arch", space.target, "--space", "full", "--list")
    configs = run(TOOLS / "pumice", "tune", space.module, *flags).split()
    Random(path.name).shuffle(configs)
    for config in configs[:count]:
        # This means the same, but is no first choice, which may not spill.
        config = config.replace("gridGroupSize=0", "gridGroupSize=4")
        if config not in known:
            known[config] = count_registers(space, config)
    path.write_text(json.dumps(known))
    space.truth = {config: count for config, count in known.items() if count}
    return space


def drop_other_tables(spaces: list[Space], constants: Vector) -> None:
    """A target may use two tables, depending on the kernel's instruction."""
    estimate = Estimator("registers", spaces)
    uses = iter(estimate(constants) == estimate.built_in)
    for space in spaces:
        space.truth = {key: x for key, x in space.truth.items() if next(uses)}


def fit(estimate: Estimator, start: Vector, steps: int) -> Vector:
    """Damped least squares, on the logarithms of the constants."""

    def get_residuals(change: Vector) -> Vector:
        errors = estimate(start * np.exp(change)) - estimate.truth
        softened = OUTLIER * np.arcsinh(errors / OUTLIER) / np.sqrt(len(errors))
        return np.concatenate([softened, INERTIA * change])

    change, nudge, identity = np.zeros_like(start), 0.02, np.eye(len(start))
    for _ in range(steps):
        residuals = get_residuals(change)
        nudged = [get_residuals(change + nudge * unit) for unit in identity]
        slopes = (np.array(nudged) - residuals) / nudge
        step = np.linalg.lstsq(slopes.T, -residuals, rcond=None)[0]
        change = min(
            (change + length * step for length in (1, 0.3, 0.1, 0)),
            key=lambda trial: float(np.square(get_residuals(trial)).sum()),
        )
    constants: Vector = start * np.exp(change)
    return constants


def report(spaces: list[Space], old: Vector, new: Vector) -> None:
    for group in dict.fromkeys(space.group for space in spaces):
        estimate = Estimator("registers", [s for s in spaces if s.group == group])
        before, after = (abs(estimate(x) - estimate.truth).mean() for x in (old, new))
        print(
            f"  {group}, {len(estimate.truth)} kernels: "
            f"{before:.1f} registers off in the mean; now {after:.1f}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--configs", type=int, default=8, help="of each space")
    parser.add_argument("--steps", type=int, default=15, help="0 only reports")
    args = parser.parse_args()

    build("pumice", "pumice-estimate")
    for name, targets in TABLES.items():
        table = Table("RegisterCosts.cpp", name)
        with ThreadPoolExecutor() as pool:
            spaces = list(
                pool.map(lambda s: sample(s, args.configs), list_spaces(targets))
            )
        old = table.read()
        drop_other_tables(spaces, old)
        spaces = [space for space in spaces if space.truth]
        fitted = [space for space in spaces if "held out" not in space.group]
        if args.steps:
            table.write(fit(Estimator("registers", fitted), old, args.steps))
        print(" and ".join(targets))
        report(spaces, old, table.read())


if __name__ == "__main__":
    main()
