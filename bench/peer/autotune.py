"""Time Triton's shortlist for a module of `pumice gen`, in the simulator.

Prints JSON: for each target, a trial of each config. The fastest has its compile time.
"""

import argparse
import ast
import hashlib
import inspect
import json
import sys
import tempfile
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import tiles
import triton  # type: ignore[import]
from configs import TARGETS, Config
from launches import Launch, build, plan
from shapes import Layer, read_layer
from shortlists import shortlist
from triton_peer import POINTER_ATTRIBUTES, compile_source

sys.path.append(str(Path(__file__).resolve().parents[1]))
from measuring import attempt


@cache
def _read_code(where: Any) -> str:
    """The source of a module or function, less its comments and formatting."""
    return ast.dump(ast.parse(inspect.getsource(where)))


def _fingerprint(launches: list[Launch]) -> str:
    """Of all that decides the code objects and their launches."""
    facts = [triton.__version__, *map(_read_code, (tiles, build, compile_source, _try))]
    facts.append(POINTER_ATTRIBUTES)
    for it in launches:
        facts.append(_read_code(inspect.getmodule(it.kernel.fn)))
        facts.append(
            (it.pointers(), it.constexprs(), it.workgroups, it.config, it.arch)
        )
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def _try(launches: list[Launch], pumice: Path, folder: Path) -> dict[str, Any]:
    """A config's times, or why it is `dropped` or the simulator `refused` it."""
    trial = {"microseconds": 0.0, "spills": 0}
    for launch in launches:
        try:
            description = build(launch, folder)
        except RuntimeError as error:
            # A pass gave up. A mistake in a kernel's source is another exception.
            return {"dropped": f"Triton fails: {error}"}
        if description["dynamic_lds_bytes"] > TARGETS[launch.arch].lds_limit:
            return {"dropped": f"{description['dynamic_lds_bytes']} bytes of LDS"}
        path = folder / "launch.json"
        path.write_text(json.dumps(description))
        flags = ["--sample", "--no-hazards", "--threads=1", "--stats-json", "-"]
        # The second launch reads what the first has just written.
        flags += [] if launch is launches[0] else ["--warm"]
        done = attempt(pumice, "sim", path, *flags)
        if done.status:
            return {"refused": done.errors.strip()}
        trial["microseconds"] += json.loads(done.output)["modelled_microseconds"]
        trial["spills"] += description["spills"]
    return trial


def time_config(
    layer: Layer, config: Config, arch: str, pumice: Path, cache: Path
) -> dict[str, Any]:
    launches = plan(layer, config, arch)
    entry = cache / f"{_fingerprint(launches)}.json"
    if entry.exists():
        trial = json.loads(entry.read_text())
    else:
        with tempfile.TemporaryDirectory(dir=cache) as name:
            trial = _try(launches, pumice, Path(name))
            # A later simulator may take what this one refuses.
            if "refused" not in trial:
                draft = Path(name) / entry.name
                draft.write_text(json.dumps(trial))
                draft.rename(entry)
    return {"config": asdict(config), **trial}


def time_compile(launches: list[Launch]) -> float:
    """As Pumice's is timed: the least of three after a warm-up, and never cached."""
    with tempfile.TemporaryDirectory() as folder:
        times: list[float] = [
            sum(build(launch, Path(folder))["compile_ms"] for launch in launches)
            for _ in range(4)
        ]
    return min(times[1:])


def tune(layer: Layer, arch: str, pumice: Path, cache: Path) -> list[dict[str, Any]]:
    trials = [
        (config, time_config(layer, config, arch, pumice, cache))
        for config in shortlist(layer, arch)
    ]
    if timed := [pair for pair in trials if "microseconds" in pair[1]]:
        config, best = min(timed, key=lambda pair: float(pair[1]["microseconds"]))
        best["compile_ms"] = time_compile(plan(layer, config, arch))
    return [trial for _, trial in trials]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module", type=Path)
    parser.add_argument("--arch", nargs="+", choices=TARGETS, default=list(TARGETS))
    parser.add_argument("--pumice", type=Path, required=True, help="the program")
    parser.add_argument("--cache", type=Path, required=True, help="a folder for trials")
    args = parser.parse_args()

    args.cache.mkdir(parents=True, exist_ok=True)
    layer = read_layer(args.module.read_text())
    trials = {arch: tune(layer, arch, args.pumice, args.cache) for arch in args.arch}
    print(json.dumps(trials))


if __name__ == "__main__":
    main()
