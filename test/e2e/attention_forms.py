# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# RUN: %python %s %t
"""Every form of attention that MIGraphX sends."""

import math

from graph import (
    apply,
    constant,
    convert,
    cut,
    literal,
    reshape,
    spread,
    swap_last,
    transpose,
)
from harness import MAIN_TARGETS, attn, case, emit, main, verify
from ops import (
    arg,
    attend,
    attention,
    cached,
    causal,
    dot,
    hide,
    last_valid,
    plus,
    positions,
    times,
    window,
    with_bias,
)

CONFIGS = [None, attn(32, 32, 32, numStages=2)]


def scores_of(q, k):
    return times(convert(dot(q, swap_last(k)), "f32"), q.shape[-1] ** -0.5)


def share_heads(x, repeats):
    batch, heads, *rest = x.shape
    x = spread(reshape(x, [batch, heads, 1, *rest]), [batch, heads, repeats, *rest])
    return reshape(x, [batch, heads * repeats, *rest])


@case
def flash_decoding_gives_each_groups_output_and_lse():
    q = spread(reshape(arg([2, 3, 2, 32]), [2, 3, 1, 2, 32]), [2, 3, 4, 2, 32])
    k, v = (reshape(arg([2, 3, 160, 32]), [2, 3, 4, 40, 32]) for _ in range(2))
    scores = scores_of(q, k)
    verify(attend(scores, v), configs=CONFIGS)

    keys = reshape(literal(str(list(range(160))), [160], "si32"), [4, 1, 40])
    masked = hide(scores, spread(keys, scores.shape), last_valid(scores.shape))
    output, lse = attend(masked, v)
    verify([output, lse], MAIN_TARGETS, CONFIGS)
    verify([apply("tanh", with_bias(output, 4)), convert(lse, "f16")], configs=CONFIGS)


@case
def a_sliding_window_over_a_prompt():
    results = attention(130, 130, 32, lambda s: window(causal(s), 37), batch=[2])
    verify(results, configs=CONFIGS)


@case
def a_sliding_window_over_a_cache_with_packed_qkv_and_shared_heads():
    q = cut(arg([3, 10, 1, 64]), 1, 0, 6)
    k, v = (share_heads(arg([3, 2, 150, 64]), 3) for _ in range(2))
    scores = scores_of(q, k)
    last, keys = last_valid(scores.shape), positions(scores.shape, -1)
    output, _ = attend(hide(hide(scores, plus(last, -20), keys), keys, last), v)
    verify(reshape(transpose(output, [0, 2, 1, 3]), [3, 1, 384]), configs=CONFIGS)


@case
def a_range_of_keys_need_not_start_at_zero():
    def mask(s):
        return hide(s, positions(s.shape, -1, 1), last_valid(s.shape))

    verify(attention(2, 100, 32, mask, batch=[4]), configs=CONFIGS)


@case
def q_k_and_v_are_slices_of_one_argument():
    packed = transpose(arg([2, 45, 3, 72]), [0, 2, 1, 3])
    q, k, v = (cut(packed, 3, 24 * i, 24) for i in range(3))
    verify(attend(scores_of(q, k), v)[0], configs=CONFIGS)


@case
def the_lse_may_have_an_epilogue_or_come_first():
    output, lse = attention(50, 70, 40, element="bf16", batch=[2, 2])
    verify([output, convert(times(lse, math.log2(math.e)), "f16")], configs=CONFIGS)
    verify([lse, output])


@case
def the_lse_costs_no_second_pass():
    output, lse = attention(50, 70, 32)
    alone, both = (
        verify(results, ["gfx942"], CONFIGS[1:])["instructions"]["matrix"]
        for results in (output, [output, lse])
    )
    assert 0 < alone == both, (alone, both)


@case
def scores_may_be_integers():
    scores = dot(arg([2, 40, 64], "si8"), swap_last(arg([2, 90, 64], "si8")))
    scale = spread(arg([1], "f32"), scores.shape)
    scores = apply("dequantizelinear", scores, scale)
    verify(attend(causal(scores, 50), arg([2, 90, 48])), MAIN_TARGETS, CONFIGS)


@case
def scores_may_pass_through_any_elementwise_op():
    def mask(s):
        near = apply("less", positions(s.shape, -1), positions(s.shape, -2, 9))
        capped = apply("min", times(apply("tanh", s), 3), constant(2, s))
        biased = apply("add", capped, spread(arg(s.shape[1:], "f32"), s.shape))
        far = apply("not", convert(near, "si8"))
        return apply("where", far, constant(-10000, s), biased)

    verify(attention(70, 100, 32, mask, batch=[2]), configs=CONFIGS)


@case
def a_mask_may_be_an_added_triangle():
    rows = (
        "[" + ", ".join("0xFF800000" if j > i else "0.0" for j in range(70)) + "]"
        for i in range(70)
    )
    triangle = literal("[" + ", ".join(rows) + "]", [70, 70], "f32")
    results = attention(
        70, 70, 32, lambda s: apply("add", s, spread(triangle, s.shape))
    )
    verify(results, configs=CONFIGS)


@case
def a_wide_second_result_is_tiled():
    results = attention(33, 70, 64, cached, batch=[2], width=1100)
    verify(results, configs=[None, attn(32, 32, 32, nPerBlockG1=64)])
    verify(attention(20, 40, 576, width=512))


@case
def f32_runs_with_or_without_a_matrix_instruction():
    targets = ["gfx908", "gfx1030", "gfx1100", "gfx1201"]
    verify(attention(40, 50, 24, causal, "f32", [2]), targets, CONFIGS)


@case
def any_length_and_head_size_has_a_config():
    for element in ("f32", "f16"):
        verify(attention(2, 2, 2, element=element, batch=[2, 2]))
        verify(attention(1, 1, 1, element=element))
        verify(attention(3, 4173, 8, element=element))
        verify(attention(4173, 3, 5, element=element))


@case
def the_sweep_spends_few_instructions_on_each_score():
    output, _ = attention(128, 256, 64)
    config = attn(64, 64, 64, 4, numStages=2)
    verify(output, MAIN_TARGETS, [config], exact=True)
    code = {target: emit(output, "asm", target, config) for target in MAIN_TARGETS}
    # Weights are packed as they are rounded, by the best means of each chip.
    for target, text in code.items():
        sweep = text[text.index("v_exp_f32") : text.rindex("v_exp_f32")]
        assert "_f16" in sweep and "v_pack_b32_f16" not in sweep, target
    assert "v_cvt_pk_f16_f32" in code["gfx950"]
    # Packed f32 cannot issue while the matrix unit works.
    assert "v_pk_fma_f32" not in code["gfx942"]
    # One wait serves two fragments.
    waits, reads = (code["gfx1201"].count(op) for op in ("s_wait_dscnt", "ds_load"))
    assert waits < 0.75 * reads, (waits, reads)


main()
