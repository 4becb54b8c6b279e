# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Modules and arrays for the tests of the package."""

from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[3]
LINEAR = ROOT / "examples" / "linear_relu.mlir"
DYNAMIC = ROOT / "examples" / "dynamic_linear.mlir"
SPLIT = "gemm:mPerBlock=32,nPerBlock=32,kPerBlock=32,numSplits=4"


def integers(*shape, dtype="f2"):
    return np.random.default_rng(shape).integers(-2, 3, shape).astype(dtype)


def linear_arguments():
    return integers(100, 256), integers(128, 256), integers(128)


def linear(x, weights, bias=0):
    return (x.astype("f4") @ weights.T + bias).clip(0)
