# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# RUN: %python %s %t
"""Gemm+gemm and conv+gemm."""

from graph import apply, convert, cut, reduce, reshape, swap_last, transpose
from harness import MAIN_TARGETS, attn, build, case, emit, main, verify
from ops import arg, conv, dot, matmul, with_bias

CONFIGS = [None, attn(32, 32, 32, numStages=2)]


def then_dot(x, width):
    return dot(x, arg([*x.shape[:-2], x.shape[-1], width], x.element))


@case
def views_may_lie_between_the_two():
    x = apply("sigmoid", matmul(40, 72, 24, batch=[2]))
    for middle in [
        cut(cut(x, 2, 5, 50), 1, 1, 37),
        swap_last(x),
        reshape(x, [2, 120, 24]),
        reshape(transpose(x, [1, 0, 2]), [40, 144]),
        reshape(x, [2, 64, 45]),
    ]:
        verify(then_dot(middle, 20), configs=CONFIGS)


@case
def the_first_result_may_be_the_right_operand_or_returned():
    x = apply("relu", matmul(40, 72, 24))
    verify(dot(arg([20, 40]), x))
    verify([then_dot(x, 20), x])


@case
def a_convolution_feeds_a_gemm():
    x = conv(arg([2, 10, 9, 8]), arg([40, 10, 3, 3]), [1, 0, 1, 2], [2, 1])
    x = transpose(apply("exp", with_bias(x)), [0, 2, 3, 1])
    verify(with_bias(then_dot(reshape(x, [80, 40]), 50)), configs=CONFIGS)


@case
def integers_are_requantized_between_the_two():
    x = matmul(40, 72, 64, "si8")
    verify(then_dot(convert(x, "si8"), 24), MAIN_TARGETS)


@case
def a_wide_second_result_and_its_reductions_fit_in_lds():
    y = then_dot(apply("relu", matmul(33, 64, 32)), 2100)
    wide = convert(y, "f32")
    for results in (y, [reduce("reduce_sum", wide, 1), reduce("reduce_max", wide, 1)]):
        verify(results)
        assert build(results, "gfx942")["lds_bytes"] <= 65536


@case
def a_config_that_overflows_lds_is_shrunk():
    y = then_dot(matmul(64, 256, 256), 256)
    config = attn(64, 256, 256, 4, nPerBlockG1=256)
    assert "so it was shrunk" in emit(y, "tile", "gfx942", config)
    assert build(y, "gfx942", config)["lds_bytes"] <= 65536
    verify(y, configs=[config])


@case
def a_third_contraction():
    verify(then_dot(then_dot(matmul(32, 32, 32), 32), 32))


main()
