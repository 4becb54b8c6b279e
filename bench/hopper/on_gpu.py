# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Pumice's kernels on PyTorch's tensors, through the C API, and one way to time all."""

import argparse
import json
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[1]))
from cuda_device import CudaDevice
from measuring import ROOT, exit_unavailable, run

try:
    import torch as torch
except ImportError:
    torch = None

Action = Callable[[], object]

FLUSH_BYTES = 256 << 20


@dataclass(frozen=True)
class Compiled:
    ptx: bytes
    launch: dict[str, Any]


def add_build_option(parser: argparse.ArgumentParser) -> None:
    default = ROOT / "build-self-contained"
    parser.add_argument("--build", type=Path, default=default, help="or its prefix")


class Pumice:
    """A build of Pumice, with the first GPU open."""

    def __init__(self, prefix: Path) -> None:
        if torch is None or not torch.cuda.is_available():
            exit_unavailable("this needs PyTorch and a CUDA GPU")
        self.tool = prefix / "bin" / "pumice"
        self.device = CudaDevice(prefix)

    def compile(self, module: str, arch: str, *flags: str) -> Compiled:
        with tempfile.TemporaryDirectory() as folder:
            source, ptx, launch = (Path(folder, x) for x in ("in.mlir", "ptx", "json"))
            source.write_text(module)
            outputs = ("--emit", "ptx", "-o", ptx, "--launch-json", launch)
            run(self.tool, "compile", source, "--arch", arch, *outputs, *flags)
            return Compiled(ptx.read_bytes(), json.loads(launch.read_text()))

    def load(self, compiled: Compiled) -> Callable[[Sequence[Any]], None]:
        """A function that queues the kernel, on a tensor for each argument."""
        kernel = self.device.load(compiled.ptx, compiled.launch)

        def enqueue(tensors: Sequence[Any]) -> None:
            buffers = [(x.data_ptr(), x.untyped_storage().nbytes()) for x in tensors]
            self.device.enqueue(
                kernel, buffers, torch.cuda.current_stream().cuda_stream
            )

        return enqueue


def allocate(argument: dict[str, Any], deviation: float) -> Any:
    """A tensor for an argument of a launch file, with random elements."""
    dtype = getattr(torch, argument["dtype"])
    flat = torch.empty(argument["bytes"] // dtype.itemsize, dtype=dtype, device="cuda")
    if dtype.is_floating_point:
        flat.normal_(0, deviation)
    else:
        flat.random_(-128 * dtype.is_signed, 128)
    return flat.as_strided(argument["shape"], argument["strides"])


def get_error(got: Any, expected: Any) -> float:
    """The greatest, beside an element's size and a typical one; NaN if any is.

    The first rows of causal attention average few values, and so are larger.
    """
    squares = expected.square()
    typical = squares.mean(-1, keepdim=True).clamp(min=squares.mean()).sqrt()
    return float(((got - expected).abs() / (expected.abs() + typical)).max())


def capture(action: Action) -> Any:
    """The first call is left out, as a library picks its kernel in it."""
    action()
    graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        graph.capture_begin()
        action()
        graph.capture_end()
    return graph


def time_all(
    actions: Sequence[Action], rounds: int = 5, launches: int = 5, rest: float = 0.005
) -> list[float]:
    """The median microseconds of each, replayed from a graph with the L2 flushed.

    The clock drops after a kernel that draws much power, so the order varies.
    """
    scratch = torch.empty(FLUSH_BYTES, dtype=torch.uint8, device="cuda")
    graphs = list(map(capture, actions))
    events: list[list[Any]] = [[] for _ in graphs]
    for _ in range(rounds):
        for index in random.sample(range(len(graphs)), len(graphs)):
            time.sleep(rest)
            for _ in range(launches):
                start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
                scratch.zero_()
                start.record()
                graphs[index].replay()
                stop.record()
                events[index].append((start, stop))
            torch.cuda.synchronize()
    return [
        1000 * statistics.median(start.elapsed_time(stop) for start, stop in pairs)
        for pairs in events
    ]
