# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""One dynamic kernel against a static kernel for each size, both as first chosen.

Times on AMD's chips are modelled. On sm_90a they are measured, with the L2 flushed.
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from cuda_device import CudaDevice, Kernel, LaunchError
from dynamic_layers import HINTS, Family, get_lengths, list_families, make_dynamic
from measuring import (
    TOOLS,
    Batch,
    geometric_mean,
    map_in_parallel,
    print_header,
    print_row,
    run,
    simulate,
)


@dataclass(frozen=True)
class Row:
    layer: str
    # Microseconds, for each size.
    static: list[float]
    dynamic: list[float]
    compile_ratio: float

    @property
    def ratios(self) -> list[float]:
        return [x / y for x, y in zip(self.dynamic, self.static, strict=True)]


def time_on_gpu(gpu: CudaDevice, launches: Sequence[Path]) -> list[float]:
    """They take turns, as the clock drifts."""

    def load(path: Path) -> Kernel:
        launch = json.loads(path.read_text())
        return gpu.load((path.parent / launch["hsaco"]).read_bytes(), launch)

    kernels = list(map_in_parallel(load, launches))
    rounds = [[gpu.time(kernel, repeats=9) for kernel in kernels] for _ in range(3)]
    return list(map(statistics.median, zip(*rounds, strict=True)))


class Measurer:
    def __init__(self, prefix: Path, target: str, hints: str, folder: Path) -> None:
        self.tool, self.target, self.hints = prefix / "bin" / "pumice", target, hints
        self.gpu = CudaDevice(prefix) if target.startswith("sm_") else None
        self.folder = folder

    def compile(self, module: str, *flags: str) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        (folder / "in.mlir").write_text(module)
        run(*self.spell_compile(folder), "--launch-json", folder / "out.json", *flags)
        return folder / "out.json"

    def spell_compile(self, folder: Path) -> list[object]:
        flags = ["--arch", self.target, "--emit", "ptx" if self.gpu else "hsaco"]
        return [self.tool, "compile", folder / "in.mlir", *flags, "-o", folder / "out"]

    def time_compile(self, launch: Path) -> float:
        """The least of three in one process, so that its start does not count."""
        words, times = self.spell_compile(launch.parent)[1:], []
        with closing(Batch(self.tool)) as batch:
            for _ in range(4):
                start = time.perf_counter()
                batch.attempt(*words).check()
                times.append(time.perf_counter() - start)
        return min(times[1:])

    def measure(self, family: Family, layer: str) -> Row:
        dynamic = make_dynamic(family, layer, self.hints)
        jobs = [[family.layers[layer](size)] for size in family.sizes]
        jobs += [
            [dynamic, "--size", get_lengths(family, layer, n)] for n in family.sizes
        ]
        launches = list(map_in_parallel(lambda job: self.compile(*job), jobs))
        if self.gpu:
            times = time_on_gpu(self.gpu, launches)
        else:
            stats = map_in_parallel(simulate, launches)
            times = [each["modelled_microseconds"] for each in stats]
        count, typical = len(family.sizes), family.sizes.index(family.typical)
        ratio = self.time_compile(launches[-1]) / self.time_compile(launches[typical])
        return Row(layer, times[:count], times[count:], ratio)


def report(measurer: Measurer, family: Family, only: str) -> None:
    """Each cell is the dynamic kernel's time over the static one's."""
    typical = family.sizes.index(family.typical)
    title = f"{family.name} on {measurer.target}"
    print_header(title, "static µs", *family.sizes, "mean", "compile")
    table = []
    for layer in (name for name in family.layers if only in name):
        row = measurer.measure(family, layer)
        table.append([*row.ratios, geometric_mean(row.ratios), row.compile_ratio])
        print_row(layer, f"{row.static[typical]:.1f}", *(f"{x:.2f}" for x in table[-1]))
    means = map(geometric_mean, zip(*table, strict=True))
    print_row("geometric mean", "", *(f"{x:.2f}" for x in means))
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--arch", nargs="+", default=["gfx942", "gfx1201"], help="or sm_90a")
    add("--hints", choices=HINTS, default=HINTS[0], help="how many to give")
    add("--family", default="", help="only those with this in their names")
    add("--layer", default="", help="likewise")
    add("--build", type=Path, default=TOOLS.parent, help="or its prefix")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for target in args.arch:
            measurer = Measurer(args.build, target, args.hints, Path(folder))
            for family in list_families(measurer.tool):
                if args.family in family.name:
                    report(measurer, family, args.layer)


if __name__ == "__main__":
    try:
        main()
    except LaunchError as error:
        sys.exit(str(error))
