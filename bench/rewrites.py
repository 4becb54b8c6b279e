# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Norms, gates and linear layers, each as a function of a matrix."""

import math
from collections.abc import Callable

from seeded_layers import Layer, Tensor, packed

Rewrite = Callable[[Layer, Tensor], Tensor]


def convert(layer: Layer, x: Tensor, element: str) -> Tensor:
    return layer.add("convert", [x], packed(x.lens, element))


def broadcast(layer: Layer, x: Tensor, like: Tensor) -> Tensor:
    strides = [step * (n > 1) for n, step in zip(x.lens, x.strides, strict=True)]
    op = f"multibroadcast {{out_lens = {list(like.lens)}}}"
    return layer.add(op, [x], Tensor("", like.lens, x.element, strides))


def combine(layer: Layer, op: str, x: Tensor, y: Tensor | float) -> Tensor:
    """`y` is stretched to the lengths of `x`."""
    if not isinstance(y, Tensor):
        y = layer.literal(y, packed([1, 1], x.element))
    other = y if y.lens == x.lens else broadcast(layer, y, x)
    return layer.add(op, [x, other], packed(x.lens, x.element))


def reduce(layer: Layer, op: str, x: Tensor) -> Tensor:
    return layer.add(f"{op} {{axes = [1]}}", [x], packed([x.lens[0], 1], x.element))


def softmax(layer: Layer, x: Tensor) -> Tensor:
    return layer.add("softmax {axis = 1 : i64}", [x], x)


def scale_rows(layer: Layer, wide: Tensor) -> Tensor:
    squares = reduce(layer, "reduce_mean", combine(layer, "mul", wide, wide))
    root = layer.add("rsqrt", [combine(layer, "add", squares, 1e-5)], squares)
    x = convert(layer, combine(layer, "mul", wide, root), "f16")
    return combine(layer, "mul", x, layer.input([1, x.lens[1]], "f16"))


def rms_norm(layer: Layer, x: Tensor) -> Tensor:
    return scale_rows(layer, convert(layer, x, "f32"))


def layer_norm(layer: Layer, x: Tensor) -> Tensor:
    wide = convert(layer, x, "f32")
    mean = reduce(layer, "reduce_mean", wide)
    x = scale_rows(layer, combine(layer, "sub", wide, mean))
    return combine(layer, "add", x, layer.input([1, x.lens[1]], "f16"))


def linear(columns: int) -> Rewrite:
    def rewrite(layer: Layer, x: Tensor) -> Tensor:
        weights = layer.input([x.lens[1], columns], "f16", [1, 0])
        return layer.add("dot", [x, weights], packed([x.lens[0], columns], "f16"))

    return rewrite


def gate(layer: Layer, x: Tensor) -> Tensor:
    """One half of each row, times the GELU of the other."""
    half = x.lens[1] // 2
    values, gates = (
        layer.add(
            f"slice {{axes = [1], starts = [{start}], ends = [{start + half}]}}",
            [x],
            Tensor("", [x.lens[0], half], x.element, x.strides),
        )
        for start in (0, half)
    )
    scaled = combine(layer, "mul", gates, math.sqrt(0.5))
    weight = combine(layer, "add", layer.add("erf", [scaled], scaled), 1)
    gelu = combine(layer, "mul", combine(layer, "mul", gates, 0.5), weight)
    return combine(layer, "mul", values, gelu)


def chain(lens: list[int], *rewrites: Rewrite) -> Layer:
    layer = Layer("fusion", 0)
    x = layer.input(lens, "f16")
    for rewrite in rewrites:
        x = rewrite(layer, x)
    return layer
