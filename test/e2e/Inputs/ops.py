# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""The pieces that the end-to-end tests build their modules from."""

import math

from graph import (
    Value,
    apply,
    constant,
    convert,
    literal,
    reduce,
    reshape,
    row_major,
    spread,
    swap_last,
)


def arg(shape, element="f16", strides=None):
    return Value(list(shape), element, list(strides or row_major(shape)))


def strided(x, strides):
    x.strides = list(strides)
    return x


def ordered(x, order):
    """Packs `x` with the axes of `order` from outermost to innermost."""
    packed = row_major([x.shape[axis] for axis in order])
    return strided(x, [packed[order.index(axis)] for axis in range(len(order))])


def channels_last(x):
    return ordered(x, [0, *range(2, len(x.shape)), 1])


def _contraction(op, x):
    if x.element == "si8":
        return "quant_" + op, "si32"
    return ("quant_" + op, "f32") if x.element.startswith("f8") else (op, x.element)


def dot(a, b):
    op, element = _contraction("dot", a)
    return apply(op, a, b, shape=[*a.shape[:-1], b.shape[-1]], element=element)


def matmul(m, n, k, element="f16", batch=()):
    return dot(arg([*batch, m, k], element), arg([*batch, k, n], element))


def conv(x, w, padding=None, stride=None, dilation=None, group=1, backward=False):
    rank = len(x.shape) - 2
    padding = padding or [0] * 2 * rank
    stride, dilation = stride or [1] * rank, dilation or [1] * rank
    op, element = _contraction("convolution", x)
    shape = [x.shape[0], w.shape[1] * group if backward else w.shape[0]]
    for i, length in enumerate(x.shape[2:]):
        reach = dilation[i] * (w.shape[2 + i] - 1) - padding[i] - padding[rank + i]
        if backward:
            shape.append(stride[i] * (length - 1) + reach + 1)
        else:
            shape.append((length - reach - 1) // stride[i] + 1)
    return apply(
        "backwards_data_convolution" if backward else op,
        x,
        w,
        shape=shape,
        element=element,
        dilation=dilation,
        group=group,
        padding=padding,
        stride=stride,
    )


def with_bias(x, axis=1):
    bias = arg([x.shape[axis]], x.element)
    wide = apply("broadcast", bias, shape=x.shape, axis=axis, out_lens=x.shape)
    return apply("add", x, wide)


def plus(x, number):
    return apply("add", x, constant(number, x))


def times(x, number):
    return apply("mul", x, constant(number, x))


def positions(shape, axis, start=0):
    """`start` plus each element's index along `axis`, as MIGraphX writes it."""
    length = shape[axis]
    table = literal(str(list(range(start, start + length))), [length], "si32")
    return spread(reshape(table, [length] + [1] * len(shape[axis:][1:])), shape)


def hide(scores, above, below):
    """Masks the scores where `above` is greater than `below`."""
    hidden = convert(apply("greater", above, below), "si8")
    return apply("where", hidden, constant(-math.inf, scores), scores)


def causal(scores, offset=0):
    shape = scores.shape
    return hide(scores, positions(shape, -1), positions(shape, -2, offset))


def window(scores, width, offset=0):
    first = plus(positions(scores.shape, -2, offset), -width)
    return hide(scores, first, positions(scores.shape, -1))


def last_valid(shape):
    """An argument with the last valid key of each batch."""
    return spread(arg([shape[0]] + [1] * len(shape[1:]), "si32"), shape)


def cached(scores):
    return hide(scores, positions(scores.shape, -1), last_valid(scores.shape))


def attend(scores, v):
    """The output and the log-sum-exp, through the decomposed softmax."""
    axis = len(scores.shape) - 1
    peak = reduce("reduce_max", scores, axis)
    powers = apply("exp", apply("sub", scores, spread(peak, scores.shape)))
    total = reduce("reduce_sum", powers, axis)
    weights = apply("div", powers, spread(total, scores.shape))
    return dot(convert(weights, v.element), v), apply("add", peak, apply("log", total))


def attention(queries, keys, head, mask=None, element="f16", batch=(1,), width=None):
    q, k = (arg([*batch, length, head], element) for length in (queries, keys))
    scores = times(convert(dot(q, swap_last(k)), "f32"), head**-0.5)
    v = arg([*batch, keys, width or head], element)
    return attend(mask(scores) if mask else scores, v)
