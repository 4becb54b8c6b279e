# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""What the benchmarks share: the tools, the modules and the simulator's stats."""

import json
import math
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NoReturn, TypeVar

sys.path.append(str(Path(__file__).resolve().parents[1] / "utils"))
import tempfile

import pumice_tool

# The other scripts take these from here, so that only this one sets the path.
ROOT, TOOLS = pumice_tool.ROOT, pumice_tool.TOOLS
attempt, Batch = pumice_tool.attempt, pumice_tool.Batch

MODELS = ROOT / "test" / "corpus" / "models"
TARGETS = ("gfx942", "gfx950", "gfx1100", "gfx1201")

Item = TypeVar("Item")
Result = TypeVar("Result")


def run(*command: object, quiet: bool = False, about: str = "", text: str = "") -> str:
    """Return what a command prints; if it fails, end the script with its status."""
    done = attempt(*command, text=text)
    try:
        done.check()
    except pumice_tool.ToolError as error:
        print(f"{about}\n{error}".lstrip(), file=sys.stderr)
        sys.exit(done.status)
    if not quiet:
        sys.stderr.write(done.errors)
    return done.output


def exit_unavailable(cause: str) -> NoReturn:
    print(f"unavailable: {cause}", file=sys.stderr)
    sys.exit(pumice_tool.UNAVAILABLE)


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


def measure_module(text: str, target: str, *flags: str) -> dict[str, Any]:
    """Return the stats of the first choice, with its launch file under "launch"."""
    with tempfile.TemporaryDirectory() as folder:
        module = Path(folder, "module.mlir")
        module.write_text(text)
        launch = compile_module(module, target, Path(folder))
        return simulate(launch, *flags) | {"launch": json.loads(launch.read_text())}


def time_space(module: Path, target: str, space: str) -> list[tuple[float, str]]:
    """Return the modelled microseconds of each config of a tuning space."""
    table = run(TOOLS / "pumice", "tune", module, "--arch", target, "--space", space)
    rows = re.findall(r"^ *\d+  (\S+)\n +takes ([\d.]+) ", table, re.MULTILINE)
    return [(float(time), config) for config, time in rows]


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*cells: object) -> None:
    print_row(*cells)
    print("|---" * len(cells) + "|")


def geometric_mean(values: Sequence[float]) -> float:
    return math.exp(sum(map(math.log, values)) / len(values))
