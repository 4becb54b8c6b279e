#!/usr/bin/env python3
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Compares the three layout policies, with and without load narrowing.

Each setting is compiled with the config that the default one gets, so that only
the two passes differ, and is measured by the simulator's time model. The cases in
which the default is over 2% slower than another setting are listed at the end.
"""

import argparse
import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from measuring import ROOT, TARGETS, TOOLS, geometric_mean, run

NOTABLY_SLOWER = 1.02
# The default comes first.
POLICIES = ["cost", "negligible", "first"]
SETTINGS = {policy: ["--layout-policy", policy] for policy in POLICIES}
SETTINGS |= {f"{p}/wide": [*SETTINGS[p], "--no-narrow-loads"] for p in POLICIES}


@dataclass
class Measurement:
    microseconds: float
    counters: dict[str, int]


def measure(pumice: Path, module: Path, target: str) -> list[Measurement]:
    """One measurement for each setting. Equal code objects are simulated once."""
    known: dict[bytes, Measurement] = {}
    results = []
    config: list[str] = []
    with tempfile.TemporaryDirectory() as folder:
        code, launch = Path(folder, "kernel.hsaco"), Path(folder, "launch.json")
        files: list[str | Path] = ["-o", code, "--launch-json", launch]
        for flags in SETTINGS.values():
            run(pumice, "compile", module, "--arch", target, *files, *flags, *config)
            if not config:
                config = [
                    "--perf-config",
                    json.loads(launch.read_text())["perf_config"],
                ]
            key = code.read_bytes()
            if key not in known:
                text = run(pumice, "sim", launch, "--sample", "--stats-json", "-")
                stats = json.loads(text)
                counters = {
                    **{k: stats["instructions"][k] for k in ["valu", "lds", "vmem"]},
                    "barriers": stats["barriers"],
                    "lds_bytes": stats["lds_bytes_moved"],
                    "conflict_cycles": stats["lds_conflict_cycles"],
                    "bytes_read": stats["global_bytes_read"],
                }
                known[key] = Measurement(stats["modelled_microseconds"], counters)
            results.append(known[key])
    return results


def print_row(label: str, cells: list[str]) -> None:
    print(f"{label:48}" + "".join(f"{cell:>16}" for cell in cells), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", type=Path, help="default: the corpus")
    parser.add_argument("--targets", default=",".join(TARGETS))
    parser.add_argument("--pumice", type=Path, default=TOOLS / "pumice")
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args()
    modules = args.modules or sorted(ROOT.glob("test/corpus/*/*.mlir"))
    cases = [
        (module, target) for module in modules for target in args.targets.split(",")
    ]

    print("Modelled µs, and as a multiple of the first column; 'wide' is no narrowing.")
    print("Counters are listed where the settings differ in them.\n")
    print_row("", list(SETTINGS))
    ratios: dict[str, list[float]] = {}
    with ThreadPoolExecutor(args.jobs) as pool:
        runs = pool.map(lambda case: measure(args.pumice.resolve(), *case), cases)
        for (module, target), results in zip(cases, runs, strict=True):
            name, default = f"{module.stem} {target}", results[0]
            ratios[name] = [
                result.microseconds / default.microseconds for result in results
            ]
            others = [f"{ratio:.3f}" for ratio in ratios[name][1:]]
            print_row(name, [f"{default.microseconds:.1f}", *others])
            for counter in default.counters:
                values = [str(result.counters[counter]) for result in results]
                if len(set(values)) > 1:
                    print_row("    " + counter, values)

    print()
    columns = list(zip(*ratios.values(), strict=True))
    means = [geometric_mean(column) for column in columns]
    print_row(f"geometric mean of {len(ratios)}", [f"{mean:.3f}" for mean in means])
    print_row("most", [f"{max(column):.3f}" for column in columns])
    print_row("least", [f"{min(column):.3f}" for column in columns])
    losses = {name: 1 / min(row) for name, row in ratios.items()}
    losses = {name: loss for name, loss in losses.items() if loss > NOTABLY_SLOWER}
    for name, loss in losses.items():
        print(f"the default is {loss - 1:.1%} slower than the best setting: {name}")


if __name__ == "__main__":
    main()
