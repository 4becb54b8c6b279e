# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# RUN: %python %s %t
"""Contractions with no matrix instruction: blocks, slivers and sliding windows."""

import re

from harness import MAIN_TARGETS, case, emit, gemm, main, verify
from ops import arg, channels_last, conv, matmul, with_bias


def depthwise(shape, taps, is_last=False, element="f16", each=1, **window):
    x = arg(shape, element)
    w = arg([shape[1] * each, 1, *taps], element)
    y = conv(channels_last(x) if is_last else x, w, group=shape[1], **window)
    y = with_bias(y)
    return channels_last(y) if is_last else y


def slide(y, config, targets=MAIN_TARGETS):
    assert "sliding window" in emit(y, "schedule", targets[0], config)
    return verify(y, targets, [config], exact=True)


@case
def a_window_slides_in_either_layout_by_rows_or_whole():
    for is_last, channels in [(False, 2), (True, 16)]:
        y = depthwise([2, 15, 29, 31], [3, 3], is_last, padding=[1] * 4)
        for taps in (3, 9):
            slide(y, gemm(2048 // channels, channels, taps))


@case
def a_window_may_stride_dilate_or_be_long():
    y = depthwise([1, 8, 61, 60], [5, 5], padding=[2] * 4, stride=[2, 2])
    slide(y, gemm(256, 4, 5), ["gfx942", "gfx1100"])
    y = depthwise([1, 8, 34, 35], [3, 3], True, "f32", each=2, dilation=[2, 2])
    slide(y, gemm(128, 8, 9), ["gfx950", "gfx1201"])
    slide(depthwise([1, 4, 600], [31], padding=[15, 15]), gemm(256, 4, 31))


@case
def a_sliding_window_loads_less():
    y = depthwise([1, 32, 32, 32], [7, 7], True, padding=[3] * 4)
    # With one result, a thread has nothing to slide over.
    plain = gemm(8, 32, 7)
    for config in (plain, gemm(256, 32, 1)):
        assert "sliding window" not in emit(y, "schedule", "gfx942", config)
    sliding = slide(y, gemm(256, 32, 7), ["gfx942"])["instructions"]["vmem"]
    assert sliding < verify(y, ["gfx942"], [plain])["instructions"]["vmem"] / 2


@case
def slices_give_each_thread_a_block_or_each_wave_the_tile():
    config = gemm(32, 32, 64, numStages=2, numSlices=4)
    for element in ("f32", "f16"):
        y = with_bias(matmul(70, 45, 300, element))
        verify(y, [*MAIN_TARGETS, "gfx1030"], [config], exact=True)
    y = matmul(64, 64, 256, "f32")
    assert "tile.thread_block" in emit(y, "tile", "gfx1201", config)
    assert "tile.thread_block" not in emit(y, "tile", "gfx1201", gemm(32, 32, 64))
    assert "each wave has 32 x 32" in emit(y, "schedule", "gfx942", config)


@case
def a_vector_times_a_matrix_may_be_cut_into_slivers():
    config = gemm(1, 4, 256, numStages=2)
    for element in ("f32", "f16", "si8"):
        y = matmul(1, 37, 700, element)
        assert "by multiply-adds" in emit(y, "schedule", "gfx942", config)
        verify(y, configs=[config], exact=True)


@case
def most_multiply_adds_are_issued_in_pairs():
    y, config = matmul(128, 128, 64, "f32"), gemm(128, 64, 16, numStages=2)
    for target in ("gfx1100", "gfx1201"):
        verify(y, [target], [config], exact=True)
        code = emit(y, "asm", target, config)
        paired = len(re.findall(r"v_dual_fmac_f32.*:: v_dual_fmac_f32", code))
        assert 2 * paired > code.count("v_fmac_f32"), target


main()
