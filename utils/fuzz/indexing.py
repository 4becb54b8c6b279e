# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Concat and gather, of arguments, literals and computed values."""

import math

import graph
import layers
from choices import Choices
from fusions import FLOATS, any_type, argument, elementwise, operand, size
from graph import Shape, Value, apply, constant, convert, reshape
from results import maybe_epilogue

INDEX_TYPES = ["si32", "si64", "si32", "si64", "ui32", "si16", "ui8", "si8"]


def _piece(c: Choices, shape: Shape, element: str) -> Value:
    with c.scope("piece"):
        form = c.pick("form", ["argument", "literal", "ops", "product", "product"])
        count = math.prod(shape)
        if form == "literal" and count <= 512 and c.chance("table"):
            numbers = [
                i * 5 % 7 if "i" in element else i * 5 % 7 / 4 for i in range(count)
            ]
            return reshape(graph.literal(str(numbers), [count], element), shape)
        if form == "product" and element in FLOATS:
            return layers.source(c, shape, element, 0.95)
        x = operand(c, shape, element, 1)
        if form == "literal":
            return constant(c.pick("number", [0, 1]), x)
        return convert(elementwise(c, x, 2, 0.8)[-1], element) if form == "ops" else x


def _consume(c: Choices, x: Value) -> list[Value]:
    """Perhaps makes `x` either operand of a contraction."""
    if x.element in FLOATS and len(x.shape) > 1 and c.chance("contract"):
        width = layers.length(c, "width")
        if c.chance("on-the-right", 0.4):
            *batch, depth, _ = x.shape
            lhs = operand(c, [*batch, width, depth], x.element, 1)
            x = apply("dot", lhs, x, shape=[*batch, width, x.shape[-1]])
        else:
            x = layers.linear(c, x, width)
    return maybe_epilogue(c, x)


def _spell_axis(c: Choices, axis: int, rank: int) -> int:
    return axis - rank if c.chance("from-the-end", 0.2) else axis


def _joined(c: Choices, shape: Shape, element: str, may_nest: bool) -> Value:
    """A concat whose first part has `shape`."""
    axis = c.number("axis", len(shape))
    parts = [_piece(c, shape, element)]
    if may_nest and c.chance("nested", 0.2):
        parts = [_joined(c, shape, element, False)]
    for _ in range(c.pick("more", [1, 2, 4, 0, 7], 0.35)):
        with c.scope("part"):
            extent = size(c, "length", 3 if axis < len(shape) - 2 else 65)
            lengths = graph.with_length(parts[0].shape, axis, extent)
            repeats = c.chance("again", 0.1)
            parts.append(parts[0] if repeats else _piece(c, lengths, element))
    return graph.concat(parts, _spell_axis(c, axis, len(shape)))


def concat(c: Choices) -> list[Value]:
    shape = [*layers.leading(c), size(c, "columns", 65)]
    return _consume(c, _joined(c, shape, any_type(c), True))


def indices(c: Choices, shape: Shape, extent: int) -> Value:
    """Indices into an axis of `extent`, of which some may miss it."""
    with c.scope("indices"):
        form = c.pick("form", ["argument", "literal", "moved", "looked-up"], 0.45)
        if form == "literal":
            count, step = math.prod(shape), c.pick("step", [1, -1, 0, 3, 7])
            first, reach = c.number("first", extent), extent + c.number("past", 2, 0.2)
            numbers = [
                (first + reach + i * step) % (2 * reach) - reach for i in range(count)
            ]
            return reshape(graph.literal(str(numbers), [count], "si32"), shape)
        element = c.pick("type", INDEX_TYPES)
        if form == "looked-up":
            table = argument(c, [size(c, "entries", 17)], element)
            return graph.gather(table, argument(c, shape, "si32"), 0)
        x = argument(c, shape, element)
        return apply("add", x, constant(1, x)) if form == "moved" else x


def gather(c: Choices) -> list[Value]:
    data = _piece(c, [*layers.leading(c), layers.length(c, "columns")], any_type(c))
    rank = len(data.shape)
    axis = c.number("axis", rank)
    shape = [size(c, "count", 5 if axis < rank - 2 else 65)]
    shape = [c.pick("outer", [1, 2, 3]), *shape] if c.chance("matrix", 0.3) else shape
    is_scalar = c.chance("scalar", 0.1)
    picks = indices(c, [1] if is_scalar else shape, data.shape[axis])
    x = graph.gather(data, picks, _spell_axis(c, axis, rank))
    if is_scalar:
        del x.shape[axis]
        x.strides = graph.row_major(x.shape)
    return _consume(c, x)
