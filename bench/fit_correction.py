# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Fit the networks that reorder the best configs, and rewrite lib/Schedule/Weights.

Run it after fit_costs.py, whose samples it takes: the networks learn what that model
leaves unexplained, so they go stale when its constants change.
"""

import argparse
import textwrap
from dataclasses import dataclass

from fit_costs import TABLES, WEIGHTS, soften
from fitting import FOLDER, Space, list_spaces
from measuring import ROOT, TOOLS, build, run
from vectors import Vector, np

FILES = {"Cdna.inc": TABLES["kCdna"], "Rdna.inc": TABLES["kRdna"]}
# As kCorrectedConfigs in Correction.h.
CONFIGS = 48
UNITS, STEPS, BATCH, RATE = 32, 1500, 48, 0.02
# The network's output is a logarithm, and mostly about this large.
SCALE = 0.1
# Estimates this close share the first place. Beside the first choice's loss: the
# weights of errors in the ranking, and of the squares of the weights.
SOFTNESS, RANKING, DECAY = 0.04, 6.0, 2e-4
# All configs of a space are shifted alike by this many deviations of each trait. That
# keeps the network from knowing the spaces by heart.
NOISE = 0.4


@dataclass
class Samples:
    """By space and config. Times are logarithms, from the least of their space."""

    traits: Vector
    estimates: Vector
    truth: Vector
    # 1 where there is a config, and 0 where a space has run out.
    present: Vector

    def __getitem__(self, spaces: object) -> "Samples":
        return Samples(*(array[spaces] for array in vars(self).values()))


def read_samples(spaces: list[Space]) -> Samples:
    listing = FOLDER / "spaces.tsv"
    rows = ["\t".join([str(s.module), s.target, *s.truth]) for s in spaces]
    listing.write_text("\n".join(rows))
    lines = iter(run(TOOLS / "pumice-estimate", "traits", listing).splitlines())
    tables = []
    for space in spaces:
        each = [[*map(float, next(lines).split()), t] for t in space.truth.values()]
        table = np.array(sorted(row for row in each if len(row) > 2)[:CONFIGS])
        table[:, [0, -1]] = np.log(table[:, [0, -1]] / table[:, [0, -1]].min(axis=0))
        table = np.column_stack([table, np.ones(len(table))])
        tables.append(np.pad(table, ((0, CONFIGS - len(table)), (0, 0))))
    every = np.array(tables)
    return Samples(every[..., 1:-2], every[..., 0], every[..., -2], every[..., -1])


def get_slopes(estimates: Vector, samples: Samples) -> Vector:
    """The gradient of each space's objective by its estimates."""

    def centre(values: Vector) -> Vector:
        total = (values * samples.present).sum(axis=1, keepdims=True)
        centred: Vector = (values - total / counts) * samples.present
        return centred

    counts = samples.present.sum(axis=1, keepdims=True)
    ranked = np.where(samples.present, estimates, np.inf)
    chance = np.exp((ranked.min(axis=1, keepdims=True) - ranked) / SOFTNESS)
    chance /= chance.sum(axis=1, keepdims=True)
    behind = np.minimum(samples.truth, 0.5)
    regret = chance * ((chance * behind).sum(axis=1, keepdims=True) - behind) / SOFTNESS
    pull = centre(soften(centre(estimates - samples.truth))[1])
    slopes: Vector = regret + RANKING * pull / counts
    return slopes


def fit(samples: Samples) -> Vector:
    """By Adam. Each row is a hidden unit, as Correction.cpp reads it."""
    random = np.random.default_rng(0)
    seen = samples.traits[samples.present > 0]
    mean, deviation = seen.mean(axis=0), np.maximum(seen.std(axis=0), 0.1)
    units = random.normal(0, 0.1, (UNITS, 2 + len(mean))) * [0, 5, *[1] * len(mean)]
    momentum, energy = np.zeros_like(units), np.zeros_like(units)
    for step in range(1, STEPS + 1):
        batch = samples[random.integers(len(samples.truth), size=BATCH)]
        shifts = random.normal(0, NOISE, (BATCH, 1, len(mean)))
        inputs = ((batch.traits - mean) / deviation + shifts).reshape(-1, len(mean))
        hidden = np.tanh(inputs @ units[:, 2:].T + units[:, 1])
        outputs = SCALE * (hidden @ units[:, 0]).reshape(BATCH, CONFIGS)
        slopes = get_slopes(batch.estimates + outputs, batch).ravel() * SCALE / BATCH
        inner = slopes[:, None] * units[:, 0] * (1 - hidden**2)
        gradient = np.column_stack(
            [slopes @ hidden, inner.sum(axis=0), inner.T @ inputs]
        )
        gradient += DECAY * units
        momentum += 0.1 * (gradient - momentum)
        energy += 0.01 * (gradient**2 - energy)
        length = RATE * (1 - step / STEPS) / (1 - 0.9**step)
        units -= length * momentum / (np.sqrt(energy / (1 - 0.99**step)) + 1e-8)
    # The compiler takes the traits as they are.
    weights = (units[:, 2:] / deviation).round(3)
    biases = units[:, 1] - weights @ mean
    return np.column_stack([(SCALE * units[:, 0]).round(4), biases.round(3), weights])


def describe_losses(samples: Samples, units: Vector) -> str:
    factors = np.tanh(samples.traits @ units[:, 2:].T + units[:, 1]) @ units[:, 0]
    chosen = np.where(samples.present, samples.estimates + factors, np.inf).argmin(
        axis=1
    )
    losses = samples.truth[np.arange(len(chosen)), chosen]
    return f"{np.expm1(losses.mean()):.1%}, at worst {np.expm1(losses.max()):.1%}"


def print_units(units: Vector) -> str:
    rows = (textwrap.fill(" ".join(f"{x + 0:g}," for x in unit), 80) for unit in units)
    return "// Written by bench/fit_correction.py.\n\n" + "\n\n".join(rows) + "\n"


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    build("pumice-estimate")
    for file, targets in FILES.items():
        spaces = list(list_spaces(targets))
        for space in spaces:
            space.truth = space.read_samples()
        spaces = [space for space in spaces if space.truth]
        if not spaces:
            raise SystemExit("there are no samples; run bench/fit_costs.py first")
        samples = read_samples(spaces)
        groups = np.array([space.group for space in spaces])
        units = fit(samples[np.isin(groups, list(WEIGHTS))])
        (ROOT / "lib" / "Schedule" / "Weights" / file).write_text(print_units(units))
        print(" and ".join(targets))
        for group in dict.fromkeys(groups):
            before, after = (
                describe_losses(samples[groups == group], x) for x in (0 * units, units)
            )
            print(f"  {group}: behind by {before}; corrected {after}", flush=True)


if __name__ == "__main__":
    main()
