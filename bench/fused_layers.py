# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Seeded layers whose operands are computed as they are loaded."""

import re
from dataclasses import replace
from random import Random

from seeded_layers import Layer, Tensor
from varied_layers import draw_until


def add_input(layer: Layer, like: Tensor, element: str) -> Tensor:
    tensor = layer.input(like.lens, element)
    tensor.strides = like.strides
    return tensor


def add_by_channel(layer: Layer, op: str, x: Tensor) -> Tensor:
    lens = [length if dim == 1 else 1 for dim, length in enumerate(x.lens)]
    strides = [int(dim == 1) for dim in range(len(lens))]
    each = layer.add(
        f"multibroadcast {{out_lens = {list(x.lens)}}}",
        [layer.input(lens, x.element)],
        Tensor("", x.lens, x.element, strides),
    )
    return layer.add(op, [x, each], x)


def make_operand(layer: Layer, like: Tensor, prologue: str) -> Tensor:
    if prologue == "plain":
        return add_input(layer, like, like.element)
    if like.element == "si8":
        x = add_input(layer, like, "f32")
        scale = layer.add(
            f"multibroadcast {{out_lens = {list(x.lens)}}}",
            [layer.input([1] * len(x.lens), "f32")],
            replace(x, strides=[0] * len(x.lens)),
        )
        return layer.add("quantizelinear", [x, scale], like)
    if prologue == "convert":
        other = "f32" if like.element == "f16" else "f16"
        return layer.add("convert", [add_input(layer, like, other)], like)
    x = add_input(layer, like, like.element)
    if prologue == "norm":
        x = add_by_channel(layer, "add", add_by_channel(layer, "mul", x))
    x = layer.add("mul", [x, layer.add("sigmoid", [x], x)], x)
    if prologue == "gate":
        x = layer.add("mul", [x, add_input(layer, like, like.element)], x)
    return x


def draw_fused_layer(seed: int) -> Layer:
    plain = draw_until("fused", seed, lambda layer: 4e6 <= layer.work <= 6e9)
    random = Random(plain.name)
    prologues = random.choice(
        [["convert"], ["convert"], ["plain", "convert"], ["plain", "convert"]]
        + [["norm"], ["gate"], ["gate", "convert"]]
    )
    prologues += ["plain"] * len(plain.inputs)
    layer = Layer(plain.name, plain.work)
    names = {
        tensor.name: make_operand(layer, tensor, prologue).name
        for tensor, prologue in zip(plain.inputs, prologues, strict=False)
    }

    def rename(text: str) -> str:
        return re.sub(r"%(\w+)", lambda name: names.get(name[0], f"%v{name[1]}"), text)

    layer.lines += map(rename, plain.lines)
    layer.last = replace(plain.last, name=rename(plain.last.name))
    return layer
