# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Small networks with the blocks of well-known large ones."""

import torch
import torch.nn.functional as F
from torch import nn


def conv_norm(channels, filters, taps, stride=1, groups=1):
    norm = nn.BatchNorm2d(filters)
    for tensor in (norm.running_mean, norm.running_var, norm.weight, norm.bias):
        tensor.data.uniform_(0.5, 1.5)
    conv = nn.Conv2d(
        channels, filters, taps, stride, taps // 2, groups=groups, bias=False
    )
    return nn.Sequential(conv, norm)


class Cnn(nn.Module):
    """A stem, a residual block, an inverted one with a gate, and a ConvNeXt block."""

    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(
            conv_norm(3, 16, 7, 2), nn.ReLU(True), nn.MaxPool2d(3, 2, 1)
        )
        self.block = nn.Sequential(
            conv_norm(16, 16, 3, 2), nn.ReLU(), conv_norm(16, 32, 1)
        )
        self.shortcut = conv_norm(16, 32, 1, 2)
        self.depthwise = nn.Sequential(conv_norm(32, 32, 5, groups=32), nn.Hardswish())
        self.gate = nn.Sequential(
            nn.AdaptiveAvgPool2d(1), nn.Conv2d(32, 32, 1), nn.Hardsigmoid()
        )
        self.mixer = nn.Conv2d(32, 32, 7, padding=3, groups=32)
        self.mlp = nn.Sequential(
            nn.LayerNorm(32), nn.Linear(32, 64), nn.GELU(), nn.Linear(64, 32)
        )
        self.head = nn.Linear(32, 10)

    def forward(self, x):
        x = self.stem(x)
        x = self.depthwise(F.relu(self.block(x) + self.shortcut(x)))
        x = x * self.gate(x)
        x = x + self.mlp(self.mixer(x).permute(0, 2, 3, 1)).permute(0, 3, 1, 2)
        return self.head(x.mean((2, 3)))


class Encoder(nn.Module):
    """A layer of BERT."""

    def __init__(self, is_spelt_out=False):
        super().__init__()
        self.is_spelt_out = is_spelt_out
        self.embedding = nn.Embedding(50, 64)
        self.qkv, self.out = nn.Linear(64, 192), nn.Linear(64, 64)
        self.norms = nn.ModuleList(nn.LayerNorm(64) for _ in range(2))
        self.mlp = nn.Sequential(nn.Linear(64, 128), nn.GELU(), nn.Linear(128, 64))

    def forward(self, tokens, mask):
        x = self.embedding(tokens)
        q, k, v = self.qkv(x).view(*tokens.shape, 3, 2, 32).permute(2, 0, 3, 1, 4)
        mask = mask[:, None, None]
        if self.is_spelt_out:
            y = (q @ k.mT / 32**0.5).masked_fill(~mask, -1e4).softmax(-1) @ v
        else:
            y = F.scaled_dot_product_attention(q, k, v, mask)
        x = self.norms[0](x + self.out(y.transpose(1, 2).flatten(2)))
        return self.norms[1](x + self.mlp(x))


def rms_norm(x, weight):
    wide = x.float()
    return weight * (wide * torch.rsqrt(wide.pow(2).mean(-1, True) + 1e-6)).to(x.dtype)


def rotate(x, angles):
    low, high = x.chunk(2, -1)
    return x * angles.cos() + torch.cat([-high, low], -1) * angles.sin()


class Decoder(nn.Module):
    """A layer of Llama, which also gives its cache."""

    def __init__(self):
        super().__init__()
        widths = [
            (64, 128),
            (64, 64),
            (64, 64),
            (128, 64),
            (64, 96),
            (64, 96),
            (96, 64),
        ]
        layers = [nn.Linear(*each, bias=False) for each in widths]
        self.q, self.k, self.v, self.out, self.gate, self.up, self.down = layers
        self.weight = nn.Parameter(torch.rand(64))

    def forward(self, x, angles, past=None):
        y = rms_norm(x, self.weight)
        q, k, v = (
            f(y).view(*x.shape[:2], -1, 32).transpose(1, 2)
            for f in (self.q, self.k, self.v)
        )
        q, k = rotate(q, angles), rotate(k, angles)
        if past is not None:
            k, v = torch.cat([past[0], k], 2), torch.cat([past[1], v], 2)
        y = F.scaled_dot_product_attention(
            q, k, v, is_causal=past is None, enable_gqa=True
        )
        x = x + self.out(y.transpose(1, 2).flatten(2))
        y = rms_norm(x, self.weight)
        return x + self.down(F.silu(self.gate(y)) * self.up(y)), (k, v)
