# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""The spellings of a softmax, and modules that hold one outside attention."""

import graph
import layers
from anchors import dot
from choices import Choices
from fusions import operand, side_input, size
from graph import Shape, Value, apply, constant, convert, spread
from results import maybe_epilogue


def _less(x: Value, statistic: Value) -> Value:
    return apply("sub", x, spread(statistic, x.shape))


def shifted(c: Choices, x: Value, axes: Shape) -> Value:
    """Scores that a reduction of their own has moved, and perhaps mirrored."""
    form = c.pick("shift", ["less-max", "from-max", "less-mean"])
    op = "reduce_mean" if form == "less-mean" else "reduce_max"
    shift = spread(layers.statistic(c, op, x, axes), x.shape)
    return apply("sub", shift, x) if form == "from-max" else apply("sub", x, shift)


def _divide(c: Choices, terms: Value, total: Value) -> Value:
    if not c.chance("recip", 0.25):
        return apply("div", terms, spread(total, terms.shape))
    if c.chance("recip-of-each", 0.3):
        inverse = apply("recip", spread(total, terms.shape))
    else:
        inverse = spread(apply("recip", total), terms.shape)
    return apply("mul", *[terms, inverse][:: c.pick("side", [1, -1])])


def written_out(
    c: Choices, x: Value, axes: Shape, sink: Value | None = None
) -> tuple[Value, Value]:
    """The probabilities and their log-sum-exp. `sink` is one more score a row."""
    with c.scope("softmax"):
        element = x.element
        x = convert(x, "f32") if c.chance("widen", 0.7) else x
        top = layers.statistic(c, "reduce_max", x, axes)
        if sink:
            sink = spread(convert(sink, x.element), top.shape)
            if c.chance("sink-in-maximum"):
                top = apply("max", *[top, sink][:: c.pick("side", [1, -1])])
        terms = apply("exp", _less(x, top))
        if c.chance("narrow-terms", 0.1):
            terms = convert(convert(terms, element), x.element)
        total = layers.statistic(c, "reduce_sum", terms, axes)
        if sink:
            term = apply("exp", apply("sub", sink, top))
            total = apply("add", *[total, term][:: c.pick("side", [1, -1])])
        elif c.chance("constant-term", 0.1):
            total = apply("add", total, constant(c.pick("term", [1, 1e-3]), total))
        return _divide(c, terms, total), apply("add", top, apply("log", total))


def probabilities(c: Choices, x: Value, axes: Shape) -> Value:
    """A softmax in any spelling, in the type of `x`."""
    if len(axes) == 1 and not c.chance("decomposed", 0.7):
        axis = axes[0] - len(x.shape) * c.chance("from-the-end", 0.2)
        return apply("softmax", x, axis=axis)
    return convert(written_out(c, x, axes)[0], x.element)


def _log_softmax(c: Choices, x: Value, axes: Shape) -> Value:
    form = c.pick("log-form", ["shifted", "lse", "log"])
    if form == "log":
        return apply("log", probabilities(c, x, axes))
    if form == "lse":
        return _less(x, convert(written_out(c, x, axes)[1], x.element))
    x = _less(x, layers.statistic(c, "reduce_max", x, axes))
    total = layers.statistic(c, "reduce_sum", apply("exp", x), axes)
    return _less(x, apply("log", total))


def _over_channels(c: Choices, element: str) -> list[Value]:
    x = layers.image(c, layers.length(c, "channels"), element)
    if c.chance("before"):
        x = layers.convolve(c, x, layers.length(c, "scores"), 1)
    x = probabilities(c, x, [1])
    taps = c.pick("taps", [1, 3], 0.2)
    return maybe_epilogue(c, layers.convolve(c, x, size(c, "outputs", 33), taps))


def softmax(c: Choices) -> list[Value]:
    element = c.pick("type", layers.STAGE_TYPES)
    if c.chance("channels", 0.1):
        return _over_channels(c, element)
    x = layers.source(c, layers.rows(c), element)
    axes = layers.any_axes(c, x)
    if c.chance("shifted-scores", 0.2):
        x = shifted(c, x, axes)
    form = c.pick("form", ["plain", "log", "lse", "undivided"], 0.35)
    if form == "log":
        return maybe_epilogue(c, _log_softmax(c, x, axes))
    if form == "lse":
        return [convert(written_out(c, x, axes)[1], element)]
    if c.chance("mask", 0.2):
        fill = constant(c.pick("fill", [-float("inf"), -30]), x)
        x = apply("where", side_input(c, x, "si8"), x, fill)
    if form == "undivided":
        x = apply("exp", _less(x, layers.statistic(c, "reduce_max", x, axes)))
    else:
        x = probabilities(c, x, axes)
    if c.chance("factor", 0.15):
        x = apply(c.pick("op", ["mul", "div"]), x, constant(1.5, x))
    if not c.chance("after", 0.5):
        return maybe_epilogue(c, x)

    # Whether this contracts the softmax's own axis is left to chance.
    extra = [x] if c.chance("returned-probabilities", 0.2) else []
    x = graph.swap_last(x) if c.chance("transposed", 0.25) else x
    width = layers.length(c, "width")
    if c.chance("on-the-right", 0.25):
        *batch, depth, _ = x.shape
        x = dot(operand(c, [*batch, width, depth], element, 1), x)
    else:
        x = layers.linear(c, x, width)
    return maybe_epilogue(c, x) + extra
