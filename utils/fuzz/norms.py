# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Layer, RMS and group norms, alone and around contractions."""

import math

import layers
from choices import Choices
from fusions import argument, size
from graph import Shape, Value, apply, constant, convert, reshape, spread
from results import maybe_epilogue


def _mean(c: Choices, x: Value, axes: Shape) -> Value:
    """MIGraphX turns a mean into a sum, with the division on either side."""
    count = math.prod(x.shape[axis] for axis in axes)
    with c.scope("mean"):
        form = c.pick("spelling", ["mean", "scale-first", "divide-first", "divide"])
        if form == "mean":
            return layers.statistic(c, "reduce_mean", x, axes)
        if form == "scale-first":
            x = apply("mul", x, constant(1 / count, x))
        if form == "divide-first":
            x = apply("div", x, constant(count, x))
        total = layers.statistic(c, "reduce_sum", x, axes)
        is_left = form == "divide"
        return apply("div", total, constant(count, total)) if is_left else total


def _square(c: Choices, x: Value) -> Value:
    if c.chance("pow", 0.3):
        return apply("pow", x, constant(2, x))
    return apply("mul", x, x)


def _centred(c: Choices, x: Value, axes: Shape) -> tuple[Value, Value]:
    """`x` less its mean, and its variance."""
    mean = _mean(c, x, axes)
    means = spread(mean, x.shape)
    deviations = apply("sub", x, means)
    form = c.pick("variance", ["deviations", "deviations", "moments", "sqdiff"])
    # In short rows, a difference of moments may round to less than zero.
    if form == "moments" and math.prod(x.shape[axis] for axis in axes) >= 16:
        moment = _mean(c, _square(c, x), axes)
        return deviations, apply("sub", moment, _square(c, mean))
    squares = apply("sqdiff", x, means) if form == "sqdiff" else _square(c, deviations)
    return deviations, _mean(c, squares, axes)


def normalise(c: Choices, x: Value, axes: Shape) -> Value:
    """An RMS or a layer norm, without weights."""
    element = x.element
    with c.scope("norm"):
        x = convert(x, "f32") if c.chance("widen", 0.7) else x
        if c.chance("centred"):
            x, variance = _centred(c, x, axes)
        else:
            variance = _mean(c, _square(c, x), axes)
        epsilon = constant(c.pick("epsilon", [1e-3, 1e-5]), variance)
        variance = apply("add", variance, epsilon)
        op, root = c.pick("root", [("mul", "rsqrt"), ("div", "sqrt")])
        if c.chance("root-of-each", 0.3):
            factor = apply(root, spread(variance, x.shape))
        else:
            factor = spread(apply(root, variance), x.shape)
        return convert(apply(op, x, factor), element)


def affine(c: Choices, x: Value, axis: int) -> Value:
    for op, odds in (("mul", 0.7), ("add", 0.4)):
        if c.chance(f"affine-{op}", odds):
            vector = argument(c, [x.shape[axis]], x.element)
            each = apply(
                "broadcast", vector, shape=x.shape, axis=axis, out_lens=x.shape
            )
            x = apply(op, x, each)
    return x


def _group_norm(c: Choices, element: str) -> list[Value]:
    groups = c.pick("groups", [1, 2, 3, 8])
    channels = groups * c.pick("per-group", [1, 2, 4, 5])
    if c.chance("before"):
        x = layers.image(c, size(c, "inputs", 17), element)
        x = layers.convolve(c, x, channels, c.pick("taps", [1, 3]))
    else:
        x = layers.image(c, channels, element)
    inner = [channels // groups, *x.shape[2:]]
    inner = inner if c.chance("split-only") else [math.prod(inner)]
    grouped = reshape(x, [x.shape[0], groups, *inner])
    y = reshape(normalise(c, grouped, list(range(2, 2 + len(inner)))), x.shape)
    y = layers.activation(c, affine(c, y, 1))
    if c.chance("after"):
        y = layers.convolve(c, y, size(c, "outputs", 33), c.pick("taps", [1, 3]))
    return maybe_epilogue(c, y)


def norm(c: Choices) -> list[Value]:
    element = c.pick("type", layers.STAGE_TYPES)
    if c.chance("group", 0.25):
        return _group_norm(c, element)
    x = layers.source(c, layers.rows(c), element)
    extra = []
    if c.chance("residual", 0.3):
        x = apply("add", x, argument(c, x.shape, element))
        extra = [x] if c.chance("multi-output") else []
    axes = layers.any_axes(c, x)
    x = affine(c, normalise(c, x, axes), axes[-1])
    if c.chance("after"):
        x = layers.linear(c, layers.activation(c, x, 0.2), layers.length(c, "width"))
    return maybe_epilogue(c, x) + extra
