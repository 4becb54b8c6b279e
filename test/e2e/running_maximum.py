# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# RUN: %python %s %t
"""Attention moves its running maximum only in the trips that need it."""

import numpy as np
from harness import MAIN_TARGETS, attn, case, compute, emit, main
from ops import attention

CONFIG = attn(32, 16, 16)
KEYS = np.arange(128)


def run(scores, target, element="f16", with_sum=False):
    """Every query gives the keys these scores, but the last, which negates them."""
    q, k = np.zeros((1, 32, 16)), np.zeros((1, 128, 16))
    q[0, :, 0], q[0, -1, 0], k[0, :, 0] = 4, -4, scores
    v = np.random.default_rng(0).integers(-8, 8, (1, 128, 16))
    results = attention(32, 128, 16, element=element)
    results = results if with_sum else results[0]
    assert "tile.exceeds" in emit(results, "tile", target, CONFIG)
    return compute(results, [q, k, v], target, CONFIG), v


@case
def scores_may_creep_jump_or_fall():
    for target in MAIN_TARGETS:
        for scores in (KEYS / 8, KEYS * 2, (KEYS == 101) * 200):
            (y,), v = run(scores, target)
        assert (y[0, :-1] == v[0, 101]).all()
        run(KEYS / 8, target, "bf16")


@case
def a_maximum_that_is_returned_does_not_lag():
    (_, sums), _ = run(KEYS / 8, "gfx942", with_sum=True)
    assert abs(sums[0, 0, 0] - np.log(np.exp(KEYS / 8).sum())) < 1e-2


@case
def a_nan_survives_the_quick_rounding_to_bf16():
    (y,), _ = run(np.where(KEYS == 70, np.nan, 1), "gfx942", "bf16")
    assert np.isnan(y).all()


@case
def a_short_loop_asks_no_question():
    assert "tile.exceeds" not in emit(attention(32, 32, 16), "tile", "gfx942", CONFIG)


main()
