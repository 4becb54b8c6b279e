# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Pumice's first choice against Triton's best of six configs, in modelled time.

The layers are drawn from files of problem lines, as `pumice gen` takes them.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from drawing import Problem, abbreviate, draw, read_lines
from measuring import (
    ROOT,
    TARGETS,
    TOOLS,
    build,
    compile_module,
    geometric_mean,
    print_header,
    print_row,
    run,
    simulate,
)
from shapes import Layer  # drawing.py has put the peer on the path.

PEER = ROOT / "bench" / "peer"
CACHE = ROOT / "build" / "peer-cache"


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
    problems = draw(places, args.count, args.seed, TOOLS / "pumice")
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
