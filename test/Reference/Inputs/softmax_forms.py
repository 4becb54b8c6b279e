"""Every spelling of a softmax admits a sweep and op-by-op evaluation, and no
kernel that loses a product, a tile or a sink."""

import numpy as np
import sweeps
from builders import argument, dot, exponentials, text_of, with_rows, written_out
from compare import bounds_for, count_outside, find_faults, run_reference
from graph import (
    apply,
    concat,
    constant,
    convert,
    cut,
    reduce,
    reshape,
    spread,
    swap_last,
)
from numpy_model import Kernel
from numpy_model import convert as round_to

QUERIES, KEYS, DEPTH, FP8 = 12, 80, 16, "f8E4M3FN"


def scores(element="f16", wide="f32"):
    s = dot(argument([2, QUERIES, DEPTH], element), argument([2, DEPTH, KEYS], element))
    return apply("mul", s, constant(0.08, s)) if element == FP8 else convert(s, wide)


def attend(p, element="f16"):
    return dot(convert(p, element), argument([2, KEYS, DEPTH], element))


def with_sink(spelling):
    s = scores()
    sink = spread(argument([2, 1, 1], "f32"), [2, QUERIES, 1])
    if spelling == "concat":
        return attend(cut(apply("softmax", concat([s, sink], 2), axis=2), 2, 0, KEYS))
    top = reduce("reduce_max", s, 2)
    top = apply("max", sink, top) if spelling == "maximum" else top
    terms = apply("exp", with_rows("sub", s, top))
    extra = apply("exp", apply("sub", sink, top))
    return attend(
        with_rows("div", terms, apply("add", reduce("reduce_sum", terms, 2), extra))
    )


def by_recip():
    terms = exponentials(scores(), 2)
    return attend(
        with_rows("mul", terms, apply("recip", reduce("reduce_sum", terms, 2)))
    )


def quantized():
    p = written_out(scores(FP8), 2)
    return attend(apply("quantizelinear", p, constant(1 / 448, p), element=FP8), FP8)


def scaled():
    p = written_out(scores(), 2)
    return attend(apply("mul", constant(1.5, p), p))


def on_the_right():
    p = convert(written_out(swap_last(scores()), 1), "f16")
    return dot(argument([2, DEPTH, KEYS], "f16"), p)


def by_convolution():
    p = reshape(convert(written_out(scores(), 2), "f16"), [2 * QUERIES, KEYS, 1])
    return apply(
        "convolution",
        p,
        argument([DEPTH, KEYS, 1], "f16"),
        shape=[2 * QUERIES, DEPTH, 1],
        dilation=[1],
        group=1,
        padding=[0, 0],
        stride=[1],
    )


SINKS = {f"sink by {way}": with_sink(way) for way in ("sum", "maximum", "concat")}
FORMS = SINKS | {
    "recip": by_recip(),
    "f16 throughout": attend(written_out(scores(wide="f16"), 2)),
    "undivided": attend(exponentials(scores(), 2)),
    "scaled": scaled(),
    "on the right": on_the_right(),
    "convolution": by_convolution(),
    "fp8 by convert": attend(written_out(scores(FP8), 2), FP8),
    "fp8 by quantizelinear": quantized(),
    "ops of 8 bits": attend(written_out(convert(scores(FP8), FP8), 2), FP8),
}

for name, result in FORMS.items():
    text = text_of(result)
    faults = list(find_faults(text))
    assert not faults, (name, faults)
    arguments, bounds = run_reference(text)
    online, spelled = (Kernel(text, True, sweeps=s).run(arguments) for s in (1, 0))
    assert (online[0] != spelled[0]).any(), name

    # V is the last argument, or on the left the first.
    lost = [array.copy() for array in arguments]
    values = lost[0 if name == "on the right" else -1]
    np.moveaxis(values, values.shape.index(KEYS), 0)[32:48] = 0
    wrong = count_outside(Kernel(text, True, sweeps=True).run(lost), bounds)
    assert wrong > online[0].size / 4, (name, wrong)
    if name in SINKS:
        lost = [np.full_like(a, -50) if a.size == 2 else a for a in arguments]
        wrong = count_outside(Kernel(text, True).run(lost), bounds)
        assert wrong > online[0].size / 2, (name, wrong)

# Across its rows there is no sweep, so probabilities round just as spelled.
s, v = argument([KEYS, KEYS], "f32"), argument([KEYS, DEPTH], FP8)
for axis, may_sweep in ((1, True), (0, False)):
    text = text_of(dot(convert(written_out(s, axis), FP8), v))
    (x, values), bounds = run_reference(text)
    p = sweeps.softmax(x.astype(np.float64), axis)
    swept = (round_to(128 * p.terms, FP8) / 128 * p.weight) @ values
    wrong = count_outside([swept], bounds)
    assert wrong == 0 if may_sweep else wrong > swept.size / 2, (axis, wrong)

# A row of -inf must give zeros only from the op, or in a dot along that row.
s, v = argument([2, 2], "f32"), argument([2, 1], "f32")
masked, ones = [[-np.inf, -np.inf], [5, 4]], [[1], [1]]
assert (
    bounds_for(text_of(apply("softmax", s, axis=1)), masked)[0, 0].tolist() == [0] * 3
)
assert bounds_for(text_of(written_out(s, 1)), masked)[0, 0].tolist() == [0, 0, 1]
along = text_of(dot(written_out(s, 1), v))
assert bounds_for(along, masked, ones)[0, 0].tolist() == [0, 0, 0]
across = text_of(dot(swap_last(written_out(s, 1)), v))
low, high, nan = bounds_for(across, masked, ones)[0, 0]
assert nan and low < 1 / (1 + np.exp(-1)) < high < low + 1e-4

# A sum over another axis than the maximum's cancels nothing.
s = argument([9, 9], "f32")
terms = exponentials(s, 1)
text = text_of(with_rows("div", terms, reduce("reduce_sum", terms, 0)))
assert not list(find_faults(text))
