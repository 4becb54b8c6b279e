# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""A module compiled for one target, and its launches."""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

from pumice import _core
from pumice.arrays import NUMPY, Layout, Library, get_library
from pumice.devices import Gpu, open_gpu
from pumice.errors import InvalidError
from pumice.signature import NamedSizes, Signature

# A graph holds only the address of a kernel's code, and tells no one when it goes.
_captured: set[_core.LoadedKernel] = set()


class Arguments(NamedTuple):
    arrays: Sequence[Any]
    layouts: tuple[Layout, ...]
    library: Library
    gpu: Gpu | None


def read_arguments(arrays: Sequence[Any]) -> Arguments:
    """With no arrays, the results are NumPy's."""
    layouts = []
    first: tuple[Library, Gpu | None] = (NUMPY, None)
    for index, array in enumerate(arrays):
        try:
            library = get_library(array)
            place = library, library.get_gpu(array)
            layouts.append(library.get_layout(array))
        except InvalidError as error:
            raise InvalidError(f"argument {index} {error}") from None
        if index == 0:
            first = place
        elif place != first:
            own, other = (
                f"{x.name}'s, on {gpu or 'the CPU'}" for x, gpu in (place, first)
            )
            raise InvalidError(
                f"argument {index} is {own}, but argument 0 is {other}; "
                "put all on one device, in one package's arrays"
            )
    return Arguments(arrays, tuple(layouts), *first)


class Program:
    def __init__(self, code: bytes, launch_file: str, remarks: str) -> None:
        self.code, self.launch_file, self.remarks = code, launch_file, remarks
        self.signature = Signature(launch_file)
        self._loaded: dict[Gpu | None, _core.LoadedKernel] = {}
        self._lock = threading.Lock()

    def load(self, gpu: Gpu | None) -> _core.LoadedKernel:
        """Once for each GPU, or for the simulator."""
        with self._lock:
            if gpu not in self._loaded:
                arch = self.signature.file["arch"]
                device = open_gpu(gpu) if gpu else _core.Device.open_simulator(arch)
                kernel = _core.LoadedKernel(device, self.code, self.launch_file)
                self._loaded[gpu] = kernel
            return self._loaded[gpu]

    def run(self, arguments: Arguments, named: NamedSizes = ()) -> list[Any]:
        arrays, layouts, library, gpu = arguments
        launch = self.signature.bind(layouts, named)
        kernel = self.load(gpu)
        results = [library.allocate(*buffer, gpu) for buffer in launch.results]
        buffers = [
            (library.get_address(array), buffer.size)
            for array, buffer in zip(
                [*arrays, *results], launch.inputs + launch.results, strict=True
            )
        ]
        for index, (array, buffer) in enumerate(
            zip(arrays, launch.inputs, strict=True)
        ):
            if not library.holds(array, buffer.size):
                raise InvalidError(f"argument {index} is longer than its storage")
        if gpu is None:
            kernel.launch(buffers, launch.sizes)
            return results
        stream, is_capturing = library.get_stream(gpu)
        if is_capturing:
            _captured.add(kernel)
        kernel.enqueue(buffers, launch.sizes, stream)
        return results
