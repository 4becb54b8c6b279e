# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""The GPUs of this machine."""

import functools
from typing import NamedTuple

from pumice import _core
from pumice.errors import UnavailableError


class Gpu(NamedTuple):
    is_amd: bool
    ordinal: int

    def __str__(self) -> str:
        return f"GPU {self.ordinal}"


@functools.cache
def open_gpu(gpu: Gpu) -> _core.Device:
    opener = _core.Device.open_hip if gpu.is_amd else _core.Device.open_cuda
    return opener(gpu.ordinal)


@functools.cache
def get_arch(gpu: Gpu) -> str:
    return open_gpu(gpu).get_arch()


def find_default_arch() -> str:
    """That of the first GPU that Pumice has a target for; empty with none."""
    for is_amd in (True, False):
        try:
            arch = get_arch(Gpu(is_amd, 0))
        except UnavailableError:
            continue
        if is_amd or arch.startswith("sm_90"):
            return arch
    return ""
