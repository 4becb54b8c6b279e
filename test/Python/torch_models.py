# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# REQUIRES: pytorch
# RUN: %package %s
"""Whole networks under torch.compile give what they do in eager mode."""

import unittest

import torch
from checking import Case
from networks import Cnn, Decoder, Encoder


def sentences(batch, length):
    mask = torch.arange(length) < torch.randint(1, length, (batch, 1))
    return torch.randint(50, (batch, length)), mask


class Models(Case):
    def test_cnn(self):
        self.check(Cnn().eval(), torch.randn(2, 3, 40, 36))

    def test_cnn_in_halves_with_channels_last(self):
        model = Cnn().eval().to(torch.half, memory_format=torch.channels_last)
        self.check(model, torch.randn(1, 3, 33, 33).half(), arch="gfx1201")

    def test_encoder(self):
        self.check(Encoder().half(), *sentences(2, 24), left=["embedding"])

    def test_attention_that_is_spelt_out_is_one_kernel(self):
        summary = self.check(Encoder(True), *sentences(2, 24), left=["embedding"])
        self.assertTrue(any(ops.count("bmm") == 2 for ops in summary.fused), summary)

    def test_pytorchs_own_encoder_layer(self):
        x, padding = torch.randn(2, 9, 32), torch.arange(9) > torch.tensor([[3], [6]])
        causal = torch.ones(9, 9, dtype=torch.bool).triu(1)
        for activation, norms_first, masks in [
            ("relu", False, ()),
            ("gelu", True, (None, padding)),
            ("gelu", False, (causal, padding)),
        ]:
            layer = torch.nn.TransformerEncoderLayer(
                32, 2, 48, 0, activation, batch_first=True, norm_first=norms_first
            ).eval()
            self.compare(layer, self.compile(layer), x, *masks)
            self.assertGreaterEqual(self.summaries[-1].fused.total(), 7)

    def test_decoder(self):
        model = Decoder().bfloat16()
        x, angles = torch.randn(2, 20, 64).bfloat16(), torch.randn(20, 32).bfloat16()
        self.check(model, x, angles)
        self.check(model, x[:, :1], angles[:1], model(x, angles)[1], dynamic=False)

    def test_symbolic_sizes_compile_once(self):
        model = Encoder().half()
        compiled = self.compile(model, dynamic=True)
        for batch, length in [(3, 24), (5, 9), (2, 70)]:
            self.compare(model, compiled, *sentences(batch, length))
        (summary,) = self.summaries
        self.assertNotIn("refused", str(summary))
        self.assertTrue(all("?" in module for module in summary.modules))

    def test_a_cache_grows_with_no_new_kernel(self):
        model = Decoder()
        compiled = self.compile(model)
        x, angles = torch.randn(1, 1, 64), torch.randn(1, 32)
        for length in (5, 6, 7, 90):
            past = torch.randn(1, 2, length, 32), torch.randn(1, 2, length, 32)
            self.compare(model, compiled, x, angles, past)
        self.assertEqual(len(self.summaries), 2)
        self.assertNotIn("refused", str(self.summaries[1]))

    def test_images_of_any_size(self):
        model = Cnn().eval()
        compiled = self.compile(model, dynamic=True)
        # PyTorch 2.11 traces again if the length of a pool's input changes parity.
        for shape in [(2, 3, 40, 36), (4, 3, 52, 47)]:
            self.compare(model, compiled, torch.randn(shape))
        (summary,) = self.summaries
        self.assertNotIn("refused", str(summary))


unittest.main()
