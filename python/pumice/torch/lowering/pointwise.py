# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Elementwise ops, and tensors of one number. A bool is 0 or 1."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch.fx import Node

from pumice.torch.lowering.rules import Context, Kind, require, rule
from pumice.torch.module import Value
from pumice.torch.tensors import ELEMENTS, get_element, get_fake


def _pointwise(*names: str) -> Callable[[Callable[..., Value]], Callable[..., Value]]:
    return rule(Kind.POINTWISE, *names)


def _same(op: str, *names: str) -> None:
    _pointwise(*names or [op])(lambda c, *operands: c.apply(op, *operands))


for _name in "abs neg exp log log2 sqrt rsqrt erf tanh sigmoid sin cos".split():
    _same(_name)
_same("recip", "reciprocal")
_same("mul", "mul.Tensor", "mul.Scalar")
_same("div", "div.Tensor", "div.Scalar")
_same("max", "maximum", "clamp_min")
_same("min", "minimum", "clamp_max")
_same("where", "where.self")


@_pointwise("add.Tensor", "add.Scalar")
def _add(c: Context, x: Any, y: Any, alpha: Any) -> Value:
    require("f" in c.element, "it adds bools")
    return c.apply("add", x, y if alpha == 1 else c.apply("mul", y, alpha))


@_pointwise("sub.Tensor", "sub.Scalar")
def _sub(c: Context, x: Any, y: Any, alpha: Any) -> Value:
    return c.apply("sub", x, y if alpha == 1 else c.apply("mul", y, alpha))


@_pointwise("rsub.Scalar", "rsub.Tensor")
def _rsub(c: Context, x: Any, y: Any, alpha: Any) -> Value:
    return _sub(c, y, x, alpha)


@_pointwise("pow.Tensor_Scalar")
def _pow(c: Context, x: Node, power: Any) -> Value:
    if power in (2, 3):
        square = c.apply("mul", x, x)
        return square if power == 2 else c.apply("mul", square, x)
    if power in (0.5, -0.5):
        return c.apply("sqrt" if power > 0 else "rsqrt", x)
    return c.apply("pow", x, power)


@_pointwise("clamp", "hardtanh")
def _clamp(c: Context, x: Any, low: Any, high: Any) -> Value:
    value = c.get_f32(x) if low is None else c.apply("max", x, low)
    return value if high is None else c.apply("min", value, high)


@_pointwise("relu")
def _relu(c: Context, x: Node) -> Value:
    # The dialect's own relu would turn a NaN into 0.
    return c.apply("max", x, 0)


@_pointwise("leaky_relu")
def _leaky_relu(c: Context, x: Node, slope: float) -> Value:
    return c.apply("where", c.apply("greater", x, 0), x, c.apply("mul", x, slope))


@_pointwise("hardsigmoid")
def _hardsigmoid(c: Context, x: Node) -> Value:
    return _clamp(c, c.apply("add", c.apply("mul", x, 1 / 6), 0.5), 0, 1)


@_pointwise("hardswish")
def _hardswish(c: Context, x: Node) -> Value:
    return c.apply("mul", x, _hardsigmoid(c, x))


@_pointwise("silu")
def _silu(c: Context, x: Node) -> Value:
    return c.apply("mul", x, c.apply("sigmoid", x))


@_pointwise("gelu")
def _gelu(c: Context, x: Node, approximate: str) -> Value:
    if approximate == "tanh":
        # (1 + tanh(u)) / 2 is sigmoid(2 u).
        scale = math.sqrt(8 / math.pi)
        slope = c.apply("mul", c.apply("mul", x, x), 0.044715 * scale)
        weight = c.apply("sigmoid", c.apply("mul", x, c.apply("add", slope, scale)))
        return c.apply("mul", x, weight)
    # In 16 bits, Pumice has a much quicker erf. It still computes in f32.
    scaled = c.module.convert(c.apply("mul", x, math.sqrt(0.5)), c.element)
    half = c.apply("mul", x, 0.5)
    return c.apply("add", c.apply("mul", half, c.module.add("erf", [scaled])), half)


@_pointwise("masked_fill.Scalar", "masked_fill.Tensor")
def _masked_fill(c: Context, x: Node, mask: Node, filler: Any) -> Value:
    require("f" in c.element, "it fills bools")
    return c.apply("where", mask, filler, x)


@_pointwise("logical_not", "bitwise_not")
def _not(c: Context, x: Any) -> Value:
    return c.apply("equal", x, 0)


def _compare(name: str, test: Callable[[Context, Value, Value], Value]) -> None:
    @_pointwise(f"{name}.Scalar", f"{name}.Tensor")
    def compare(c: Context, *operands: Any) -> Value:
        # Both sides are rounded as PyTorch's are, or equal values could differ.
        dtype = torch.result_type(
            *(get_fake(x) if isinstance(x, Node) else x for x in operands)
        )
        number = operands[1]
        if isinstance(number, int | float) and dtype == torch.float16:
            # The dialect's conversion may stop at the largest finite value.
            operands = (
                operands[0],
                number * math.inf if abs(number) >= 65520 else number,
            )
        sides = [
            c.module.convert(c.get_f32(x), ELEMENTS.get(dtype, "f32")) for x in operands
        ]
        return test(c, *sides)


def _is_at_least(c: Context, x: Value, y: Value) -> Value:
    return c.apply("max", c.apply("greater", x, y), c.apply("equal", x, y))


_compare("gt", lambda c, x, y: c.apply("greater", x, y))
_compare("lt", lambda c, x, y: c.apply("greater", y, x))
_compare("ge", _is_at_least)
_compare("le", lambda c, x, y: _is_at_least(c, y, x))
_compare("eq", lambda c, x, y: c.apply("equal", x, y))
_compare("ne", lambda c, x, y: _not(c, c.apply("equal", x, y)))


@_pointwise("_to_copy")
def _convert(c: Context, x: Node, *_: Any) -> Value:
    if "f" not in c.element:
        return _not(c, _not(c, c.module.convert(c.get(x), get_element(x))))
    return c.module.convert(c.get(x), c.element)


@_pointwise("scalar_tensor")
def _fill(c: Context, number: Any, *_: Any) -> Value:
    require(isinstance(number, int | float), "its value is symbolic")
    return c.module.constant(
        number if "f" in c.element else bool(number), (), c.element
    )


_pointwise("full", "full_like")(lambda c, _, number, *rest: _fill(c, number))
_pointwise("zeros", "zeros_like")(lambda c, *_: _fill(c, 0))
_pointwise("ones", "ones_like")(lambda c, *_: _fill(c, 1))


@_pointwise("_native_batch_norm_legit_no_training")
def _batch_norm(
    c: Context,
    x: Node,
    weight: Any,
    bias: Any,
    mean: Node,
    var: Node,
    _: Any,
    eps: float,
) -> Value:
    scale = c.apply("rsqrt", c.apply("add", var, eps))
    if weight is not None:
        scale = c.apply("mul", scale, weight)
    shift = c.apply("sub", 0 if bias is None else bias, c.apply("mul", mean, scale))
    channels = (c.shape[1],) + (1,) * (len(c.shape) - 2)
    scale, shift = (c.module.reshape(each, channels) for each in (scale, shift))
    return c.apply("add", c.apply("mul", x, scale), shift)
