# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Measure Pumice and the Triton peer side by side, and print a Markdown table."""

import argparse
import json
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measuring import (
    MODELS,
    ROOT,
    TARGETS,
    TOOLS,
    build,
    compile_module,
    geometric_mean,
    run,
    simulate,
)

CASES = (
    "gemm_f16",
    "gemm_bias_gelu",
    "gemm_i8",
    "conv3x3_nhwc_relu",
    "conv_groupnorm_stats",
    "attention_d64",
    "attention_causal_d128",
)


@dataclass(frozen=True)
class Kernel:
    """What one compiler made of one case."""

    compile_ms: float
    stats: dict[str, Any]

    @property
    def microseconds(self) -> float:
        return float(self.stats["modelled_microseconds"])

    @property
    def other_instructions(self) -> float:
        counts = self.stats["instructions"]
        return float(counts["total"] - counts["matrix"])


# Each column is printed as "Pumice / Triton".
COLUMNS: dict[str, Callable[[Kernel], str]] = {
    "Compile ms": lambda k: f"{k.compile_ms:.0f}",
    "VGPRs": lambda k: str(k.stats["model"]["vgprs"]),
    "LDS KiB": lambda k: f"{k.stats['model']['lds_bytes'] / 1024:.0f}",
    "Other instructions, M": lambda k: f"{k.other_instructions / 1e6:.1f}",
    "Modelled µs": lambda k: f"{k.microseconds:.1f}",
    "Bound by": lambda k: str(k.stats["model"]["bound"]),
}


def measure_pumice(case: str, target: str, folder: Path) -> Kernel:
    module = MODELS / f"{case}.mlir"
    compile_ms = float(run(TOOLS / "pumice-compile-time", module, target))
    return Kernel(compile_ms, simulate(compile_module(module, target, folder)))


def measure_peer(case: str, target: str, folder: Path) -> Kernel:
    launch = folder / f"{case}.{target}.json"
    compile_ms = json.loads(launch.read_text())["compile_cpu_ms"]["total"]
    return Kernel(compile_ms, simulate(launch))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--arch", nargs="+", choices=TARGETS, default=TARGETS)
    args = parser.parse_args()

    build("pumice", "pumice-compile-time")
    python = run(ROOT / "bench" / "peer" / "install").strip()
    rows: list[tuple[Kernel, Kernel]] = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        selection = ("--case", *args.case, "--arch", *args.arch)
        run(python, ROOT / "bench/peer/triton_peer.py", "--out", folder, *selection)
        print("| Case | Target |", " | ".join(COLUMNS), "| Faster |")
        print("|---" * (len(COLUMNS) + 3) + "|")
        for case in args.case:
            for target in args.arch:
                ours = measure_pumice(case, target, folder)
                peer = measure_peer(case, target, folder)
                rows.append((ours, peer))
                cells = [f"{show(ours)} / {show(peer)}" for show in COLUMNS.values()]
                cells.append(f"{peer.microseconds / ours.microseconds:.2f}x")
                print(f"| `{case}` | {target} |", " | ".join(cells), "|", flush=True)

    compiling = [peer.compile_ms / ours.compile_ms for ours, peer in rows]
    running = [peer.microseconds / ours.microseconds for ours, peer in rows]
    print()
    for what, ratios in (("compile time", compiling), ("modelled time", running)):
        mean, least = geometric_mean(ratios), min(ratios)
        print(f"Triton's {what} over Pumice's: mean {mean:.2f}, least {least:.2f}")


if __name__ == "__main__":
    main()
