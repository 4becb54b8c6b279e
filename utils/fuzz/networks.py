# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Contractions that gate each other, stand side by side or follow one another."""

import graph
import layers
from anchors import dot
from choices import Choices
from fusions import operand, size
from graph import Value, apply, cut, reshape
from results import maybe_epilogue


def _parts(c: Choices, x: Value, axis: int, count: int) -> list[Value]:
    """Equal parts of an axis, each of them contiguous or all interleaved."""
    width = x.shape[axis] // count
    if not c.chance("interleaved", 0.4):
        return [cut(x, axis, i * width, width) for i in range(count)]
    split = reshape(x, [*x.shape[:axis], width, count, *x.shape[axis + 1 :]])
    shape = graph.with_length(x.shape, axis, width)
    return [reshape(cut(split, axis + 1, i, 1), shape) for i in range(count)]


def gated(c: Choices) -> list[Value]:
    element = c.pick("type", layers.STAGE_TYPES)
    count, width = c.pick("parts", [2, 3], 0.15), size(c, "width", 129)
    is_convolution = c.chance("convolution", 0.2)
    if is_convolution:
        x = layers.image(c, size(c, "inputs", 17), element)
        x, axis = layers.convolve(c, x, count * width, c.pick("taps", [1, 3])), 1
    else:
        shape = [*layers.leading(c), width]
        axis = len(shape) - 1 - c.chance("rows", 0.15)
        shape[axis] *= count
        x = layers.source(c, shape, element, 0.9)
    value, gate, *rest = _parts(c, x, axis, count)[:: c.pick("side", [1, -1])]
    y = apply("mul", value, layers.activation(c, gate, 0.9))
    y = apply("add", y, *rest) if rest else y
    if not is_convolution and c.chance("after", 0.35):
        y = layers.linear(c, y, layers.length(c, "outputs"))
    return maybe_epilogue(c, y) + (
        [x] if x.op and c.chance("multi-output", 0.1) else []
    )


def side_by_side(c: Choices) -> list[Value]:
    element = c.pick("type", layers.STAGE_TYPES)
    is_convolution = c.chance("convolution", 0.2)
    if is_convolution:
        x = layers.image(c, size(c, "inputs", 17), element)
    else:
        x = operand(c, [*layers.leading(c), size(c, "depth")], element, 1)
    axis = 1 if is_convolution else len(x.shape) - 1
    meeting = c.pick("meeting", ["add", "mul", "max", "concat", "none"])
    width, branches = size(c, "width", 65), []
    for _ in range(c.pick("branches", [2, 3, 4], 0.3)):
        with c.scope("branch"):
            y = x
            if c.chance("own-input", 0.35):
                shape = graph.with_length(x.shape, axis, layers.length(c, "depth"))
                y = operand(c, shape, element, 1)
            if meeting in ("concat", "none"):
                width = size(c, "width", 65)
            if is_convolution:
                y = layers.convolve(c, y, width, c.pick("taps", [1, 3]))
            else:
                y = layers.linear(c, y, width)
            branches.append(layers.activation(c, y, 0.4))
    if meeting == "none":
        return branches
    if meeting == "concat":
        y = graph.concat(branches, axis)
    else:
        y = branches[0]
        for branch in branches[1:]:
            y = apply(meeting, y, branch)
    if not is_convolution and c.chance("after", 0.3):
        y = layers.linear(c, y, layers.length(c, "outputs"))
    return maybe_epilogue(c, y)


def chain(c: Choices) -> list[Value]:
    is_long = c.chance("long-chains", 0.08)
    links = 9 + c.number("links", 16) if is_long else 3 + c.number("links", 6)
    element = c.pick("type", ["f32", "f16"] if is_long else layers.STAGE_TYPES)
    most = 17 if is_long else 65

    def width() -> int:
        # A chain forgets all that does not fit through its narrowest link.
        return 3 + size(c, "width", most)

    x = operand(c, [*layers.leading(c), width()], element, 1)
    extra = []
    for _ in range(links - 1):
        with c.scope("link"):
            form = c.pick("form", ["plain", "residual", "on-the-right"], 0.2)
            if form == "residual":
                x = apply("add", layers.linear(c, x, x.shape[-1]), x)
            elif form == "on-the-right":
                *batch, depth, _ = x.shape
                x = dot(operand(c, [*batch, width(), depth], element, 0), x)
            else:
                x = layers.linear(c, x, width())
            # Any other would flatten the differences within a few links.
            if name := c.pick("activation", ["", "relu", "tanh"], 0.5):
                x = apply(name, x)
            extra += [x] if c.chance("multi-output", 0.05) else []
    return maybe_epilogue(c, layers.linear(c, x, width())) + extra
