# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# RUN: %python %s %t
"""Strides, and views before and after a contraction."""

from graph import apply, convert, cut, reduce, reshape, spread, swap_last, transpose
from harness import case, gemm, main, verify
from ops import arg, conv, dot, matmul, strided, with_bias

CONFIGS = [None, gemm(64, 32, 32, numStages=2)]


@case
def any_strided_input_is_accepted():
    nested = arg([2, 1, 3, 1, 8, 12], strides=[92160, 144, 96, 8, 12, 1])
    for a in [
        reshape(nested, [48, 12]),
        arg([48, 12], strides=[7, 5]),
        arg([48, 12], strides=[1, 1]),
        arg([48, 12], strides=[0, 3]),
        arg([48, 12], strides=[0, 0]),
        cut(cut(arg([60, 31], strides=[2, 121]), 0, 7, 48), 1, 19, 12),
    ]:
        verify(dot(a, arg([12, 20])), configs=CONFIGS)


@case
def gaps_of_a_result_are_not_written():
    for strides in ([41, 1], [80, 2], [1, 35], [3, 200]):
        verify(strided(matmul(33, 40, 16), strides), flags=["--misalign"])


@case
def a_broadcast_of_a_result_is_stored_repeatedly():
    x = matmul(20, 36, 24)
    wide = spread(reshape(x, [20, 1, 36]), [3, 20, 5, 36])
    verify([apply("add", wide, arg(wide.shape)), x], configs=CONFIGS)
    verify(reduce("reduce_sum", convert(wide, "f32"), 2))
    upsampled = spread(reshape(x, [20, 1, 36, 1]), [20, 2, 36, 2])
    verify(with_bias(reshape(upsampled, [40, 72])), configs=CONFIGS)


@case
def slices_of_a_result_go_to_their_own_buffers():
    x = with_bias(matmul(50, 99, 24))
    parts = [cut(x, 1, 0, 33), apply("relu", cut(x, 1, 33, 33)), cut(x, 0, 49, 1)]
    verify(parts, configs=CONFIGS)
    verify(with_bias(cut(reshape(x, [4950]), 0, 101, 3001), 0), configs=CONFIGS)


@case
def reshapes_of_a_result_may_cut_across_its_axes():
    x = matmul(30, 28, 24)
    tangled = swap_last(reshape(swap_last(reshape(x, [35, 24])), [21, 40]))
    verify(with_bias(tangled), configs=CONFIGS)
    verify(reduce("reduce_max", tangled, 0), configs=CONFIGS)
    verify(reduce("reduce_sum", convert(cut(tangled, 0, 3, 31), "f32"), 1))
    y = reshape(
        conv(arg([1, 8, 7, 9]), arg([12, 8, 3, 3]), [1] * 4), [1, 3, 2, 2, 7, 9]
    )
    verify(reshape(transpose(y, [0, 1, 4, 2, 5, 3]), [1, 3, 14, 18]), configs=CONFIGS)


@case
def reshapes_of_an_operand_may_cut_across_its_axes():
    a = reshape(swap_last(reshape(swap_last(arg([30, 28])), [35, 24])), [21, 40])
    b = reshape(spread(arg([7, 1, 8]), [7, 15, 8]), [40, 21])
    verify(dot(a, b), configs=CONFIGS)
    verify(dot(a, swap_last(a)), configs=CONFIGS)


@case
def two_views_of_one_result_meet():
    x = matmul(32, 32, 16)
    verify(apply("add", x, swap_last(x)))
    verify(apply("sub", x, spread(reduce("reduce_max", x, 1), x.shape)))


main()
