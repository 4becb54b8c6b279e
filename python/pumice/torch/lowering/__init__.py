# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""ATen's ops in the migraphx dialect. Importing a file registers its rules."""

from pumice.torch.lowering import attention, contractions, pointwise, reductions, views
from pumice.torch.lowering.rules import Kind, Op, lower, try_lowering

__all__ = [
    "Kind",
    "Op",
    "attention",
    "contractions",
    "lower",
    "pointwise",
    "reductions",
    "try_lowering",
    "views",
]
