# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Loads, launches and times kernels. Pumice's and Triton's take the same path."""

import copy
import json
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cupy  # type: ignore[import]
import numpy as np
import torch  # type: ignore[import]
import triton.testing  # type: ignore[import]

POISON = 0xFF
# Poison on both sides of a buffer shows stray stores, and spoils stray loads.
MARGIN = 4096


@dataclass(frozen=True)
class Kernel:
    name: str
    config: str
    cubin: bytes
    symbol: str
    grid: int
    block: int
    shared_bytes: int
    spilled_bytes: int = 0
    hidden_pointers: int = 0
    # The names of the outputs that it adds to.
    prefilled: frozenset[str] = frozenset()


def read_arguments(launch: Path) -> list[dict[str, Any]]:
    return list(json.loads(launch.read_text())["args"])


def assemble(launch: Path) -> Kernel:
    """Make a kernel of a launch file and its PTX."""
    fields = json.loads(launch.read_text())
    ptx, cubin = launch.parent / fields["hsaco"], launch.with_suffix(".cubin")
    command = ["ptxas", "-v", "-arch=sm_90", str(ptx), "-o", str(cubin)]
    report = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    return Kernel(
        name=launch.stem,
        config=fields["perf_config"],
        cubin=cubin.read_bytes(),
        symbol=fields["symbol"],
        grid=fields["grid"][0],
        block=fields["block"][0],
        shared_bytes=fields["dynamic_lds_bytes"],
        spilled_bytes=sum(map(int, re.findall(r"(\d+) bytes spill stores", report))),
        prefilled=frozenset(x["name"] for x in fields["args"] if x.get("zero_prefill")),
    )


class Buffer:
    """The memory of one argument of a launch file."""

    def __init__(self, argument: dict[str, Any]) -> None:
        self.argument = argument
        self.is_output: bool = argument["role"] == "output"
        size = argument["bytes"]
        self.whole = torch.full(
            (size + 2 * MARGIN,), POISON, dtype=torch.uint8, device="cuda"
        )
        self.bytes = self.whole[MARGIN : MARGIN + size]

    def view(self, memory: Any = None) -> Any:
        """The elements, in their logical shape."""
        memory = self.bytes if memory is None else memory
        flat = memory.view(getattr(torch, self.argument["dtype"]))
        shape = self.argument["shape"]
        strides = self.argument.get("strides")
        return flat.as_strided(shape, strides) if strides else flat.view(shape)

    def reset(self, kernel: Kernel) -> None:
        if self.is_output:
            self.whole.fill_(POISON)
            if self.argument["name"] in kernel.prefilled:
                self.bytes.zero_()

    def has_stray_stores(self) -> bool:
        """Whether the margins, or the gaps between elements, were written."""
        clone = self.whole.clone()
        elements = self.view(clone[MARGIN:-MARGIN])
        elements.view(getattr(torch, f"int{8 * elements.element_size()}")).fill_(-1)
        return bool((clone != POISON).any())


class Launch:
    def __init__(self, kernel: Kernel, buffers: list[Buffer]) -> None:
        self.kernel = kernel
        with tempfile.NamedTemporaryFile(suffix=".cubin") as file:
            Path(file.name).write_bytes(kernel.cubin)
            self.module = cupy.RawModule(path=file.name)
            self.function = self.module.get_function(kernel.symbol)
            self.function.max_dynamic_shared_size_bytes = kernel.shared_bytes
        self._bind(buffers)

    def _bind(self, buffers: list[Buffer]) -> None:
        self.buffers = buffers
        pointers = [buffer.bytes.data_ptr() for buffer in buffers]
        pointers += [0] * self.kernel.hidden_pointers
        self.arguments = tuple(map(np.uint64, pointers))

    def on(self, buffers: list[Buffer]) -> "Launch":
        """The same loaded kernel, and so the same workspace, on other buffers."""
        other = copy.copy(self)
        other._bind(buffers)
        return other

    def start(self) -> None:
        grid, block = (self.kernel.grid,), (self.kernel.block,)
        self.function(grid, block, self.arguments, shared_mem=self.kernel.shared_bytes)

    def run(self) -> list[Any]:
        """Launch on poisoned outputs, and return their values as float64."""
        outputs = [buffer for buffer in self.buffers if buffer.is_output]
        for buffer in outputs:
            buffer.reset(self.kernel)
        self.start()
        torch.cuda.synchronize()
        if any(buffer.has_stray_stores() for buffer in outputs):
            raise SystemExit(f"{self.kernel.symbol} stores outside its outputs")
        return [buffer.view().double() for buffer in outputs]

    def time(self) -> float:
        """The median in milliseconds, by events, with L2 flushed before each."""
        return float(
            triton.testing.do_bench(self.start, warmup=5, rep=25, return_mode="median")
        )
