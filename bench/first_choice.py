# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Compare the first-choice config with the best of a tuning space, in modelled time.

The peer's tiles compete too, for the modules that it has.
"""

import argparse
import json
import re
import sys
import tempfile
from pathlib import Path

from measuring import (
    MODELS,
    TARGETS,
    build,
    compile_module,
    geometric_mean,
    simulate,
    time_space,
)

sys.path.append(str(Path(__file__).resolve().parent / "peer"))
from configs import CONFIGS  # noqa: E402


def list_peer_configs(case: str, target: str) -> list[str]:
    """The peer's tile, waves and instruction, with each depth of pipelining."""
    peer = CONFIGS.get(case, {}).get(target)
    if not peer:
        return []
    if len(peer.tile) == 3:
        tile = "gemm:mPerBlock={},nPerBlock={},kPerBlock={}".format(*peer.tile)
    else:
        # The peer takes a whole head at once, and a tile is cut to the problem.
        tile = "attn:mPerBlockG0={},nPerBlockG0={},kPerBlock=128".format(*peer.tile)
    rest = f"numWaves={peer.num_warps},matrixInstrNonkdim={peer.matrix_instr_nonkdim}"
    return [f"{tile},{rest},numStages={stages}" for stages in (1, 2, 3)]


def time_config(module: Path, target: str, config: str = "") -> tuple[float, str]:
    """The microseconds, and the config as it was compiled."""
    with tempfile.TemporaryDirectory() as folder:
        launch = compile_module(module, target, Path(folder), config)
        time = simulate(launch)["modelled_microseconds"]
        return time, json.loads(launch.read_text())["perf_config"]


def abbreviate(config: str) -> str:
    keys = dict(re.findall(r"(\w+?)(?:G0)?=(\d+)", config))
    text = "{mPerBlock}x{nPerBlock}x{kPerBlock}, {numWaves} waves, {numStages} stages"
    usual = {"nPerBlockG1": "0", "matrixInstrNonkdim": "0", "splitKFactor": "1"}
    unusual = [
        f"{key}={keys[key]}" for key, v in usual.items() if keys.get(key, v) != v
    ]
    return ", ".join([text.format(**keys), *unusual])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module", nargs="*", type=Path, help="default: the 16 models")
    parser.add_argument("--arch", nargs="+", choices=TARGETS, default=TARGETS)
    parser.add_argument(
        "--space", choices=("quick", "full", "exhaustive"), default="full"
    )
    args = parser.parse_args()

    build("pumice")
    print("| Module | Target | First choice | µs | Best | µs | Behind |")
    print("|---" * 7 + "|")
    ratios = []
    for module in args.module or sorted(MODELS.glob("*.mlir")):
        for target in args.arch:
            first = time_config(module, target)
            peers = [
                time_config(module, target, config)
                for config in list_peer_configs(module.stem, target)
            ]
            rivals = [first, *time_space(module, target, args.space), *peers]
            best = min(rivals, key=lambda rival: rival[0])
            ratios.append(first[0] / best[0])
            cells = [f"{abbreviate(name)} | {time:.1f}" for time, name in (first, best)]
            cells.append(f"{ratios[-1] - 1:.1%}")
            print(f"| `{module.stem}` | {target} |", " | ".join(cells), "|", flush=True)

    mean, worst = geometric_mean(ratios) - 1, max(ratios) - 1
    print(f"\nThe first choice is behind by: mean {mean:.1%}, worst {worst:.1%}")


if __name__ == "__main__":
    main()
