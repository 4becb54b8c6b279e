#!/usr/bin/env python3
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Checks, and then times, the kernels in a folder that prepare.py made.

Needs a Hopper GPU, ptxas, CuPy, PyTorch and Triton. Exits with 1 if any result is
wrong, and with 77 if one of those is missing.
"""

import argparse
import multiprocessing
import random
import shutil
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

try:
    import torch  # type: ignore[import]
    import triton_side
    from kernels_on_gpu import Buffer, Kernel, Launch, assemble, read_arguments
except ImportError as error:
    print(f"unavailable: {error}; install CuPy, PyTorch and Triton", file=sys.stderr)
    sys.exit(77)

# As the peer's own: |got - expected| <= tolerance * (1 + |expected|).
TOLERANCES = {"float16": 4e-3, "float32": 1e-4}
ROUNDS, REST_SECONDS = 5, 0.03
MERGE_LAUNCHES = 1000

# Each module's folder, with its kernels.
Suite = dict[Path, list[Kernel]]


def load_suite(folder: Path, pattern: str, pool: Executor) -> Suite:
    jobs = {
        module: pool.map(assemble, sorted(module.glob("*.json")))
        for module in sorted(folder.glob(pattern))
        if (module / "default.json").exists()
    }
    return {module: list(kernels) for module, kernels in jobs.items()}


def allocate(module: Path) -> list[Buffer]:
    return [Buffer(argument) for argument in read_arguments(module / "default.json")]


def randomise(buffers: list[Buffer], deviations: list[float]) -> None:
    for buffer, deviation in zip(buffers, deviations, strict=False):
        flat = buffer.bytes.view(getattr(torch, buffer.argument["dtype"]))
        if flat.is_floating_point():
            flat.normal_(0, deviation)
        else:
            buffer.bytes.random_(0, 256)


def fill_inputs(module: Path, turn: int = 0) -> list[Buffer]:
    """The reference's inputs, with their elements moved on by `turn` places."""
    data, buffers = np.load(module / "data.npz"), allocate(module)
    for buffer in buffers:
        if not buffer.is_output:
            size = getattr(
                torch, buffer.argument.get("dtype", ""), torch.uint8
            ).itemsize
            content = np.roll(data[buffer.argument["name"]], turn * size)
            buffer.bytes.copy_(torch.from_numpy(content))
    return buffers


def run_check(suite: Suite, _pool: Executor) -> int:
    """Compare with the reference's bounds. Returns the number of wrong kernels."""
    failures = 0
    for module, kernels in suite.items():
        data, buffers = np.load(module / "data.npz"), fill_inputs(module)
        for kernel in kernels:
            wrong = 0
            for index, result in enumerate(Launch(kernel, buffers).run()):
                got = result.cpu().numpy()
                low, high, may_be_nan = np.moveaxis(data[f"result{index}"], -1, 0)
                within = (low <= got) & (got <= high)
                right = np.where(np.isnan(got), may_be_nan != 0, within)
                wrong += int(np.sum(~right))
            if wrong:
                print(f"WRONG {module.name} {kernel.config}: {wrong} elements")
                failures += 1
    count = sum(map(len, suite.values()))
    print(f"{count - failures} of {count} kernels of {len(suite)} modules are right")
    return failures


def count_changes(module: Path, kernel: Kernel) -> int:
    """The launches whose outputs differ in any bit from the first on their inputs.

    Two sets of inputs take turns, or a stale state would equal the fresh one. Work on
    another stream takes SMs away now and then, which changes who is last.
    """
    first = Launch(kernel, fill_inputs(module))
    launches = [first, first.on(fill_inputs(module, turn=1))]
    outputs = [[x for x in launch.buffers if x.is_output] for launch in launches]
    for launch in launches:
        launch.run()
    expected = [torch.cat([x.whole for x in each]) for each in outputs]
    noise, other = torch.ones(2048, 2048, device="cuda"), torch.cuda.Stream()
    changes = torch.zeros((), dtype=torch.int64, device="cuda")
    for count in range(MERGE_LAUNCHES):
        if count % 5 == 0:
            with torch.cuda.stream(other):
                noise @ noise
        for buffer in outputs[count % 2]:
            buffer.reset(kernel)
        launches[count % 2].start()
        got = torch.cat([buffer.whole for buffer in outputs[count % 2]])
        changes += (got != expected[count % 2]).any()
    torch.cuda.synchronize()
    return int(changes)


def run_merge(suite: Suite, pool: Executor) -> int:
    wrong, unstable = run_check(suite, pool), 0
    for module, (kernel,) in suite.items():
        if changes := count_changes(module, kernel):
            print(f"UNSTABLE {module.name} {kernel.config}: {changes} launches")
            unstable += 1
    stable = f"{len(suite) - unstable} of {len(suite)}"
    print(f"{stable} give the same bits in {MERGE_LAUNCHES} launches")
    return wrong + unstable


