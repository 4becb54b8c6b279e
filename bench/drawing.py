# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Draws layers from files of problem lines, as `pumice gen` takes them."""

import random
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from measuring import run

sys.path.append(str(Path(__file__).resolve().parent / "peer"))
from shapes import (  # noqa: E402
    Attention,
    Convolution,
    Gemm,
    Inexpressible,
    Layer,
    read_layer,
)

# The kinds take turns in this order, which gives them their shares of a draw.
TURNS = (Gemm, Convolution, Attention, Gemm, Convolution)


@dataclass(frozen=True)
class Problem:
    module: str
    layer: Layer


def read_lines(files: list[Path]) -> dict[str, str]:
    """Each distinct line, and where it is."""
    places = {}
    for file in files:
        for number, text in enumerate(file.read_text().splitlines(), 1):
            if line := " ".join(text.partition("#")[0].split()):
                places[line] = f"{file}:{number}"
    return places


def shuffle_problems(
    places: dict[str, str], seed: int, tool: Path
) -> Iterator[Problem]:
    """Says which lines it passes over."""
    for line in random.Random(seed).sample(sorted(places), len(places)):
        advice = f"{places[line]}: correct or remove this line"
        module = run(tool, "gen", line, quiet=True, about=advice)
        try:
            yield Problem(module, read_layer(module))
        except Inexpressible as lack:
            print(
                f"Passed over {places[line]}: the peer has no kernel for {lack}.",
                file=sys.stderr,
            )


def draw(
    places: dict[str, str],
    count: int,
    seed: int,
    tool: Path,
    is_wanted: Callable[[Layer], bool] = lambda _: True,
) -> list[Problem]:
    """Where one kind runs out, lines of the others make up the count."""
    wanted = [TURNS[index % len(TURNS)] for index in range(count)]
    drawn, spare = [], []
    for problem in shuffle_problems(places, seed, tool):
        if not is_wanted(problem.layer):
            continue
        if type(problem.layer) in wanted:
            wanted.remove(type(problem.layer))
            drawn.append(problem)
        else:
            spare.append(problem)
        if not wanted:
            break
    drawn += spare[: len(wanted)]
    return sorted(drawn, key=lambda problem: TURNS.index(type(problem.layer)))


def abbreviate(layer: Layer) -> str:
    def join(*numbers: int) -> str:
        return "x".join(map(str, numbers))

    if isinstance(layer, Gemm):
        first, (batch, m, n) = layer.a, layer.out.shape
        words = ["gemm", join(*[batch][: batch > 1], m, n, first.shape[2])]
        transposes = {"A": layer.a, "B": layer.b, "O": layer.out}
        words += [f"t{name}" for name, it in transposes.items() if it.strides[2] != 1]
    elif isinstance(layer, Convolution):
        first = layer.x
        words = ["conv", join(*first.shape), f"k{layer.filters * layer.groups}"]
        words += [join(*layer.w.shape[-2:])]
        words += [f"s{max(layer.stride)}"] * (max(layer.stride) > 1)
        words += [f"g{layer.groups}"] * (layer.groups > 1)
        words += ["c-last"] * layer.is_channels_last
    else:
        first, (batch, heads, queries, depth) = layer.q, layer.q.shape
        words = ["attention", join(batch * heads, queries, layer.k.shape[3], depth)]
        words += ["tK"] * (layer.k.strides[3] != 1) + ["causal"] * layer.causal
    dtype = first.dtype.replace("float", "f").replace("int", "i")
    return " ".join([words[0], dtype, *words[1:]])
