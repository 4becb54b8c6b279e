# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Fit one chip's constants, by damped Gauss-Newton steps on their logarithms."""

import sys
from collections.abc import Sequence
from pathlib import Path

from aiter_kernels.rows import Row
from vectors import Vector, np

from .timing import Constants, group, model_rows

# The rows that are taken of each code object on each product.
ROWS_EACH = 8
STEPS = 6
# The model is not smooth, so slopes are taken over a wide interval.
INTERVAL = 0.12
# An error counts by its square up to this, and linearly beyond.
ROBUST = 0.1
# The pull towards the start, which holds a constant that the rows say nothing about.
DAMPING = 0.02
LONGEST_STEP = 0.5


def choose(rows: Sequence[Row]) -> list[Row]:
    """A few rows of each code object, from its shortest times to its longest."""
    chosen = []
    for own in group(rows, lambda row: (row.code_object, row.compute_units)).values():
        own.sort(key=lambda row: row.microseconds)
        count = min(len(own), ROWS_EACH)
        chosen += [own[(2 * i + 1) * len(own) // (2 * count)] for i in range(count)]
    return chosen


def weigh(rows: Sequence[Row]) -> Vector:
    """Each family on each product has the same say, unless it has very few rows."""
    sizes = group(rows, lambda row: (row.family, row.compute_units))
    weights = np.array(
        [1 / max(len(sizes[row.family, row.compute_units]), ROWS_EACH) for row in rows]
    )
    return np.asarray(weights / weights.sum())


def get_loss(errors: Vector, weights: Vector) -> float:
    return float(weights @ (np.hypot(errors, ROBUST) - ROBUST))


def fit(rows: Sequence[Row], checkout: Path, start: Constants) -> dict[str, float]:
    rows = choose(rows)
    weights = weigh(rows)

    def name(point: Vector) -> dict[str, float]:
        pairs = zip(start, np.exp(point), strict=True)
        return {key: float(f"{value:.3g}") for key, value in pairs}

    def get_errors(points: Sequence[Vector]) -> Vector:
        """For each point and row, the logarithm of modelled over measured time."""
        stats = model_rows(rows, checkout, [name(point) for point in points])
        modelled = np.array([one["what_if_microseconds"] for one in stats]).T
        return np.asarray(np.log(modelled / [row.microseconds for row in rows]))

    point = np.log(list(start.values()))
    axes = np.eye(len(point))
    for _ in range(STEPS):
        errors, *moved = get_errors([point, *(point + INTERVAL * axes)])
        slopes = (np.array(moved) - errors) / INTERVAL
        scaled = slopes * weights / np.hypot(errors, ROBUST)
        steps = [
            np.linalg.solve(scaled @ slopes.T + damping * axes, -scaled @ errors)
            for damping in (DAMPING / 10, DAMPING, DAMPING * 10)
        ]
        tries = [point + step.clip(-LONGEST_STEP, LONGEST_STEP) for step in steps]
        losses = [get_loss(one, weights) for one in get_errors(tries)]
        if min(losses) > 0.99 * get_loss(errors, weights):
            break
        point = tries[int(np.argmin(losses))]
        print(f"{rows[0].chip}: loss {min(losses):.4f}", name(point), file=sys.stderr)
    return name(point)
