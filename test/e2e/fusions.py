# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# RUN: %python %s %t
"""Reductions that are broadcast back, views that meet, and long chains.

Each case checks the results, and that the schedule does no work twice where it
need not.
"""

import re

import numpy as np
from graph import (
    apply,
    concat,
    constant,
    convert,
    cut,
    gather,
    reduce,
    reduce_axes,
    reshape,
    spread,
    swap_last,
)
from harness import TWO_TARGETS, attn, case, compute, emit, gemm, main, module, verify
from ops import arg, attend, cached, causal, conv, dot, matmul, plus, times

SHORT_TILES = gemm(2, 64, 16, 1)


def reducers(results, config=None, target="gfx942"):
    """The kinds of reducer in the schedule, in order."""
    return re.findall(r"reducer (\S+)", emit(results, "schedule", target, config))


def back(op, x, statistic):
    return apply(op, x, spread(statistic, x.shape))


def rms_norm(x, axes=None):
    wide = convert(x, "f32")
    axes = axes or [len(x.shape) - 1]
    mean = reduce_axes("reduce_mean", apply("mul", wide, wide), axes)
    return convert(back("mul", wide, apply("rsqrt", plus(mean, 1e-5))), x.element)


def layer_norm(x, axes=None):
    wide = convert(x, "f32")
    axes = axes or [len(x.shape) - 1]
    centred = back("sub", wide, reduce_axes("reduce_mean", wide, axes))
    return convert(rms_norm(centred, axes), x.element)


def exponentials(x, axis):
    """With the maximum that they are relative to, and their sum."""
    peak = reduce("reduce_max", x, axis)
    powers = apply("exp", back("sub", x, peak))
    return powers, peak, reduce("reduce_sum", powers, axis)


def softmax(x, axis):
    powers, _, total = exponentials(x, axis)
    return back("div", powers, total)


def scores_of(q, keys=150):
    k = arg([*q.shape[:-2], keys, q.shape[-1]], q.element)
    return times(convert(dot(q, swap_last(k)), "f32"), q.shape[-1] ** -0.5)


def weigh(weights, element="f16"):
    v = arg([*weights.shape[:-2], weights.shape[-1], 32], element)
    return dot(convert(weights, element), v)


def verify_one_sweep(y, first=()):
    path = module(y)
    assert reducers(path, attn(32, 32, 32)) == [*first, "contraction", "attention"]
    verify(path, configs=[None, attn(32, 32, 32)])


@case
def a_softmax_alone_over_any_axis():
    for axis in range(3):
        x = arg([5, 70, 130])
        verify(apply("softmax", x, axis=axis), configs=[None, SHORT_TILES])


@case
def reductions_over_separate_axes_each_get_a_whole_tile():
    x = arg([2, 64, 64], "f32")
    peak = reduce("reduce_max", reshape(x, [2, 4096]), 1)
    powers = apply("exp", back("sub", x, reshape(peak, [2, 1, 1])))
    y = cut(back("div", powers, reduce_axes("reduce_sum", powers, [1, 2])), 1, 5, 3)
    config = gemm(16, 512, 16, 1)
    schedule = emit(y, "schedule", "gfx942", config)
    assert re.findall(r"loop over r\d in 8 tiles of (\d+)", schedule) == ["512"] * 2
    verify(y, configs=[config, None])


@case
def statistics_of_long_rows_take_one_sweep():
    x = arg([3, 1000], "f32")
    for y, kinds in [
        (softmax(x, 1), ["max", "exp-sum"]),
        (layer_norm(x), ["sum", "moments"]),
    ]:
        schedule = emit(y, "schedule", "gfx942", SHORT_TILES)
        assert re.findall(r"reducer (\S+)", schedule) == kinds, schedule
        assert schedule.count("loop over") == 2, schedule
        verify(y, configs=[None, SHORT_TILES])


@case
def moments_overflow_no_sooner_than_the_module():
    x = arg([2, 1000], "f32")
    centred = back("sub", x, reduce("reduce_mean", x, 1))
    variance = reduce("reduce_sum", times(apply("mul", centred, centred), 1e-3), 1)
    assert "moments" in reducers(variance, SHORT_TILES)
    rows = np.tile(np.float32([1e19, -1e19]), (2, 500))
    [result] = compute(variance, [rows], "gfx942", SHORT_TILES)
    assert np.allclose(result, 1e38, rtol=1e-4), result


