"""Judges the reference's bounds with NumPy's model of a kernel.

Right kernels must lie inside the bounds, and the bounds must be narrow enough
to exclude a kernel that loses one term of any contraction.
"""

import argparse
import itertools
import re
import sys
import tempfile
from pathlib import Path

import numpy as np
from chips import UNITS
from numpy_model import CONVOLUTIONS, DOTS, Kernel
from pumice_tool import run


class Arguments(list):
    """The arrays of the arguments, and in `pools` those of pages by address."""


def run_reference(text, *flags):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "m.mlir").write_text(text)
        run("pumice-reference", folder / "m.mlir", folder, *flags)
        arguments, results = [
            [
                np.load(folder / f"{stem}{i}.npy")
                for i, _ in enumerate(folder.glob(stem + "*.npy"))
            ]
            for stem in ("arg", "result")
        ]
        arguments = Arguments(arguments)
        arguments.pools = {int(p.stem[4:]): np.load(p) for p in folder.glob("pool*")}
        return arguments, results


def bounds_for(text, *arrays):
    """The (lowest, highest, may be NaN) of the first result, on given inputs."""
    with tempfile.TemporaryDirectory() as folder:
        for i, array in enumerate(arrays):
            np.save(f"{folder}/{i}.npy", np.array(array, np.float64))
        flags = [f"--input={folder}/{i}.npy" for i in range(len(arrays))]
        return run_reference(text, *flags)[1][0]


def count_outside(results, bounds):
    count = 0
    for result, bound in zip(results, bounds, strict=True):
        low, high, nan = np.moveaxis(bound, -1, 0)
        inside = np.where(
            np.isnan(result), nan == 1, (low <= result) & (result <= high)
        )
        count += np.count_nonzero(~inside)
    return count


def find_faults(text, splits=1, drop=True, arch=""):
    arguments, bounds = run_reference(text, f"--split-k={splits}", f"--arch={arch}")
    unit = UNITS.get(arch)
    ways = (
        (False, True)
        if re.search(r"migraphx\.(softmax|reduce_max)", text)
        else (False,)
    )
    for rounds, sweeps in itertools.product((False, True), ways):
        # A chip may also keep a contraction off its matrix unit.
        kernel = Kernel(
            text, rounds, splits=splits, unit=unit if rounds else None, sweeps=sweeps
        )
        results = kernel.run(arguments)
        if count := count_outside(results, bounds):
            yield f"{count} right elements are out of bounds ({rounds=}, {sweeps=})"
    for op in Kernel(text, True).ops:
        if drop and op.name in DOTS | CONVOLUTIONS:
            results = Kernel(text, True, op.result, splits, unit).run(arguments)
            if not count_outside(results, bounds):
                yield f"{op.result} can lose a term unnoticed"


def report(cases, **options):
    """Checks (name, module) pairs, and exits with the outcome."""
    faults = [
        f"{name}: {fault}"
        for name, text in cases
        for fault in find_faults(text, **options)
    ]
    sys.exit("\n".join(faults) if faults else 0 if cases else "no modules")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", type=Path, nargs="+")
    parser.add_argument("--arch", default="")
    flags = parser.parse_args()
    report([(path, path.read_text()) for path in flags.modules], arch=flags.arch)
