# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Compiles fused gemms, convolutions and attentions for AMD GPUs, and runs them."""

from pumice._core import VERSION as __version__
from pumice.errors import Error, InvalidError, UnavailableError, UnsupportedError
from pumice.kernel import Kernel, compile

__all__ = [
    "Error",
    "InvalidError",
    "Kernel",
    "UnavailableError",
    "UnsupportedError",
    "__version__",
    "compile",
]
