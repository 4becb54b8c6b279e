# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""The small, well-conditioned pieces that modules of several stages are made of."""

import math

import graph
from anchors import dot
from choices import Choices
from fusions import operand, side_input, size
from graph import Shape, Value, apply, constant, reshape, spread

# Intervals widen at every stage, and those of bf16 start the widest.
STAGE_TYPES = ["f32", "f16", "f32", "f16", "bf16"]


def length(c: Choices, label: str) -> int:
    """A kernel may compute a stage more than once, so most lengths are short."""
    return size(c, label, 257 if c.chance("long", 0.12) else 47)


def leading(c: Choices) -> list[int]:
    """The lengths of a batch of matrices, but for the last."""
    batch = [c.pick("batch", [1, 2, 3]) for _ in range(c.number("rank", 3, 0.4))]
    return [*batch, length(c, "rows")]


def activation(c: Choices, x: Value, odds: float = 0.7) -> Value:
    """A continuous function whose slope is about 1 at most."""
    names = ["", "relu", "tanh", "sigmoid", "silu", "gelu", "abs", "neg"]
    name = c.pick("activation", names, odds)
    if name == "silu":
        return apply("mul", x, apply("sigmoid", x))
    if name == "gelu":
        erf = apply("erf", apply("mul", x, constant(math.sqrt(0.5), x)))
        half = apply("mul", x, constant(0.5, x))
        return apply("mul", half, apply("add", erf, constant(1, x)))
    return apply(name, x) if name else x


def linear(c: Choices, x: Value, width: int) -> Value:
    """`x` times a matrix of weights, perhaps with a bias."""
    *batch, _, depth = x.shape
    with c.scope("linear"):
        if c.chance("shared-rhs", 0.3) and batch:
            weights = operand(c, [depth, width], x.element, 0)
            weights = spread(weights, [*batch, depth, width])
        elif c.chance("transposed", 0.4):
            weights = graph.swap_last(operand(c, [*batch, width, depth], x.element, 0))
        else:
            weights = operand(c, [*batch, depth, width], x.element, 0)
        y = dot(x, weights)
        return apply("add", y, side_input(c, y)) if c.chance("bias", 0.3) else y


def convolve(c: Choices, x: Value, channels: int, taps: int) -> Value:
    """A convolution that keeps the size of the image; `taps` is odd."""
    batch, inputs, *image = x.shape
    ones = [1] * len(image)
    return apply(
        "convolution",
        x,
        operand(c, [channels, inputs, *[taps] * len(image)], x.element, 0),
        shape=[batch, channels, *image],
        dilation=ones,
        group=1,
        padding=[taps // 2] * 2 * len(image),
        padding_mode=0,
        stride=ones,
    )


def image(c: Choices, channels: int, element: str) -> Value:
    sides = [size(c, "side", 13) for _ in range(c.pick("rank", [1, 2, 2]))]
    return operand(c, [c.pick("batch", [1, 2]), channels, *sides], element, 1)


def source(c: Choices, shape: Shape, element: str, odds: float = 0.5) -> Value:
    """An operand or, with `odds`, the result of a contraction."""
    with c.scope("source"):
        if not c.chance("contracted", odds) or len(shape) < 2:
            return operand(c, shape, element, 1)
        x = operand(c, [*shape[:-1], length(c, "depth")], element, 1)
        return linear(c, x, shape[-1])


def statistic(c: Choices, op: str, x: Value, axes: Shape) -> Value:
    """A reduction that keeps the rank, perhaps between views."""
    rank = len(x.shape)
    kept = [1 if axis in axes else n for axis, n in enumerate(x.shape)]
    form = c.pick("form", ["plain", "merged", "merged", "transposed"], 0.5)
    first, end = axes[0], axes[-1] + 1
    if form == "merged" and end - first == len(axes):
        # MIGraphX reduces one axis, between reshapes.
        merged = [*x.shape[:first], math.prod(x.shape[first:end]), *x.shape[end:]]
        return reshape(graph.reduce(op, reshape(x, merged), first), kept)
    if form == "transposed":
        order = [*(axis for axis in range(rank) if axis not in axes), *axes]
        last = list(range(rank - len(axes), rank))
        return reshape(graph.reduce_axes(op, graph.transpose(x, order), last), kept)
    return graph.reduce_axes(op, x, axes)


def any_axes(c: Choices, x: Value) -> list[int]:
    """The last axis most often, and else another or two."""
    rank = len(x.shape)
    axes = {rank - 1 - c.number("axis", rank, 0.4)}
    if c.chance("two-axes", 0.15):
        axes.add(c.number("second-axis", rank))
    return sorted(axes)


def rows(c: Choices) -> list[int]:
    """The lengths of a tensor to normalise, whose rows may pass any tile."""
    if c.chance("long-rows", 0.15):
        return [size(c, "rows", 5), c.pick("long", [513, 1024, 2051, 4096, 9001])]
    return [*leading(c), size(c, "columns")]
