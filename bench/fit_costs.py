# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Fit the config model's constants to the simulator, and rewrite CycleCosts.cpp.

The samples are tuning spaces of the models and of seeded layers. Some layers are held
out, to show what the fit does for shapes that it has not seen. Samples are kept in
build/fitting, so delete that after a change to the kernels or to the simulator.
"""

import argparse
import json

from fitting import CLOCKED_TARGETS, Estimator, Space, Table, list_spaces
from measuring import build, time_space
from vectors import Vector, np

TABLES = {
    "kCdna": ("gfx942", "gfx950"),
    "kRdna": ("gfx1100", "gfx1201"),
    "kAsyncHopper": CLOCKED_TARGETS,
}
# The models have fusions that no layer has.
WEIGHTS = {
    "models": 4,
    "layers": 1,
    "starved": 2,
    "small": 2,
    "varied": 1,
    "fused": 1,
    "long rows": 1,
}
# The config model counts time in cycles of a clock that never changes.
CYCLES_IN_A_MICROSECOND = 2400

# Estimates this close, as a logarithm, share the first place.
SOFTNESS = 0.02
# Beside the first choice's loss: the weights of errors in the ranking, of errors
# that a whole space shares, and of a constant's distance from where it started.
RANKING, SCALE, INERTIA = 6.0, 0.3, 4e-4
# Larger errors are mostly spills or contended atomics, which no constant explains.
OUTLIER = 0.15


def sample(space: Space) -> Space:
    """Microseconds of the Full space, and later also of what has come into favour."""
    space.truth = space.read_samples()
    if space.target not in CLOCKED_TARGETS:
        kind = "quick" if space.truth else "full"
        for time, config in time_space(space.module, space.target, kind):
            space.truth[config] = time
        space.samples.write_text(json.dumps(space.truth))
    return space


def soften(errors: Vector) -> tuple[Vector, Vector]:
    """The square of each error, but less for outliers; and its derivative."""
    ratios = np.square(errors / OUTLIER)
    return OUTLIER**2 * np.log1p(ratios), 2 * errors / (1 + ratios)


class Model:
    """The estimates for some spaces. Cycles and constants are logarithms here."""

    def __init__(self, spaces: list[Space]) -> None:
        self.estimator = Estimator("cycles", spaces)
        self.truth = np.log(self.estimator.truth * CYCLES_IN_A_MICROSECOND)
        sizes = [len(space.truth) for space in spaces]
        self.members = np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])

    def estimate(self, constants: Vector) -> Vector:
        estimates: Vector = np.log(self.estimator(np.exp(constants)))
        return estimates

    def get_losses(self, constants: Vector) -> Vector:
        """How far the first choice of each space is behind its best."""
        estimates = self.estimate(constants)
        assert np.isfinite(estimates).all()
        chosen = [self.truth[i][estimates[i].argmin()] for i in self.members]
        best = [self.truth[i].min() for i in self.members]
        losses: Vector = np.subtract(chosen, best)
        return losses

    def judge(self, estimates: Vector) -> tuple[float, Vector]:
        """The objective, and its gradient by the estimates."""
        total, gradient = 0.0, np.zeros_like(estimates)
        for i in self.members:
            behind = np.minimum(self.truth[i] - self.truth[i].min(), 0.5)
            chance = np.exp((estimates[i].min() - estimates[i]) / SOFTNESS)
            chance /= chance.sum()
            error = estimates[i] - self.truth[i]
            own, own_slope = soften(error - error.mean())
            shared, shared_slope = soften(error.mean(keepdims=True))
            total += chance @ behind + RANKING * own.mean() + SCALE * shared[0]
            pull = RANKING * (own_slope - own_slope.mean()) + SCALE * shared_slope
            regret = chance * (chance @ behind - behind) / SOFTNESS
            gradient[i] = regret + pull / len(i)
        return total / len(self.members), gradient / len(self.members)

    def fit(self, start: Vector, steps: int) -> Vector:
        """Descend, with the curvature of least squares and a damping that adapts."""

        def get_objective(constants: Vector) -> float:
            distance = np.square(constants - start).sum()
            return float(self.judge(self.estimate(constants))[0] + INERTIA * distance)

        constants, damping, nudge = start, 1e-2, 0.02
        identity = np.eye(len(start))
        for _ in range(steps):
            estimates = self.estimate(constants)
            nudged = [self.estimate(constants + nudge * unit) for unit in identity]
            slopes = (np.array(nudged) - estimates) / nudge
            gradient = slopes @ self.judge(estimates)[1]
            gradient += 2 * INERTIA * (constants - start)
            for i in self.members:
                slopes[:, i] -= slopes[:, i].mean(axis=1, keepdims=True)
            curvature = 2 * RANKING * slopes @ slopes.T / len(estimates)
            trials = [
                (constants - np.linalg.solve(matrix, gradient) * length, weight)
                for weight in (damping / 4, damping, damping * 4)
                for matrix in [curvature + (weight + 2 * INERTIA) * identity]
                for length in (1, 0.3, 0.1)
            ]
            constants, damping = min(
                [*trials, (constants, damping * 16)],
                key=lambda trial: get_objective(trial[0]),
            )
        return constants


def drop_unranked(spaces: list[Space], constants: Vector) -> None:
    """The model ranks nothing that it expects not to fit."""
    fits = iter(np.isfinite(Model(spaces).estimate(constants)))
    for space in spaces:
        space.truth = {
            config: time for config, time in space.truth.items() if next(fits)
        }


def report(spaces: list[Space], old: Vector, new: Vector) -> None:
    for group in dict.fromkeys(space.group for space in spaces):
        model = Model([space for space in spaces if space.group == group])
        cells = [
            f"{np.expm1(losses.mean()):.1%}, at worst {np.expm1(losses.max()):.1%}"
            for losses in map(model.get_losses, (old, new))
        ]
        print(f"  {group}: behind by {cells[0]}; now {cells[1]}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=15, help="0 only reports")
    args = parser.parse_args()

    build("pumice", "pumice-estimate")
    for name, targets in TABLES.items():
        spaces = [space for space in map(sample, list_spaces(targets)) if space.truth]
        if not spaces:
            print(f"{name} stays as it is, as bench/hopper/sample.py has not run")
            continue
        table = Table("CycleCosts.cpp", name)
        old = np.log(table.read())
        drop_unranked(spaces, old)
        fitted = [space for space in spaces for _ in range(WEIGHTS.get(space.group, 0))]
        if args.steps:
            table.write(np.exp(Model(fitted).fit(old, args.steps)))
        print(" and ".join(targets))
        report(spaces, old, np.log(table.read()))


if __name__ == "__main__":
    main()
