# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Attention with sinks, 8-bit probabilities, a computed Q or a paged cache."""

import math

import graph
import norms
import softmaxes
from anchors import dot
from attention import mask, per_head
from choices import Choices
from fusions import FLOATS, FP8, argument, operand, size
from graph import Shape, Value, apply, constant, convert, cut, reshape, spread
from results import maybe_epilogue

VARIANTS = """
    sinks fp8-probabilities query-norm rotary paged returned-probabilities
    shifted-scores
""".split()

# With two bits of mantissa, the other types leave little to check.
STORED = [*FP8[:2] * 2, *FP8]


def _rotary(c: Choices, x: Value) -> Value:
    """Turns pairs of features, which are neighbours or half a head apart."""
    *outer, positions, depth = x.shape
    last = len(x.shape) - 1
    if c.chance("neighbours", 0.4):
        pairs = reshape(x, [*outer, positions, depth // 2, 2])
        axis, half = last + 1, 1
    else:
        pairs, axis, half = x, last, depth // 2
    first, second = cut(pairs, axis, 0, half), cut(pairs, axis, half, half)
    whole = c.chance("whole-tables")
    like = pairs if whole else first
    cos, sin = (
        spread(argument(c, like.shape[len(outer) :], x.element), like.shape)
        for _ in range(2)
    )
    if whole:
        turned = graph.concat([apply("neg", second), first], axis)
        y = apply("add", apply("mul", pairs, cos), apply("mul", turned, sin))
    else:
        low = apply("sub", apply("mul", first, cos), apply("mul", second, sin))
        high = apply("add", apply("mul", second, cos), apply("mul", first, sin))
        y = graph.concat([low, high], axis)
    return y if pairs is x else reshape(y, x.shape)


def _pages_by_address(c: Choices, shape: Shape, element: str) -> Value:
    """`shape` is [batch, pages, ...], and a table holds each page's address."""
    batch, pages, *page = shape
    flat = [batch, pages, math.prod(page)]
    step = {"f32": 4, "f16": 2, "bf16": 2}.get(element, 1)
    integer = c.pick("address-type", ["ui64", "si64"])
    table = spread(argument(c, [batch, pages, 1], integer), flat)
    counts_bytes = not c.chance("multiplied", 0.4)
    numbers = [i * (step if counts_bytes else 1) for i in range(flat[2])]
    offsets = spread(graph.literal(str(numbers), flat[2:], integer), flat)
    if not counts_bytes:
        offsets = apply("mul", offsets, constant(step, offsets))
    addresses = apply("add", *[table, offsets][:: c.pick("side", [1, -1])])
    return reshape(apply("deref", addresses, element=element), shape)


def _paged(c: Choices, batch: int, heads: int, depth: int, element: str) -> list[Value]:
    """K and V as [batch, heads, keys, depth]."""
    pages, tokens = c.pick("pages", [1, 2, 3, 5, 9]), c.pick("page", [1, 4, 16, 5, 32])
    by_address, heads_first = c.chance("deref"), c.chance("heads-first")
    page = [heads, tokens, depth] if heads_first else [tokens, heads, depth]
    table = argument(c, [batch, pages], c.pick("index-type", ["si32", "si64"]))
    caches = []
    for _ in range(2):
        if by_address:
            x = _pages_by_address(c, [batch, pages, *page], element)
        else:
            pool = argument(c, [batch * pages + 3, *page], element)
            x = graph.gather(pool, table, 0)
        x = graph.transpose(x, [0, 2, 1, 3, 4] if heads_first else [0, 3, 1, 2, 4])
        caches.append(reshape(x, [batch, heads, pages * tokens, depth]))
    return caches


def _shared(x: Value, share: int) -> Value:
    batch, heads, *matrix = x.shape
    x = spread(reshape(x, [batch, heads, 1, *matrix]), [batch, heads, share, *matrix])
    return reshape(x, [batch, heads * share, *matrix])


def _weights(c: Choices, scores: Value, has_sinks: bool) -> tuple[Value, list[Value]]:
    """The probabilities, and perhaps their log-sum-exp."""
    _, heads, _, keys = scores.shape
    sink = argument(c, [1, heads, 1, 1], scores.element) if has_sinks else None
    if c.chance("decomposed", 0.65):
        weights, lse = softmaxes.written_out(c, scores, [3], sink)
        return weights, [lse] if c.chance("lse", 0.2) else []
    if not sink:
        return apply("softmax", scores, axis=3), []
    is_first = c.chance("sink-first", 0.25)
    parts = [scores, spread(sink, [*scores.shape[:3], 1])][:: -1 if is_first else 1]
    weights = apply("softmax", graph.concat(parts, 3), axis=3)
    return cut(weights, 3, int(is_first), keys), []


def attention_variant(c: Choices) -> list[Value]:
    allowed = [name for name in VARIANTS if c.allows(name)] or [""]
    variants = {c.pick("variant", allowed)}
    variants |= {name for name in VARIANTS if c.chance(name, 0.15)}
    element = c.pick("type", FLOATS)
    stored = c.pick("fp8", STORED) if "fp8-probabilities" in variants else element

    batch, kv_heads = c.pick("batch", [1, 2, 3], 0.4), c.pick("kv-heads", [1, 2])
    share = c.pick("share", [2, 3]) if c.chance("gqa", 0.3) else 1
    heads, depth = share * kv_heads, size(c, "depth", 65)
    depth += depth % 2 if "rotary" in variants else 0
    queries = size(c, "queries", 129 // heads) if c.chance("prompt", 0.7) else 1
    if "paged" in variants:
        k, v = _paged(c, batch, kv_heads, depth, stored)
        k, v = (_shared(x, share) if share > 1 else x for x in (k, v))
    else:
        shape = [batch, heads, size(c, "keys"), depth]
        k, v = (per_head(c, shape, share, stored) for _ in range(2))

    is_computed = bool(variants & {"query-norm", "rotary"})
    q = operand(
        c, [batch, heads, queries, depth], element if is_computed else stored, 1
    )
    if "query-norm" in variants:
        q = norms.affine(c, norms.normalise(c, q, [3]), 3)
    if "rotary" in variants:
        q = _rotary(c, q)
    scores = dot(convert(q, stored), graph.swap_last(k))
    if c.chance("widen-first"):
        scores = convert(scores, "f32")
    # 8-bit operands are larger, and nothing but this scales them down.
    if stored in FP8 or c.chance("scale", 0.7):
        scale = depth**-0.5 / (3 if stored in FP8 else 1)
        scores = apply("mul", scores, constant(scale, scores))
    if "shifted-scores" in variants:
        scores = softmaxes.shifted(c, scores, [3])
    scores = mask(c, scores, 0.8 if "paged" in variants else 0.3)

    weights, extra = _weights(c, scores, "sinks" in variants)
    if "returned-probabilities" in variants:
        extra.append(convert(weights, c.pick("returned-type", [element, "f32"])))
    step = c.pick("step", [0, 1 / 128, 1 / 240, 1], 0.6) if stored in FP8 else 0
    if step:
        scales = constant(step, weights)
        x = dot(apply("quantizelinear", weights, scales, element=stored), v)
        x = apply("mul", x, constant(step, x))
    else:
        x = dot(convert(weights, stored), v)
    return maybe_epilogue(c, x) + extra
