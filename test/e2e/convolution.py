# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# RUN: %python %s %t
"""Convolutions of every rank and layout, with and without a staged patch."""

import itertools

from graph import apply, cut, reshape, spread, transpose
from harness import MAIN_TARGETS, case, gemm, main, verify
from ops import arg, channels_last, conv, ordered, plus, with_bias

CONFIGS = [None, gemm(64, 32, 32, numStages=2)]


@case
def padding_lists_all_lows_then_all_highs():
    for padding in ([1, 2, 2, 0], [0, 3, 3, 1]):
        verify(conv(arg([2, 8, 9, 9]), arg([24, 8, 3, 3]), padding), configs=CONFIGS)
    verify(conv(arg([2, 8, 9, 9]), arg([24, 8, 3, 3]), [0, 1, 2, 3]))


@case
def stride_dilation_and_padding_apply_to_each_axis():
    for y in [
        conv(arg([2, 10, 51]), arg([20, 10, 4]), [3, 1], [3], [2]),
        conv(
            arg([1, 5, 7, 9, 11]),
            arg([18, 5, 2, 3, 2]),
            [1, 0, 2, 0, 2, 1],
            [1, 2, 3],
            [3, 2, 1],
        ),
        conv(arg([2, 12, 9, 10]), arg([30, 4, 3, 2]), [1, 0, 1, 1], [2, 1], group=3),
        conv(arg([2, 11, 9, 10]), arg([22, 1, 3, 3]), [1] * 4, [1, 2], [2, 1], 11),
    ]:
        verify(with_bias(y), configs=CONFIGS)


@case
def a_channel_shuffle_composes_exactly():
    for layout in (lambda x: x, channels_last):
        x = reshape(layout(arg([2, 24, 6, 7])), [2, 4, 6, 6, 7])
        x = reshape(transpose(x, [0, 2, 1, 3, 4]), [2, 24, 6, 7])
        verify(conv(x, arg([18, 8, 3, 3]), [1] * 4, group=3), configs=CONFIGS)


@case
def a_vector_load_stops_at_the_end_of_a_padded_row():
    for padding in ([0, 0, 0, 2], [0, 1, 0, 4]):
        y = conv(arg([2, 16, 8, 4]), arg([32, 16, 1, 2]), padding)
        verify(y, configs=[*CONFIGS, gemm(64, 32, 16)])


@case
def padding_is_zero_after_an_input_fusion():
    shape = [1, 19, 7, 9]
    scale, zero = spread(arg([1]), shape), spread(arg([1], "si8"), shape)
    dequantized = apply(
        "dequantizelinear", arg(shape, "si8"), scale, zero, element="f16"
    )
    for x in (plus(arg(shape), 1), apply("exp", arg(shape)), dequantized):
        w = plus(arg([21, 19, 3, 3]), 0.25)
        verify(conv(x, w, [1, 2, 2, 1]), configs=[gemm(32, 32, 32), gemm(32, 32, 144)])


@case
def every_order_of_dimensions_is_accepted():
    orders = list(itertools.permutations(range(4)))
    for index, order in enumerate(orders):
        x = ordered(arg([2, 16, 5, 6]), order)
        y = ordered(conv(x, arg([21, 16, 1, 1])), orders[(7 * index + 3) % 24])
        verify(y, [MAIN_TARGETS[index % 4]])


@case
def unaligned_sizes_are_masked():
    y = conv(arg([1, 17, 14, 14]), arg([63, 17, 3, 3]), [1] * 4)
    verify(y, ["gfx950", "gfx1201"], [None, gemm(16, 16, 4, 1), gemm(96, 48, 32)])


@case
def a_strided_backward_convolution_zeroes_what_nothing_reaches():
    for y in [
        conv(arg([1, 17, 5, 6]), arg([17, 9, 2, 2]), None, [3, 4], backward=True),
        conv(arg([2, 8, 7]), arg([8, 20, 5]), [3, 1], [2], [2], backward=True),
        conv(arg([1, 12, 5, 4]), arg([12, 7, 3, 4]), [1] * 4, [2, 3], [2, 1], 2, True),
        conv(arg([1, 6, 3, 4, 3]), arg([6, 5, 3, 2, 3]), None, [2] * 3, backward=True),
    ]:
        verify(y, configs=CONFIGS)


