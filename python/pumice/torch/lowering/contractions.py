# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Matrix products, convolutions and pools."""

import functools
import math
from typing import Any

from torch.fx import Node

from pumice.torch.lowering.rules import Context, Kind, require, require_numbers, rule
from pumice.torch.lowering.views import take
from pumice.torch.module import Value, is_static

# Each tap of a pool is a view of its own.
_MAX_TAPS = 25


@rule(Kind.MATMUL, "mm", "bmm")
def _matmul(c: Context, a: Node, b: Node) -> Value:
    require("f" in c.element, "it multiplies bools")
    return c.module.dot(c.get_stored(a), c.get_stored(b))


@rule(Kind.MATMUL, "addmm", "baddbmm")
def _matmul_add(
    c: Context, bias: Node, a: Node, b: Node, beta: Any, alpha: Any
) -> Value:
    require_numbers(beta, alpha)
    product = _matmul(c, a, b)
    product = product if alpha == 1 else c.apply("mul", product, alpha)
    # With a beta of 0, even a NaN in the bias is ignored.
    if beta == 0:
        return product
    return c.apply("add", product, bias if beta == 1 else c.apply("mul", bias, beta))


def _for_each_axis(numbers: list[int], rank: int) -> list[int]:
    require_numbers(*numbers)
    return list(numbers) * (rank // len(numbers))


@rule(Kind.WINDOW, "convolution")
def _convolution(c: Context, x: Node, weight: Node, bias: Any, *geometry: Any) -> Value:
    *lists, is_transposed, extra, groups = geometry
    rank = len(c.shape) - 2
    stride, low, dilation, extra = (_for_each_axis(n, rank) for n in (*lists, extra))
    high = [pad - more * is_transposed for pad, more in zip(low, extra, strict=True)]
    require(min(high) >= 0, "its output_padding exceeds its padding")
    image, filters = c.get_stored(x), c.get_stored(weight)
    require(all(map(is_static, filters.shape)), "its filter has a symbolic length")
    result = c.module.add(
        "backwards_data_convolution" if is_transposed else "convolution",
        [image, filters],
        c.shape,
        dilation=dilation,
        group=groups,
        padding=low + high,
        stride=stride,
    )
    if bias is None:
        return result
    channels = (c.shape[1],) + (1,) * rank
    return c.apply("add", result, c.module.reshape(c.get_f32(bias), channels))


def _pool(c: Context, x: Node, op: str, filler: float, *geometry: list[int]) -> Value:
    """Combines the taps of each window by `op`. The last windows may stick out."""
    taps, stride, padding, dilation = (
        _for_each_axis(n or geometry[0], 2) for n in geometry
    )
    views = [c.get_stored(x)]
    require(all(map(is_static, views[0].shape[-2:])), "its image has a symbolic length")
    require(math.prod(taps) <= _MAX_TAPS, f"its window has over {_MAX_TAPS} elements")
    for i, axis in enumerate(range(len(c.shape) - 2, len(c.shape))):
        count, length = c.shape[axis], views[0].shape[axis]
        reach = (taps[i] - 1) * dilation[i] + count * stride[i]
        high = max(reach - padding[i] - length, 0)
        views = [
            take(c, padded, axis, tap * dilation[i], count, stride[i])
            for padded in (
                c.module.pad(v, axis, padding[i], high, filler) for v in views
            )
            for tap in range(taps[i])
        ]
    return functools.reduce(functools.partial(c.apply, op), views)


@rule(Kind.WINDOW, "max_pool2d_with_indices")
def _max_pool(c: Context, x: Node, *geometry: Any) -> Value:
    return _pool(c, x, "max", -math.inf, *geometry[:4])


@rule(Kind.WINDOW, "avg_pool2d")
def _average_pool(c: Context, x: Node, *geometry: Any) -> Value:
    taps, stride, padding, rounds_up, counts_padding, divisor = geometry
    require(
        not rounds_up and (counts_padding or not any(padding)),
        "its windows have unequal sizes",
    )
    total = _pool(c, x, "add", 0, taps, stride, padding, [1])
    return c.apply("div", total, divisor or math.prod(_for_each_axis(taps, 2)))
