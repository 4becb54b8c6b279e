# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Pumice's first choice against Triton's best of six configs, in modelled time.

The layers are drawn from files of problem lines, as `pumice gen` takes them.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measuring import (
    ROOT,
    TARGETS,
    TOOLS,
    build,
    compile_module,
    geometric_mean,
    run,
    simulate,
)

sys.path.append(str(Path(__file__).resolve().parent / "peer"))
from shapes import (  # noqa: E402
    Attention,
    Convolution,
    Gemm,
    Inexpressible,
    Layer,
    read_layer,
)

PEER = ROOT / "bench" / "peer"
CACHE = ROOT / "build" / "peer-cache"
# The kinds take turns in this order, which gives them their shares of a draw.
TURNS = (Gemm, Convolution, Attention, Gemm, Convolution)


@dataclass(frozen=True)
class Problem:
    module: str
    layer: Layer


@dataclass(frozen=True)
class Result:
    """One problem on one target. `peer` is Triton's winning trial."""

    layer: Layer
    target: str
    microseconds: float
    compile_ms: float
    peer: dict[str, Any]

    def time_ratio(self) -> float:
        return float(self.peer["microseconds"] / self.microseconds)

    def compile_ratio(self) -> float:
        return float(self.peer["compile_ms"] / self.compile_ms)


def read_lines(files: list[Path]) -> dict[str, str]:
    """Each distinct line, and where it is."""
    places = {}
    for file in files:
        for number, text in enumerate(file.read_text().splitlines(), 1):
            if line := " ".join(text.partition("#")[0].split()):
                places[line] = f"{file}:{number}"
    return places


def shuffle_problems(places: dict[str, str], seed: int) -> Iterator[Problem]:
    """Says which lines it passes over."""
    for line in random.Random(seed).sample(sorted(places), len(places)):
        done = subprocess.run(
            [TOOLS / "pumice", "gen", line], capture_output=True, text=True
        )
        if done.returncode:
            sys.exit(f"{places[line]}: correct or remove this line\n{done.stderr}")
        try:
            yield Problem(done.stdout, read_layer(done.stdout))
        except Inexpressible as lack:
            print(f"Passed over {places[line]}: the peer has no kernel for {lack}.\n")


def draw(places: dict[str, str], count: int, seed: int) -> list[Problem]:
    """Where one kind runs out, lines of the others make up the count."""
    wanted = [TURNS[index % len(TURNS)] for index in range(count)]
    drawn, spare = [], []
    for problem in shuffle_problems(places, seed):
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


def describe(config: dict[str, Any]) -> str:
    text = "x".join(str(side) for side in config["tile"] if side)
    text += ", num_warps={num_warps}, num_stages={num_stages}".format(**config)
    return f"{text}, {config['splits']} parts" if config["splits"] > 1 else text


def measure(
    problem: Problem, targets: list[str], python: str, folder: Path
) -> Iterator[Result]:
    module = folder / "module.mlir"
    module.write_text(problem.module)
    options = ("--pumice", TOOLS / "pumice", "--cache", CACHE, "--arch", *targets)
    trials = json.loads(run(python, "-B", PEER / "autotune.py", module, *options))
    for target in targets:
        place = f"{abbreviate(problem.layer)} on {target}"
        for trial in trials[target]:
            if "refused" in trial:
                config = describe(trial["config"])
                print(
                    f"{place}: Triton's {config} is not timed: {trial['refused']}",
                    file=sys.stderr,
                )
        timed = [trial for trial in trials[target] if "microseconds" in trial]
        if not timed:
            sys.exit(
                f"{place}: none of Triton's configs runs; give it one in"
                f" {PEER / 'shortlists.py'}\n{trials[target]}"
            )
        stats = simulate(compile_module(module, target, folder))
        compile_ms = float(run(TOOLS / "pumice-compile-time", module, target))
        best = min(timed, key=lambda trial: float(trial["microseconds"]))
        yield Result(
            problem.layer, target, stats["modelled_microseconds"], compile_ms, best
        )


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_header(*cells: str) -> None:
    print_row(*cells)
    print("|---" * len(cells) + "|")


def summarize(
    what: str,
    ratio: Callable[[Result], float],
    results: list[Result],
    targets: list[str],
) -> None:
    print(f"\nTriton's {what} over Pumice's, geometric means:\n")
    print_header("Kind", *targets, "All")
    kinds: dict[str, list[Result]] = {}
    for result in results:
        kinds.setdefault(type(result.layer).__name__, []).append(result)
    for kind, rows in (kinds | {"All": results}).items():
        columns = [[row for row in rows if row.target == target] for target in targets]
        means = [geometric_mean(list(map(ratio, cell))) for cell in (*columns, rows)]
        print_row(kind, *(f"{mean:.2f}" for mean in means))
    worst = min(results, key=ratio)
    print(
        f"\nThe worst is {ratio(worst):.2f}, for {abbreviate(worst.layer)} on"
        f" {worst.target}, where Triton has {describe(worst.peer['config'])}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="+", type=Path, help="a problem on each line")
    parser.add_argument("--count", type=int, default=60, help="lines to draw; 60")
    parser.add_argument("--seed", type=int, default=1, help="of the draw; 1")
    parser.add_argument("--arch", nargs="+", choices=TARGETS, default=list(TARGETS))
    args = parser.parse_args()
    if args.count < 1:
        parser.error("--count must be at least 1")
    try:
        places = read_lines(args.file)
    except (OSError, UnicodeError) as error:
        parser.error(f"{error}; give text files with a problem on each line")

    build("pumice", "pumice-compile-time")
    python = run(PEER / "install").strip()
    problems = draw(places, args.count, args.seed)
    if len(problems) < args.count:
        parser.error(
            f"--count is {args.count}, but the files give {len(problems)}; lower it"
        )

    print("Modelled µs, as Pumice / Triton:\n")
    print_header("Problem", *args.arch)
    results: list[Result] = []
    with tempfile.TemporaryDirectory() as folder:
        for problem in problems:
            row = list(measure(problem, args.arch, python, Path(folder)))
            cells = [
                f"{r.microseconds:.1f} / {r.peer['microseconds']:.1f}" for r in row
            ]
            print_row(abbreviate(problem.layer), *cells)
            results += row
    summarize("modelled time", Result.time_ratio, results, args.arch)
    summarize("CPU time for one compile", Result.compile_ratio, results, args.arch)


if __name__ == "__main__":
    main()