def count_wrong(launches: list[Launch], expected: list[Any], label: str) -> int:
    failures = 0
    for launch in launches:
        types = [b.argument["dtype"] for b in launch.buffers if b.is_output]
        for got, right, dtype in zip(launch.run(), expected, types, strict=True):
            error = float(((got - right).abs() / (1 + right.abs())).max())
            if not error <= TOLERANCES.get(dtype, 0):
                kernel = launch.kernel
                print(f"WRONG {label} {kernel.name} {kernel.config}: off by {error}")
                failures += 1
    return failures


def time_all(launches: list[Launch]) -> list[float]:
    """The clock drops after a kernel that draws much power, so the order varies."""
    samples: dict[Launch, list[float]] = {launch: [] for launch in launches}
    for _ in range(ROUNDS):
        for launch in random.sample(launches, len(launches)):
            time.sleep(REST_SECONDS)
            samples[launch].append(launch.time())
    times = [statistics.median(each) for each in samples.values()]
    for launch, ms in zip(launches, times, strict=True):
        kernel = launch.kernel
        spills = f", spills {kernel.spilled_bytes} B" if kernel.spilled_bytes else ""
        print(f"  {ms:.4f} {kernel.name}: {kernel.config}{spills}", file=sys.stderr)
    return times


def run_peer(suite: Suite, pool: Executor) -> int:
    jobs = {
        module: [
            pool.submit(triton_side.compile_kernel, module.name, config, wgmma)
            for config in triton_side.CONFIGS[module.name]
            for wgmma in (False, True)
        ]
        for module in suite
    }
    peers = {module: [job.result() for job in jobs[module]] for module in suite}
    print("| ms | First choice | Best of Quick | Triton mma.sync | Triton wgmma |")
    failures, rows = 0, []
    for module, kernels in suite.items():
        buffers = allocate(module)
        randomise(buffers, triton_side.get_deviations(module.name))
        inputs = [buffer.view() for buffer in buffers if not buffer.is_output]
        launches = [Launch(kernel, buffers) for kernel in kernels + peers[module]]
        expected = triton_side.get_expected(module.name, *inputs)
        failures += count_wrong(launches, expected, module.name)
        best: dict[str, float] = {}
        for launch, ms in zip(launches, time_all(launches), strict=True):
            best[launch.kernel.name] = min(ms, best.get(launch.kernel.name, ms))
        ours = min(best[kernel.name] for kernel in kernels)
        rows.append([best["default"], ours, best["mma.sync"], best["wgmma"]])
        print(f"| `{module.name}` |", *(f"{ms:.4f} |" for ms in rows[-1]))
    means = map(statistics.geometric_mean, zip(*rows, strict=True))
    print("| Geometric mean |", *(f"{ms:.4f} |" for ms in means))
    return failures


def run_ablation(suite: Suite, _pool: Executor) -> int:
    """These are too large for the reference, so each must match the default."""
    failures = 0
    for index, (module, kernels) in enumerate(suite.items()):
        if not index:
            print("| ms |", *(f"{kernel.name} |" for kernel in kernels))
        buffers = allocate(module)
        randomise(buffers, [0.25 for buffer in buffers if not buffer.is_output])
        launches = [Launch(kernel, buffers) for kernel in kernels]
        default = next(x for x in launches if x.kernel.name == "default")
        failures += count_wrong(launches, default.run(), module.name)
        print(f"| `{module.name}` |", *(f"{ms:.4f} |" for ms in time_all(launches)))
    return failures


def main() -> int:
    suites: dict[str, Callable[[Suite, Executor], int]] = {
        "check": run_check,
        "merge": run_merge,
        "peer": run_peer,
        "ablation": run_ablation,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--suite", action="append", choices=suites)
    parser.add_argument("--modules", default="*", help="a pattern of their names")
    arguments = parser.parse_args()
    if not torch.cuda.is_available() or not shutil.which("ptxas"):
        print("unavailable: this needs a CUDA GPU, and ptxas in PATH", file=sys.stderr)
        return 77
    print(f"{torch.cuda.get_device_name()}, Triton {version('triton')}")
    torch.manual_seed(1)
    random.seed(1)
    failures, found = 0, False
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        for name in arguments.suite or suites:
            if suite := load_suite(arguments.folder / name, arguments.modules, pool):
                found = True
                failures += suites[name](suite, pool)
    if not found:
        parser.error(f"{arguments.folder} has no such kernels; run prepare.py first")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
