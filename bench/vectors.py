# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""NumPy, for scripts that may be started by a Python that lacks it."""

import sys

from measuring import exit_unavailable

try:
    import numpy as np
    from numpy.typing import NDArray
except ModuleNotFoundError:
    exit_unavailable(
        f"this needs NumPy, which {sys.executable} lacks; install it, or use the "
        "Python that utils/test gave it to, which on Debian is /usr/bin/python3"
    )

__all__ = ["NDArray", "Vector", "np"]

Vector = NDArray[np.float64]
