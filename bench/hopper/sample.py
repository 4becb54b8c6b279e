# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Time configs for sm_90a on the GPU, as samples for bench/fit_costs.py.

The samples go to build/fitting, and a later run adds those that have come into favour.
Each kernel must agree with the first of its space.
"""

import argparse
import json
import multiprocessing
import os
import random
import sys
import time
from functools import partial
from multiprocessing.synchronize import Lock
from typing import Any

import on_gpu
from on_gpu import Pumice, torch

# isort: split
from fitting import CLOCKED_TARGETS, Space, list_spaces
from measuring import run

# Between two orders of summation, in 16 bits.
TOLERANCE = 3e-2
MOST_BYTES = 2 << 30
BEST = 4


def choose_configs(pumice: Pumice, space: Space, count: int) -> list[str]:
    """The best that are new; then others up to `count`, the better the likelier."""
    flags = ("--arch", space.target, "--list", "--space", "exhaustive")
    ranked = run(pumice.tool, "tune", space.module, *flags).split()[:600]
    generator = random.Random(space.module.name)
    others = sorted(
        range(BEST, len(ranked)), key=lambda i: (i + 12) * generator.random()
    )
    best, rest = (
        [config for config in part if config not in space.truth]
        for part in (ranked[:BEST], [ranked[index] for index in others])
    )
    return best + rest[: max(count - len(space.truth) - len(best), 0)]


def time_space(pumice: Pumice, space: Space, count: int, turn: Lock) -> None:
    space.truth = space.read_samples()
    configs, module = choose_configs(pumice, space, count), space.module.read_text()
    kernels = [
        pumice.compile(module, space.target, "--perf-config", c) for c in configs
    ]
    if not kernels:
        return
    arguments = kernels[0].launch["args"]
    # Random lengths would say nothing of the time that real ones take.
    has_lengths = any(argument["dtype"] == "int32" for argument in arguments[:-1])
    if has_lengths or sum(argument["bytes"] for argument in arguments) > MOST_BYTES:
        return
    loaded = list(map(pumice.load, kernels))
    with turn:
        tensors = [on_gpu.allocate(argument, 0.25) for argument in arguments]
        actions = [partial(kernel, tensors) for kernel in loaded]
        first: Any = None
        for config, action in zip(configs, actions, strict=True):
            action()
            got = tensors[-1].to(torch.float32, copy=True)
            first = got if first is None else first
            if not on_gpu.get_error(got, first) <= TOLERANCE:
                print(f"{space.module.name}: {config} differs from {configs[0]}")
        times = on_gpu.time_all(actions, rounds=3, launches=2, rest=0)
    space.samples.write_text(
        json.dumps(space.truth | dict(zip(configs, times, strict=True)))
    )


def work(args: argparse.Namespace, spaces: list[Space], end: float, turn: Lock) -> None:
    pumice = Pumice(args.build)
    for space in spaces:
        if time.time() < end:
            try:
                time_space(pumice, space, args.configs, turn)
            except RuntimeError as error:
                sys.exit(f"{space.module.name}: {error}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--configs", type=int, default=28, help="of each space")
    parser.add_argument("--seconds", type=float, default=3600, help="then stop")
    on_gpu.add_build_option(parser)
    args = parser.parse_args()
    spaces = sorted(list_spaces(CLOCKED_TARGETS), key=lambda s: len(s.read_samples()))
    # The driver compiles one module at a time in a process.
    count, turn = len(os.sched_getaffinity(0)), multiprocessing.Lock()
    end = time.time() + args.seconds
    workers = [
        multiprocessing.Process(target=work, args=(args, spaces[i::count], end, turn))
        for i in range(count)
    ]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    return max(abs(worker.exitcode or 0) for worker in workers)


if __name__ == "__main__":
    sys.exit(main())
