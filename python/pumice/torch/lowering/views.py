# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Ops that move elements and compute nothing."""

import itertools
from typing import Any

from torch.fx import Node

from pumice.torch.lowering.rules import Context, Kind, require, require_numbers, rule
from pumice.torch.module import Value, is_static, replace
from pumice.torch.tensors import count_elements, get_shape

_TO_THE_END = 2**63 - 1


@rule(Kind.REARRANGE, "view", "_unsafe_view", "reshape", "alias", "detach", "clone")
@rule(Kind.REARRANGE, "unsqueeze", "squeeze", "squeeze.dim", "squeeze.dims")
def _reshape(c: Context, x: Node, *_: Any) -> Value:
    return c.module.reshape(c.get(x), c.shape)


@rule(Kind.REARRANGE, "permute")
def _permute(c: Context, x: Node, order: list[int]) -> Value:
    return c.module.transpose(c.get(x), [axis % len(order) for axis in order])


@rule(Kind.REARRANGE, "t", "transpose.int")
def _transpose(c: Context, x: Node, first: int = 0, second: int = -1) -> Value:
    return c.module.swap(c.get(x), first, second) if c.shape else c.get(x)


@rule(Kind.SELECT, "expand")
def _expand(c: Context, x: Node, *_: Any) -> Value:
    return c.get(x)


def take(c: Context, x: Value, axis: int, start: int, count: int, step: int) -> Value:
    """Along a static axis. The dialect's slices have no step."""
    end = min(start + count * step, x.shape[axis])
    x = c.module.slice(x, axis, start, end, end - start)
    if step == 1:
        return x
    x = c.module.pad(x, axis, 0, start + count * step - end, 0)
    x = c.module.reshape(x, replace(x.shape, axis, count, step))
    x = c.module.slice(x, axis + 1, 0, 1, 1)
    return c.module.reshape(x, replace(x.shape, axis + 1))


@rule(Kind.SELECT, "slice.Tensor")
def _slice(c: Context, x: Node, axis: int, start: Any, end: Any, step: Any) -> Value:
    axis %= len(c.shape)
    whole, length = get_shape(x)[axis], c.shape[axis]
    if whole == length:
        return c.get(x)
    require_numbers(start, end, step)
    if is_static(whole):
        first = slice(start, end).indices(whole)[0]
        return take(c, c.get(x), axis, first, length, step)
    require(step == 1, "it steps along a symbolic length")
    end = _TO_THE_END if end is None else end
    return c.module.slice(c.get(x), axis, start or 0, end, length)


@rule(Kind.SELECT, "select.int")
def _select(c: Context, x: Node, axis: int, index: int) -> Value:
    require_numbers(index)
    axis %= len(get_shape(x))
    one = c.module.slice(c.get(x), axis, index, index + 1 or _TO_THE_END, 1)
    return c.module.reshape(one, c.shape)


@rule(Kind.SELECT, "unbind.int", any_result=True)
def _unbind(c: Context, x: Node, axis: int) -> Value:
    return _select(c, x, axis, c.index)


@rule(Kind.SELECT, "split.Tensor", "split_with_sizes", any_result=True)
def _split(c: Context, x: Node, sizes: Any, axis: int) -> Value:
    sizes = sizes if isinstance(sizes, list) else [sizes] * (c.index + 1)
    require_numbers(*sizes)
    start, end = [0, *itertools.accumulate(sizes)][c.index : c.index + 2]
    return _slice(c, x, axis, start, end, 1)


@rule(Kind.JOIN, "cat")
def _cat(c: Context, parts: list[Node], axis: int) -> Value:
    values = [c.get(x) for x in parts if count_elements(x) != 0]
    values = [c.module.convert(x, c.element) for x in values]
    return c.module.concat(values, axis % len(c.shape))


@rule(Kind.JOIN, "stack")
def _stack(c: Context, parts: list[Node], axis: int) -> Value:
    axis %= len(c.shape)
    values = [c.module.convert(c.get(x), c.element) for x in parts]
    shape = replace(c.shape, axis, 1)
    return c.module.concat([c.module.reshape(x, shape) for x in values], axis)


@rule(Kind.JOIN, "constant_pad_nd")
def _pad(c: Context, x: Node, padding: list[int], number: float) -> Value:
    require_numbers(*padding, number)
    require(min(padding, default=0) >= 0, "its padding is negative")
    value = c.module.convert(c.get(x), c.element)
    number = number if "f" in c.element else bool(number)
    for back, (low, high) in enumerate(zip(padding[::2], padding[1::2], strict=True)):
        value = c.module.pad(value, len(c.shape) - 1 - back, low, high, number)
    return value
