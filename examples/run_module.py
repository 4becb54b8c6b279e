"""Compiles linear_relu.mlir, runs it on NumPy arrays (simulated), and explains it."""

from pathlib import Path

import numpy as np
import pumice

kernel = pumice.compile(Path(__file__).with_name("linear_relu.mlir"), arch="gfx1201")

random = np.random.default_rng(0)
x, weights, bias = (
    random.standard_normal(shape).astype(np.float16)
    for shape in [(100, 256), (128, 256), (128,)]
)
y = kernel(x, weights, bias)

expected = np.maximum(x.astype(np.float32) @ weights.T + bias, 0)
np.testing.assert_allclose(y, expected, rtol=1e-3, atol=1e-3)
print(kernel.explain())
