# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Compares a compiled model with eager PyTorch, on PUMICE_TEST_DEVICE or the CPU."""

import os
import unittest

import torch
from torch.utils._pytree import tree_leaves

TOLERANCES = {torch.float16: 1e-2, torch.bfloat16: 8e-2}


class Case(unittest.TestCase):
    def setUp(self):
        torch.manual_seed(0)
        torch.compiler.reset()
        torch.backends.cudnn.allow_tf32 = False
        self.enterContext(torch.device(os.environ.get("PUMICE_TEST_DEVICE", "cpu")))
        self.enterContext(torch.no_grad())
        self.summaries = []

    def compile(self, model, arch="gfx942", **settings):
        options = {"summary": self.summaries.append, "arch": arch}
        return torch.compile(
            model, backend="pumice", options=options, fullgraph=True, **settings
        )

    def compare(self, model, compiled, *inputs):
        expected, results = tree_leaves(model(*inputs)), tree_leaves(compiled(*inputs))
        for result, wanted in zip(results, expected, strict=True):
            tolerance = TOLERANCES.get(wanted.dtype, 2e-4)
            torch.testing.assert_close(
                result, wanted, rtol=tolerance, atol=tolerance, equal_nan=True
            )
            if wanted.is_contiguous():
                self.assertTrue(result.is_contiguous())

    def check(self, model, *inputs, left=(), launches=None, **settings):
        """`left` has all the ops that PyTorch should still run."""
        self.compare(model, self.compile(model, **settings), *inputs)
        summary = self.summaries[-1]
        self.assertEqual({op for op, _ in summary.left}, set(left), summary)
        if launches is not None:
            self.assertEqual(summary.fused.total(), launches, summary)
        return summary
