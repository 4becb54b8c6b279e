# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""The first CUDA GPU, through the C API's Launch.h."""

import ctypes
import errno
import json
from collections.abc import Sequence
from pathlib import Path

from measuring import exit_unavailable

Kernel = ctypes.c_void_p


class LaunchError(RuntimeError):
    """What the library refused, in its own words."""


class _Buffer(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("bytes", ctypes.c_size_t))


class _Timing(ctypes.Structure):
    _fields_ = (("nanoseconds", ctypes.c_double), ("modelledCycles", ctypes.c_uint64))


class CudaDevice:
    def __init__(self, prefix: Path) -> None:
        """`prefix` is a build of Pumice, or where one is installed."""
        try:
            self._library = ctypes.CDLL(str(prefix / "lib" / "librockCompiler.so"))
        except OSError as error:
            exit_unavailable(
                f"{error}; name a build of Pumice with --build. In a self-contained "
                "one, first build the target pumice-bench-library"
            )
        self._library.pumiceLaunchGetError.restype = ctypes.c_char_p
        self._device = ctypes.c_void_p()
        self._call("pumiceDeviceOpenCuda", 0, ctypes.byref(self._device))

    def _call(self, name: str, *arguments: object) -> None:
        if status := getattr(self._library, name)(*arguments):
            cause = self._library.pumiceLaunchGetError().decode()
            if status == -errno.ENOSYS:
                exit_unavailable(cause)
            raise LaunchError(cause)

    def load(self, code: bytes, launch: object) -> Kernel:
        """`launch` is what a launch file holds."""
        kernel, size = Kernel(), ctypes.c_size_t(len(code))
        text, place = json.dumps(launch).encode(), ctypes.byref(kernel)
        self._call("pumiceKernelLoad", self._device, code, size, text, place)
        return kernel

    def enqueue(
        self, kernel: Kernel, buffers: Sequence[tuple[int, int]], stream: int
    ) -> None:
        """Each buffer is an address on the GPU and a count of bytes."""
        array = (_Buffer * len(buffers))(*(_Buffer(*each) for each in buffers))
        count, queue = ctypes.c_size_t(len(buffers)), ctypes.c_void_p(stream)
        self._call("pumiceKernelEnqueue", self._device, kernel, array, count, queue)

    def time(self, kernel: Kernel, repeats: int) -> float:
        """The median microseconds, on synthetic data."""
        timing = _Timing()
        place = ctypes.byref(timing)
        self._call("pumiceKernelTime", self._device, kernel, repeats, place)
        return float(timing.nanoseconds / 1000)
