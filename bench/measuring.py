# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""What the benchmarks share: the tools, the modules and the simulator's stats."""

import json
import math
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / "build" / "bin"
MODELS = ROOT / "test" / "corpus" / "models"
TARGETS = ("gfx942", "gfx950", "gfx1100", "gfx1201")

Item = TypeVar("Item")
Result = TypeVar("Result")


def run(*command: object, quiet: bool = False) -> str:
    """Return what a command prints; end the script if it fails."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode or not quiet:
        print(done.stderr, end="", file=sys.stderr)
    if done.returncode:
        sys.exit(done.returncode)
    return done.stdout


def build(*tools: str) -> None:
    run("cmake", "--build", ROOT / "build", "-t", *tools)


def map_in_parallel(
    function: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        yield from pool.map(function, items)


def compile_module(
    module: Path,
    target: str,
    folder: Path,
    config: str = "",
    tool: Path = TOOLS / "pumice",
) -> Path:
    """Return the launch file; without a config, that of the first choice."""
    launch = folder / "pumice.json"
    options = ["--arch", target, *(["--perf-config", config] if config else [])]
    outputs = ("-o", folder / "pumice.hsaco", "--launch-json", launch)
    run(tool, "compile", module, *options, *outputs)
    return launch


def simulate(launch: Path, *flags: str) -> dict[str, Any]:
    """Return the stats of a sampled launch."""
    path = launch.with_suffix(".stats")
    run(TOOLS / "pumice", "sim", launch, "--sample", *flags, "--stats-json", path)
    stats: dict[str, Any] = json.loads(path.read_text())
    return stats


def time_space(module: Path, target: str, space: str) -> list[tuple[float, str]]:
    """Return the modelled microseconds of each config of a tuning space."""
    table = run(TOOLS / "pumice", "tune", module, "--arch", target, "--space", space)
    rows = re.findall(r"^ *\d+  (\S+)\n +takes ([\d.]+) ", table, re.MULTILINE)
    return [(float(time), config) for config, time in rows]


def geometric_mean(values: Sequence[float]) -> float:
    return math.exp(sum(map(math.log, values)) / len(values))