@case
def a_factor_that_may_be_infinite_applies_to_the_whole_sum():
    y = apply("div", reduce("reduce_sum", arg([2, 1000], "f32"), 1), arg([2, 1], "f32"))
    rows = np.tile(np.linspace(-1, 2, 1000, dtype=np.float32), (2, 1))
    [result] = compute(y, [rows, np.float32([[0], [1]])], "gfx942", SHORT_TILES)
    assert np.isinf(result[0, 0]), result


@case
def norms_before_between_and_after_contractions():
    for norm in (rms_norm, layer_norm):
        before = dot(norm(arg([20, 200])), arg([200, 48]))
        between = dot(norm(matmul(20, 200, 40)), arg([200, 48]))
        for y in (before, between, norm(matmul(20, 200, 40))):
            verify(y)
            verify(y, ["gfx942"], [gemm(16, 32, 32)])


@case
def a_group_norm_between_convolutions():
    x = conv(arg([2, 8, 9, 9]), arg([12, 8, 3, 3]), [1] * 4)
    x = reshape(layer_norm(reshape(x, [2, 3, 4 * 81])), x.shape)
    verify(conv(apply("relu", x), arg([5, 12, 1, 1])))


@case
def a_softmax_that_multiplies_by_the_reciprocal():
    powers, _, total = exponentials(scores_of(arg([2, 40, 32])), 2)
    verify_one_sweep(weigh(back("mul", powers, apply("recip", total))))


@case
def a_softmax_of_shifted_scores():
    scores = scores_of(arg([2, 40, 32]))
    peaks = spread(reduce("reduce_max", scores, 2), scores.shape)
    for pair in ([scores, peaks], [peaks, scores]):
        y = weigh(softmax(apply("sub", *pair), 2))
        verify(y, configs=[None, attn(32, 32, 32)])


@case
def a_softmax_over_the_queries():
    y = weigh(softmax(scores_of(arg([2, 40, 32])), 1))
    verify(y, configs=[None, attn(32, 32, 32)])


@case
def rows_with_no_key_left_give_zeros():
    for keys in (1, 150):
        weights = softmax(cached(scores_of(arg([6, 5, 32]), keys)), 2)
        v = np.full([6, keys, 32], np.nan, np.float16)
        q, k = (np.ones([6, n, 32], np.float16) for n in (5, keys))
        lengths = np.full([6, 1, 1], -1, np.int32)
        for y in compute([weigh(weights), weights], [lengths, q, k, v], "gfx942"):
            assert not y.any(), y


@case
def scores_that_are_all_minus_infinity():
    y = weigh(softmax(constant(-np.inf, arg([2, 5, 40], "f32")), 2))
    verify(y)


@case
def scores_that_heads_share_with_a_sink_for_each():
    scores = spread(cached(arg([1, 1, 40], "f32")), [3, 1, 40])
    weights = apply("softmax", concat([scores, arg([3, 1, 1], "f32")], 2), axis=2)
    y = weigh(cut(weights, 2, 0, 40))
    assert reducers(y) == ["attention"]
    verify(y)


@case
def a_sink_in_the_sum():
    powers, peak, total = exponentials(causal(scores_of(arg([2, 40, 32]))), 2)
    sink = spread(arg([2, 1, 1], "f32"), peak.shape)
    total = apply("add", total, apply("exp", apply("sub", sink, peak)))
    verify_one_sweep(weigh(back("div", powers, total)))


@case
def a_sink_in_the_maximum_too():
    scores = scores_of(arg([2, 40, 32]))
    sink = spread(arg([2, 1, 1], "f32"), [2, 40, 1])
    peak = apply("max", reduce("reduce_max", scores, 2), sink)
    powers = apply("exp", back("sub", scores, peak))
    total = reduce("reduce_sum", powers, 2)
    total = apply("add", total, apply("exp", apply("sub", sink, peak)))
    verify_one_sweep(weigh(back("div", powers, total)))


@case
def a_sink_as_one_more_key():
    scores = scores_of(arg([2, 40, 32]))
    sink = spread(arg([2, 1, 1], "f32"), [2, 40, 1])
    weights = apply("softmax", concat([scores, sink], 2), axis=2)
    verify_one_sweep(weigh(cut(weights, 2, 0, 150)))