@case
def a_backward_convolution_is_a_gemm_at_any_length():
    def count(padding):
        x, w = arg([1, 32, 8, 8]), arg([32, 32, 3, 3])
        y = with_bias(conv(x, w, padding, [2, 2], backward=True))
        return verify(y, ["gfx942"], [gemm(32, 32, 32)])["instructions"]["matrix"]

    # The results are 15 and 16 long, and only the latter is whole strides.
    assert 0 < count([1, 1, 1, 1]) <= count([1, 1, 0, 0])


def verify_patch(y, taps, channels=16, targets=("gfx942", "gfx1100")):
    """A depth of the taps times the channels asks for a patch."""
    for stages, target in zip((2, 1), targets, strict=False):
        config = gemm(32, 32, taps * channels, numStages=stages)
        verify(y, [target], [config], exact=True)


@case
def a_patch_reads_each_pixel_once_for_all_taps():
    for layout in (lambda x: x, channels_last):
        x, w = layout(arg([1, 32, 16, 16])), layout(arg([16, 32, 3, 3]))
        y = layout(conv(x, w, [1] * 4))
        for target in MAIN_TARGETS:
            patch, gather = (
                verify(y, [target], [gemm(128, 16, depth)], exact=True)
                for depth in (144, 32)
            )
            assert patch["global_bytes_read"] < gather["global_bytes_read"] / 2, target


@case
def a_patch_follows_strides_dilation_padding_and_groups():
    for layout in (lambda x: x, channels_last):
        x, w = layout(arg([2, 40, 11, 13])), layout(arg([36, 40, 3, 3]))
        verify_patch(conv(x, w, [1, 0, 2, 3], [2, 1]), 9)
        verify_patch(conv(x, w, [2, 3, 0, 1], [1, 2], [2, 3]), 9)
        verify_patch(conv(x, w, [4, 5, 4, 5]), 3, 32, ["gfx950", "gfx1201"])
        verify_patch(conv(x, layout(arg([36, 20, 3, 3])), [1] * 4, group=2), 9)


@case
def a_patch_is_written_and_read_without_bank_conflicts():
    def conflicts(y, target, depth, **others):
        config = gemm(128, 32, depth, **others)
        return verify(y, [target], [config], exact=True)["lds_conflict_cycles"]

    for layout in (lambda x: x, channels_last):
        x, w = layout(arg([1, 64, 4, 64])), channels_last(arg([32, 64, 3, 3]))
        y = channels_last(conv(x, w, [1] * 4))
        # With 16 channels there are too few planes, and the rows make up for it.
        for target, depth in itertools.product(("gfx1100", "gfx1201"), (96, 144)):
            assert conflicts(y, target, depth) == 0, (target, depth)
        for target in ("gfx942", "gfx950"):
            assert conflicts(y, target, 288, matrixInstrNonkdim=32) == 0, target

        x, w = layout(arg([1, 64, 256])), channels_last(arg([32, 64, 3]))
        y = channels_last(conv(x, w, [1, 1], [2]))
        for target in MAIN_TARGETS:
            assert conflicts(y, target, 96) == 0, target


@case
def the_rows_of_a_narrow_patch_share_the_banks():
    for width in (14, 28):
        x, w = (
            channels_last(arg([2, 64, 16, width])),
            channels_last(arg([32, 64, 3, 3])),
        )
        y = channels_last(conv(x, w, [1] * 4))
        for target in MAIN_TARGETS:
            stats = verify(y, [target], [gemm(224, 32, 96)], exact=True)
            assert stats["lds_conflict_cycles"] == 0, (width, target)


@case
def a_patch_has_one_to_three_axes():
    for layout in (lambda x: x, channels_last):
        x, w = layout(arg([3, 24, 75])), layout(arg([20, 24, 7]))
        verify_patch(conv(x, w, [3, 2], [2]), 7)
        x, w = layout(arg([2, 16, 4, 5, 9])), layout(arg([20, 16, 2, 2, 3]))
        for taps in (3, 6, 12):
            verify_patch(conv(x, w, [1, 0, 1, 0, 1, 1]), taps, targets=["gfx1201"])


@case
def a_patch_holds_integers_and_fused_inputs():
    for layout in (lambda x: x, channels_last):
        x, w = layout(arg([1, 48, 9, 10], "si8")), layout(arg([40, 48, 3, 3], "si8"))
        verify_patch(conv(x, w, [1] * 4), 9, 32)
        x = cut(cut(layout(arg([2, 30, 9, 15])), 3, 1, 13), 1, 3, 24)
        x = apply("sigmoid", apply("add", with_bias(x), layout(arg(x.shape))))
        verify_patch(conv(x, layout(arg([20, 24, 3, 3])), [1] * 4), 9)


main()
