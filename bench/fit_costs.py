# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Fit the config model's constants to the simulator, and rewrite CycleCosts.cpp.

The samples are tuning spaces of the models and of seeded layers. Some layers are held
out, to show what the fit does for shapes that it has not seen. Samples are kept in
build/fitting, so delete that after a change to the kernels or to the simulator.
"""

import argparse
import json
import re
import subprocess
import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from layers import draw_layer
from measuring import MODELS, ROOT, TOOLS, build, time_space
from numpy.typing import NDArray

Vector = NDArray[np.float64]

SOURCE = ROOT / "lib" / "Tuning" / "CycleCosts.cpp"
FOLDER = ROOT / "build" / "fitting"
TABLES = {
    "kBesideMatrixUnit": ("gfx942", "gfx950"),
    "kInVectorUnit": ("gfx1100", "gfx1201"),
}
FITTED_SEEDS, HELD_OUT_SEEDS = range(192), range(192, 228)
# The models have fusions that no layer has.
WEIGHTS = {"models": 4, "layers": 1, "held out": 0}
# The config model counts time in cycles of a clock that never changes.
CYCLES_IN_A_MICROSECOND = 2400

# Estimates this close, as a logarithm, share the first place.
SOFTNESS = 0.02
# Beside the first choice's loss: the weights of errors in the ranking, of errors
# that a whole space shares, and of a constant's distance from where it started.
RANKING, SCALE, INERTIA = 6.0, 0.3, 4e-4
# Larger errors are mostly spills or contended atomics, which no constant explains.
OUTLIER = 0.15


@dataclass
class Space:
    module: Path
    target: str
    group: str
    microseconds: dict[str, float]


def sample(module: Path, target: str, group: str) -> Space:
    """The Full space at first, and later also what the model has come to favour."""
    path = FOLDER / f"{module.stem}.{target}.json"
    times = json.loads(path.read_text()) if path.exists() else {}
    for time, config in time_space(module, target, "quick" if times else "full"):
        times[config] = time
    path.write_text(json.dumps(times))
    return Space(module, target, group, times)


def sample_all(targets: tuple[str, str]) -> list[Space]:
    FOLDER.mkdir(exist_ok=True)
    models = sorted(MODELS.glob("*.mlir"))
    spaces = [sample(model, target, "models") for model in models for target in targets]
    for group, seeds in (("layers", FITTED_SEEDS), ("held out", HELD_OUT_SEEDS)):
        for seed in seeds:
            layer = draw_layer(seed)
            module = FOLDER / f"{layer.name}.mlir"
            module.write_text(layer.print())
            # Each kind of layer comes round every six seeds.
            spaces.append(sample(module, targets[seed // 6 % 2], group))
    return spaces


def soften(errors: Vector) -> tuple[Vector, Vector]:
    """The square of each error, but less for outliers; and its derivative."""
    ratios = np.square(errors / OUTLIER)
    return OUTLIER**2 * np.log1p(ratios), 2 * errors / (1 + ratios)


class Model:
    """The estimates for some spaces. Cycles and constants are logarithms here."""

    def __init__(self, spaces: list[Space]) -> None:
        self.folder = tempfile.TemporaryDirectory()
        listing = Path(self.folder.name, "spaces.tsv")
        rows = ["\t".join([str(s.module), s.target, *s.microseconds]) for s in spaces]
        listing.write_text("\n".join(rows))
        self.process = subprocess.Popen(
            [TOOLS / "pumice-estimate", listing],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        times = [time for space in spaces for time in space.microseconds.values()]
        self.truth = np.log(np.multiply(times, CYCLES_IN_A_MICROSECOND))
        sizes = [len(space.microseconds) for space in spaces]
        self.members = np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])

    def estimate(self, constants: Vector) -> Vector:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(np.exp(constants).tobytes())
        self.process.stdin.flush()
        cycles = np.frombuffer(self.process.stdout.read(self.truth.nbytes))
        estimates: Vector = np.log(cycles)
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
            odds = np.exp((estimates[i].min() - estimates[i]) / SOFTNESS)
            odds /= odds.sum()
            error = estimates[i] - self.truth[i]
            own, own_slope = soften(error - error.mean())
            shared, shared_slope = soften(error.mean(keepdims=True))
            total += odds @ behind + RANKING * own.mean() + SCALE * shared[0]
            pull = RANKING * (own_slope - own_slope.mean()) + SCALE * shared_slope
            gradient[i] = odds * (odds @ behind - behind) / SOFTNESS + pull / len(i)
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
    """The model ranks no deep pipelines, and nothing that it expects not to fit."""
    fits = iter(np.isfinite(Model(spaces).estimate(constants)))
    for space in spaces:
        space.microseconds = {
            config: time
            for config, time in space.microseconds.items()
            if next(fits) and re.search("numStages=[123]", config)
        }


def find_table(name: str) -> re.Match[str]:
    match = re.search(rf"{name} = {{\n(.*?)}};", SOURCE.read_text(), re.DOTALL)
    assert match, f"{SOURCE} has no {name}"
    return match


def read_table(name: str) -> dict[str, float]:
    fields = re.findall(r"\.(\w+) = ([\d.]+)", find_table(name)[1])
    return {field: float(value) for field, value in fields}


def write_table(name: str, table: dict[str, float]) -> None:
    fields = ", ".join(
        f".{field}={np.format_float_positional(value, trim='-')}"
        for field, value in table.items()
    )
    # The spaces around "=" take room, but no line may break at them.
    text = textwrap.fill(fields.replace("=", "~=~"), 74).replace("~", " ")
    match = find_table(name)
    before, after = match.string[: match.start(1)], match.string[match.end(1) :]
    SOURCE.write_text(before + textwrap.indent(text, "    ") + after)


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
        spaces, table = sample_all(targets), read_table(name)
        old = np.log(list(table.values()))
        drop_unranked(spaces, old)
        fitted = [space for space in spaces for _ in range(WEIGHTS[space.group])]
        new = Model(fitted).fit(old, args.steps)
        rounded = [float(f"{value:.3g}") for value in np.exp(new)]
        write_table(name, dict(zip(table, rounded, strict=True)))
        print(" and ".join(targets))
        report(spaces, old, np.log(rounded))


if __name__ == "__main__":
    main()
