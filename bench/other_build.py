# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Time the modules of whole networks, beside what another build of Pumice makes.

A network is a folder of modules that MIGraphX printed. Both sides use
their first choice, and this build's simulator. Modules with two gemms in a chain and no
softmax are left out, as a release without splits is far too slow on them to compare.
"""

import argparse
import re
import shutil
import tempfile
from pathlib import Path

from measuring import (
    TARGETS,
    TOOLS,
    build,
    compile_module,
    geometric_mean,
    map_in_parallel,
    run,
    simulate,
)

NOTABLY_SLOWER = 1.05


def is_gemm_gemm(module: Path) -> bool:
    text = module.read_text(encoding="utf-8")
    contractions = re.findall(r"migraphx\.(?:quant_)?(?:dot|convolution) ", text)
    return len(contractions) > 1 and not re.search(r"migraphx\.(exp|softmax) ", text)


def time_module(module: Path, target: str, tool: Path) -> float | None:
    """None if that tool refuses the module."""
    is_own = tool == TOOLS / "pumice"
    with tempfile.TemporaryDirectory() as folder:
        try:
            launch = compile_module(module, target, Path(folder), tool=tool)
        except SystemExit:
            if is_own:
                raise
            return None
        # An older build may lack wait states that the simulator has learned of since.
        flags = [] if is_own else ["--no-hazards"]
        return float(simulate(launch, *flags)["modelled_microseconds"])


def compare(modules: list[Path], target: str, other: Path) -> None:
    def measure(module: Path) -> tuple[float | None, float | None, float]:
        new, old = (time_module(module, target, x) for x in (TOOLS / "pumice", other))
        return new, old, float(run(TOOLS / "pumice-compile-time", module, target))

    results = dict(zip(modules, map_in_parallel(measure, modules), strict=True))
    times = {path: (new, old) for path, (new, old, _) in results.items() if new and old}
    print(f"\n| {target} | Modules | Sum, µs | Before | Geometric mean | Worst |")
    print("|---" * 6 + "|")
    for name in [*sorted({path.parent.name for path in times}), "All"]:
        own = [
            pair for path, pair in times.items() if name in ("All", path.parent.name)
        ]
        ratios = [old / new for new, old in own]
        now, before = map(sum, zip(*own, strict=True))
        print(
            f"| {name} | {len(own)} | {now:.0f} | {before:.0f} "
            f"| {geometric_mean(ratios):.2f}x | {min(ratios):.2f}x |"
        )
    print(f"\nThe other build refuses {len(modules) - len(times)}.")
    for path, (new, old) in times.items():
        if new > NOTABLY_SLOWER * old:
            print(f"Slower: {path}, {new:.1f} against {old:.1f} µs")
    slowest = max(results, key=lambda path: results[path][2])
    print(f"The longest compile is {results[slowest][2]:.0f} ms of CPU: {slowest}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the other build's pumice")
    parser.add_argument("networks", type=Path, nargs="+", metavar="folder")
    parser.add_argument("--arch", nargs="+", choices=TARGETS, default=TARGETS[::3])
    args = parser.parse_args()
    if not shutil.which(args.other):
        parser.error(f"cannot run {args.other}; name the `pumice` of another build")
    found = sorted(path for folder in args.networks for path in folder.rglob("*.mlir"))
    if not found:
        parser.error("those folders hold no .mlir file")

    build("pumice", "pumice-compile-time")
    for target in args.arch:
        compare([path for path in found if not is_gemm_gemm(path)], target, args.other)


if __name__ == "__main__":
    main()