@case
def a_sink_far_below_a_great_score_weighs_nothing():
    scores = dot(arg([1, 40, 1], "f32"), arg([1, 1, 2], "f32"))
    sink = spread(arg([1, 1, 1], "f32"), [1, 40, 1])
    weights = apply("softmax", concat([scores, sink], 2), axis=2)
    q = np.geomspace(100, 1e6, 40, dtype="f4").reshape(1, 40, 1)
    k, v = np.float32([[[1, 0]]]), np.float32([[[3], [5]]])
    result = dot(cut(weights, 2, 0, 2), arg([1, 2, 1], "f32"))
    for target in TWO_TARGETS:
        [y] = compute(result, [q, k, np.zeros([1, 1, 1], "f4"), v], target)
        assert np.abs(y - 3).max() < 2e-6, y.ravel()


@case
def ops_that_change_nothing_do_not_end_a_sweep():
    p = apply("softmax", arg([8, 16], "bf16"), axis=1)
    flags, other = arg(p.shape, "si8"), arg(p.shape, "bf16")
    for same in [
        apply("max", p, p),
        apply("max", constant(-np.inf, p), p),
        apply("sub", p, constant(0, p)),
        apply("neg", apply("neg", p)),
        apply("where", flags, p, p, element="bf16"),
        apply("where", constant(1, flags), p, other, element="bf16"),
        apply("where", constant(0, flags), other, p, element="bf16"),
        concat([p], 1),
    ]:
        path = module(dot(same, arg([16, 8], "bf16")))
        assert "rock.attention" in emit(path, "rock", "gfx942"), same.op
        verify(path, ["gfx942"])


@case
def probabilities_in_fp8():
    scores = times(scores_of(arg([2, 40, 32], "f8E4M3FNUZ")), 0.3)
    verify_one_sweep(weigh(softmax(scores, 2), "f8E4M3FNUZ"))


@case
def a_norm_on_the_queries():
    y = weigh(softmax(scores_of(rms_norm(arg([2, 40, 32]))), 2))
    verify_one_sweep(y, first=["sum"])


@case
def a_rotary_embedding_on_the_queries():
    q = arg([2, 40, 32])
    turned = concat([apply("neg", cut(q, 2, 16, 16)), cut(q, 2, 0, 16)], 2)
    cos, sin = (back("mul", x, arg([1, 40, 32])) for x in (q, turned))
    verify_one_sweep(weigh(softmax(scores_of(apply("add", cos, sin)), 2)))


@case
def keys_and_values_through_a_block_table():
    table = arg([2, 9], "si32")
    k, v = (reshape(gather(arg([30, 16, 32]), table, 0), [2, 144, 32]) for _ in "kv")
    scores = times(convert(dot(arg([2, 8, 32]), swap_last(k)), "f32"), 0.2)
    verify_one_sweep(attend(scores, v)[0])


@case
def halves_of_one_result_that_gate_each_other():
    x = matmul(70, 192, 100)
    y = apply("mul", cut(x, 1, 0, 96), apply("sigmoid", cut(x, 1, 96, 96)))
    config = gemm(32, 32, 32)
    assert emit(y, "schedule", "gfx942", config).count("loop over") == 1
    assert "remark" not in emit(y, "rock", "gfx942", config)
    verify(y, configs=[None, config])


@case
def contractions_side_by_side():
    x = arg([70, 100])
    up, gate = (dot(x, arg([100, 96])) for _ in range(2))
    verify(apply("mul", up, apply("sigmoid", gate)))
    verify(apply("add", up, matmul(70, 96, 33)))
    verify(concat([up, gate, matmul(70, 5, 33)], 1))


@case
def a_long_chain():
    x = arg([40, 48])
    for _ in range(24):
        x = apply("tanh", times(dot(x, arg([48, 48])), 0.02))
    assert reducers(x) == ["contraction"] * 24
    verify(x)


@case
def a_wide_chain_keeps_its_results_in_lds():
    x = arg([20, 300])
    for _ in range(4):
        x = apply("tanh", times(dot(x, arg([300, 300])), 0.02))
    schedule = emit(x, "schedule", "gfx942", attn(16, 64, 64, 4))
    assert "keep f" in schedule, schedule
    verify(x, TWO_TARGETS, [None, attn(16, 64, 64, 4)])


main()
