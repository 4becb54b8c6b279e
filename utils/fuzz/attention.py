# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Attention, in the forms that MIGraphX sends."""

import math
import struct

import graph
from anchors import WORK, dequantize, dot
from choices import Choices
from fusions import FLOATS, argument, elementwise, operand, side_input, size
from graph import Shape, Value, apply, constant, convert, reshape, spread
from results import maybe_epilogue


def per_head(c: Choices, shape: Shape, share: int, element: str) -> Value:
    """Keys or values, of which `share` heads in a row read the same."""
    if share == 1:
        return operand(c, shape, element, 1)
    batch, heads, *matrix = shape
    x = operand(c, [batch, heads // share, *matrix], element, 1)
    x = reshape(x, [batch, heads // share, 1, *matrix])
    return reshape(spread(x, [batch, heads // share, share, *matrix]), shape)


def _operands(c: Choices, element: str, scores: str) -> tuple[Value, Value, Value]:
    """Q, transposed K and V; the first two have the type `scores`."""
    batch, share = [c.pick("batch", [1, 2, 3], 0.5)], 1
    if c.chance("heads", 0.7):
        share = c.pick("share", [2, 3]) if c.chance("gqa", 0.3) else 1
        batch.append(share * c.pick("kv-heads", [1, 2]))
    keys, depth = size(c, "keys"), size(c, "depth", 129)
    width = size(c, "width", 129) if c.chance("other-width", 0.3) else depth
    room = WORK // (math.prod(batch) * keys * max(depth, width))
    queries = size(c, "queries", room) if c.chance("prompt", 0.8) else 1

    if share == 1 and scores == element and room >= keys and c.chance("packed", 0.1):
        packed = argument(c, [*batch, keys, 3 * depth], element)
        q, k, v = (
            graph.cut(packed, len(batch) + 1, i * depth, depth) for i in range(3)
        )
        return q, graph.swap_last(k), v
    q = operand(c, [*batch, queries, depth], scores, 2)
    k = graph.swap_last(per_head(c, [*batch, keys, depth], share, scores))
    v = per_head(c, [*batch, keys, width], share, element)
    if not c.chance("flash-decoding", 0.15):
        return q, k, v

    groups = c.pick("groups", [n for n in (1, 2, 3, 4, 8) if keys % n == 0])
    rank = len(batch)
    q = spread(
        reshape(q, [*batch, 1, queries, depth]), [*batch, groups, queries, depth]
    )
    k = reshape(k, [*batch, depth, groups, keys // groups])
    k = graph.transpose(k, [*range(rank), rank + 1, rank, rank + 2])
    return q, k, reshape(v, [*batch, groups, keys // groups, width])


def _positions(first: int, shape: Shape, like: Value) -> Value:
    count = math.prod(shape)
    table = graph.literal(str(list(range(first, first + count))), [count], "si32")
    return spread(reshape(table, shape) if len(shape) > 1 else table, like.shape)


def _hide(condition: Value, scores: Value) -> Value:
    return apply(
        "where", convert(condition, "si8"), constant(-math.inf, scores), scores
    )


def _folded_causal_mask(c: Choices, scores: Value, offset: int) -> Value:
    queries, keys = shape = scores.shape[-2:]
    hidden = [j > i + offset for i in range(queries) for j in range(keys)]
    if not c.chance("additive", 0.3):
        table = graph.literal(f'"0x{bytes(hidden).hex()}"', shape, "si8")
        return _hide(spread(table, scores.shape), scores)
    data = b"".join(struct.pack("<f", -math.inf if h else 0) for h in hidden)
    table = convert(graph.literal(f'"0x{data.hex()}"', shape, "f32"), scores.element)
    return apply("add", scores, spread(table, scores.shape))


def mask(c: Choices, scores: Value, cache_odds: float = 0.3) -> Value:
    if c.chance("mask", 0.25):
        fill = constant(c.pick("fill", [-math.inf, -10000, 0]), scores)
        choices = [scores, fill][:: c.pick("side", [1, -1])]
        scores = apply("where", side_input(c, scores, "si8"), *choices)

    queries, keys = scores.shape[-2:]
    offset = c.pick("offset", [0, keys - queries, -2], 0.4)
    columns = _positions(c.number("first-key", 2, 0.1), [keys], scores)
    here = _positions(offset, [queries, 1], scores)
    if c.chance("causal", 0.4):
        if c.chance("folded", 0.4):
            scores = _folded_causal_mask(c, scores, offset)
        else:
            scores = _hide(apply("greater", columns, here), scores)

    length = None
    if c.chance("kv-cache", cache_odds):
        shape = [scores.shape[0]] + [1] * (len(scores.shape) - 1)
        length = spread(argument(c, shape, "si32"), scores.shape)
        if queries > 1 and c.chance("prefix", 0.3):
            # The queries follow the keys that were cached before them.
            length = here = apply("add", here, length)
        here = length if queries == 1 else here
    if c.chance("window", 0.2):
        start = apply("add", here, constant(-size(c, "span", keys), here))
        scores = _hide(apply("greater", start, columns), scores)
    return _hide(apply("greater", columns, length), scores) if length else scores


def _row_reduction(op: str, x: Value) -> Value:
    reduced = graph.reduce(op, reshape(x, x.shape), len(x.shape) - 1)
    return reshape(reduced, reduced.shape)


def attention(c: Choices) -> list[Value]:
    element = c.pick("type", FLOATS)
    is_quantized = c.chance("int8-scores", 0.1)
    q, k, v = _operands(c, element, "si8" if is_quantized else element)
    scores = dot(q, k)
    if is_quantized:
        scores = dequantize(c, scores, element)
    if c.chance("widen-first"):
        scores = convert(scores, "f32")
    if c.chance("scale", 0.7):
        literal = constant(q.shape[-1] ** -0.5, scores)
        scale = side_input(c, scores) if c.chance("tensor", 0.2) else literal
        scores = apply("mul", scores, scale)
    if c.chance("bias", 0.25):
        scores = apply("add", scores, side_input(c, scores))
    if c.chance("score-ops", 0.2):
        scores = elementwise(c, scores, 2, 0.8)[-1]
        scores = convert(scores, scores.element if scores.element in FLOATS else "f32")
    scores = mask(c, scores)

    extra = []
    if c.chance("decomposed", 0.75):
        scores = convert(scores, "f32")
        top = _row_reduction("reduce_max", scores)
        terms = apply("exp", apply("sub", scores, spread(top, scores.shape)))
        total = _row_reduction("reduce_sum", terms)
        weights = apply("div", terms, spread(total, scores.shape))
        if c.chance("recip", 0.15):
            factors = [terms, spread(apply("recip", total), scores.shape)]
            weights = apply("mul", *factors[:: c.pick("side", [1, -1])])
        if c.chance("lse", 0.3):
            lse = apply("add", top, apply("log", total))
            if c.chance("base-two"):
                lse = apply("mul", lse, constant(math.log2(math.e), lse))
            extra = [convert(lse, c.pick("lse-type", ["f32", element]))]
    else:
        weights = apply("softmax", scores, axis=len(scores.shape) - 1)

    x = dot(convert(weights, element), v)
    if len(x.shape) == 4 and c.chance("merge-heads", 0.4):
        batch, heads, queries, width = x.shape
        x = reshape(graph.transpose(x, [0, 2, 1, 3]), [batch, queries, heads * width])
    return maybe_epilogue(c, x) + extra
