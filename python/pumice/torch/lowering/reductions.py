# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Reductions, and the norms and softmaxes that are made of them."""

import math
from collections.abc import Sequence
from typing import Any

from torch.fx import Node

from pumice.torch.lowering.rules import Context, Kind, require, require_numbers, rule
from pumice.torch.module import Value
from pumice.torch.tensors import get_element


def _get_axes(x: Value, axes: Sequence[int] | None) -> list[int]:
    rank = len(x.shape)
    require(rank, "it reduces a scalar")
    return sorted(axis % rank for axis in axes or range(rank))


def _reduction(op: str, *names: str) -> None:
    @rule(Kind.REDUCTION, *names)
    def reduce(c: Context, x: Node, axes: Any = None, *_: Any) -> Value:
        require("f" in c.element, "it reduces bools")
        # A `dtype` applies to the elements, and not only to their sum.
        is_converted = get_element(x) != c.element
        value = c.get_f32(c.module.convert(c.get(x), c.element) if is_converted else x)
        axes = _get_axes(value, axes if isinstance(axes, list) else None)
        return c.module.reshape(c.module.reduce(op, value, axes), c.shape)


_reduction("reduce_sum", "sum.dim_IntList", "sum")
_reduction("reduce_mean", "mean.dim", "mean")
_reduction("reduce_max", "amax")


def _normalize(c: Context, x: Value, axes: Sequence[int], eps: float) -> Value:
    require_numbers(eps)
    centred = c.apply("sub", x, c.module.reduce("reduce_mean", x, axes))
    variance = c.module.reduce("reduce_mean", c.apply("mul", centred, centred), axes)
    return c.apply("mul", centred, c.apply("rsqrt", c.apply("add", variance, eps)))


def _apply_affine(c: Context, x: Value, weight: Any, bias: Any) -> Value:
    x = x if weight is None else c.apply("mul", x, weight)
    return x if bias is None else c.apply("add", x, bias)


@rule(Kind.REDUCTION, "native_layer_norm")
def _layer_norm(
    c: Context, x: Node, lengths: list[int], weight: Any, bias: Any, eps: float
) -> Value:
    axes = range(len(c.shape) - len(lengths), len(c.shape))
    return _apply_affine(c, _normalize(c, c.get_f32(x), axes, eps), weight, bias)


@rule(Kind.REDUCTION, "_fused_rms_norm")
def _rms_norm(c: Context, x: Node, lengths: list[int], weight: Any, eps: Any) -> Value:
    require_numbers(eps)
    axes = range(len(c.shape) - len(lengths), len(c.shape))
    mean = c.module.reduce("reduce_mean", c.apply("mul", x, x), axes)
    # PyTorch's default is the epsilon of the type that it sums in.
    scale = c.apply("rsqrt", c.apply("add", mean, 2**-23 if eps is None else eps))
    return _apply_affine(c, c.apply("mul", x, scale), weight, None)


@rule(Kind.REDUCTION, "native_group_norm")
def _group_norm(c: Context, x: Node, weight: Any, bias: Any, *others: Any) -> Value:
    *_, groups, eps = others
    require_numbers(groups)
    batch, channels, *image = c.shape
    value = c.module.reshape(c.get_f32(x), (batch, groups, channels // groups, *image))
    value = _normalize(c, value, range(2, len(value.shape)), eps)
    weight, bias = (
        each and c.module.reshape(c.get_f32(each), (channels,) + (1,) * len(image))
        for each in (weight, bias)
    )
    return _apply_affine(c, c.module.reshape(value, c.shape), weight, bias)


def softmax(c: Context, x: Value, axis: int) -> tuple[Value, Value]:
    """The weights, and the maximum of each row."""
    peak = c.module.reduce("reduce_max", x, [axis])
    powers = c.apply("exp", c.apply("sub", x, peak))
    return c.apply("div", powers, c.module.reduce("reduce_sum", powers, [axis])), peak


def zero_hidden_rows(c: Context, x: Value, peak: Value) -> Value:
    """Where a mask hides a whole row, PyTorch's attention gives 0 and not NaN."""
    return c.apply("where", c.apply("equal", peak, -math.inf), 0, x)


@rule(Kind.REDUCTION, "_softmax")
def _softmax(c: Context, x: Node, axis: int, _: bool) -> Value:
    value = c.get_f32(x)
    return softmax(c, value, _get_axes(value, [axis])[0])[0]


@rule(Kind.REDUCTION, "_safe_softmax")
def _safe_softmax(c: Context, x: Node, axis: int, _: Any) -> Value:
    value = c.get_f32(x)
    return zero_hidden_rows(c, *softmax(c, value, _get_axes(value, [axis])[0]))


@rule(Kind.REDUCTION, "_log_softmax")
def _log_softmax(c: Context, x: Node, axis: int, _: bool) -> Value:
    value = c.get_f32(x)
    axes = _get_axes(value, [axis])
    shifted = c.apply("sub", value, c.module.reduce("reduce_max", value, axes))
    total = c.module.reduce("reduce_sum", c.apply("exp", shifted), axes)
    return c.apply("sub", shifted, c.apply("log", total))
