# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# RUN: %python %s %t
"""Integers, fp8 and fp4: signedness, saturation and the matrix units."""

import itertools
import re

import numpy as np
from graph import apply, convert, cut, literal, reduce, reshape, spread, swap_last
from harness import (
    CORPUS,
    MAIN_TARGETS,
    TWO_TARGETS,
    case,
    compute,
    emit,
    gemm,
    main,
    verify,
)
from ops import arg, attend, conv, dot, matmul

CONFIGS = [None, gemm(64, 64, 64, numStages=2)]


@case
def dequantizing_widens_before_it_subtracts():
    x, scale, zero = arg([16, 16], "si8"), arg([16, 16]), arg([16, 16], "si8")
    y = dot(apply("dequantizelinear", x, scale, zero, element="f16"), arg([16, 16]))
    values = np.arange(-128, 128).reshape(16, 16)
    inputs = [values, np.full((16, 16), 0.5), -1 - values, np.eye(16)]
    for target in MAIN_TARGETS:
        assert (compute(y, inputs, target)[0] == values + 0.5).all()


@case
def quantizing_keeps_the_sign_of_its_type():
    x = matmul(1, 8, 1, "f32")
    scale = spread(literal("1.0", [1], "f32"), x.shape)
    zero = spread(literal("200", [1], "ui8"), x.shape)
    results = [
        apply("quantizelinear", x, scale, element="ui8"),
        apply("quantizelinear", x, scale, element="si8"),
        apply("quantizelinear", x, scale, zero),
    ]
    inputs = [
        np.ones((1, 1)),
        np.array([[-1e10, -150, -0.5, 1.5, 2.5, 130, 300, 1e10]]),
    ]
    for target in MAIN_TARGETS:
        assert [y[0].tolist() for y in compute(results, inputs, target)] == [
            [0, 0, 0, 2, 2, 130, 255, 255],
            [-128, -128, 0, 2, 2, 127, 127, 127],
            [0, 50, 200, 202, 202, 255, 255, 255],
        ]


@case
def unpacking_extends_by_the_sign_of_its_type():
    octets = np.arange(256).reshape(16, 16)
    nibbles = np.stack([octets % 16, octets // 16], -1).reshape(16, 32)
    for element, data, expected in [
        ("ui8", octets.astype(np.uint8), nibbles),
        ("si8", octets.astype(np.int8), (nibbles + 8) % 16 - 8),
    ]:
        wide = apply("unpack", arg([16, 16], element), shape=[16, 32], axis=1)
        y = dot(convert(wide, "f16"), arg([32, 32]))
        for target in TWO_TARGETS:
            assert (compute(y, [data, np.eye(32)], target)[0] == expected).all()


@case
def unpacked_values_feed_a_convolution_or_an_odd_slice():
    w = apply("unpack", arg([20, 16, 3, 2], "si8"), shape=[20, 16, 3, 4], axis=3)
    verify(conv(arg([1, 16, 9, 9], "si8"), w, [1] * 4), configs=CONFIGS)
    w = apply("unpack", arg([30, 40], "si8"), shape=[30, 80], axis=1)
    verify(dot(arg([9, 75], "si8"), swap_last(cut(w, 1, 3, 75))), configs=CONFIGS)


@case
def each_fp8_is_right_everywhere_and_native_where_the_chip_has_it():
    for element, native in [
        ("f8E4M3FNUZ", ["gfx942"]),
        ("f8E5M2FNUZ", ["gfx942"]),
        ("f8E4M3FN", ["gfx950", "gfx1201"]),
        ("f8E5M2", ["gfx950", "gfx1201"]),
    ]:
        y = matmul(40, 50, 70, element)
        scale = spread(literal("0.01", [1], "f32"), y.shape)
        results = [y, apply("quantizelinear", y, scale, element=element)]
        verify(results, MAIN_TARGETS)
        for target in MAIN_TARGETS:
            found = re.search(
                r"v_[mw]\w?ma_\w*(fp8|bf8|f8f6f4)", emit(y, "asm", target)
            )
            assert bool(found) == (target in native), (element, target)


@case
def i8_runs_on_the_matrix_units():
    for target in MAIN_TARGETS:
        assembly = emit(CORPUS / "small/quant_dot_i8.mlir", "asm", target)
        assert re.search("v_(mfma|wmma)_i32_", assembly), target


@case
def scaled_fp4_uses_the_scaled_instruction_on_gfx950():
    def scales(rows, element):
        blocks = spread(arg([rows, 5, 1], element), [rows, 5, 32])
        return reshape(blocks, [rows, 160])

    for element in ("f32", "f8E8M0FNU"):
        a, b = arg([37, 160], "f4E2M1FN"), swap_last(arg([70, 160], "f4E2M1FN"))
        factors = scales(37, element), swap_last(scales(70, element))
        y = apply("quant_dot", a, b, *factors, shape=[37, 70], element="f32")
        verify(y, ["gfx950", "gfx1201"], CONFIGS)
        assert "v_mfma_scale_f32_" in emit(y, "asm", "gfx950")


@case
def the_scaled_instruction_never_drops_part_of_a_scale():
    def multiply(values, change=lambda x: x):
        def scales():
            return reshape(
                spread(change(arg([32, 5, 1], "f32")), [32, 5, 32]), [32, 160]
            )

        a, sa, b, sb = (
            arg([32, 160], "f4E2M1FN"),
            scales(),
            arg([32, 160], "f4E2M1FN"),
            scales(),
        )
        y = apply(
            "quant_dot",
            a,
            swap_last(b),
            sa,
            swap_last(sb),
            shape=[32, 32],
            element="f32",
        )
        assert "v_mfma_scale_f32_" in emit(y, "asm", "gfx950")
        ones, first = np.ones((32, 160)), np.ones((32, 5, 1))
        first[: len(values), 0, 0] = values
        [result] = compute(
            y, [ones, ones, first, np.ones((32, 5, 1))], "gfx950", verifies=False
        )
        return result[: len(values), 0]

    got = multiply([2, 1.3, -2, 0, 2.0**-127])
    assert np.array_equal(got, [192, np.nan, np.nan, 128, 128], equal_nan=True), got
    # Past the end of K, these would be infinite.
    assert multiply([0.5], lambda x: apply("recip", x)).tolist() == [192]


@case
def a_deep_pipeline_loads_scales_for_four_trips_at_once():
    def build(depth):
        def operand(rows):
            blocks = arg([rows, depth // 32, 1], "f8E8M0FNU")
            scales = reshape(spread(blocks, [rows, depth // 32, 32]), [rows, depth])
            return arg([rows, depth], "f4E2M1FN"), scales

        (a, sa), (b, sb) = operand(140), map(swap_last, operand(128))
        return apply("quant_dot", a, b, sa, sb, shape=[140, 128], element="f32")

    def is_grouped(y, stages):
        config = gemm(128, 128, 256, numStages=stages)
        verify(y, ["gfx950"], [config], exact=True)
        return "!tile.lds<2 x 4096 x i8>" in emit(y, "tile", "gfx950", config)

    assert is_grouped(build(9 * 256), 3) and is_grouped(build(5 * 256 + 64), 4)
    assert not is_grouped(build(9 * 256), 2) and not is_grouped(build(4 * 256), 3)


@case
def gfx950_multiplies_fp8_at_twice_the_rate_if_k_is_deep_enough():
    for a, b in itertools.product(["f8E4M3FN", "f8E5M2"], repeat=2):
        y = dot(arg([40, 300], a), arg([300, 70], b))
        for rows in (16, 32):
            config = gemm(64, 64, 128, matrixInstrNonkdim=rows)
            verify(y, ["gfx950"], [config], exact=True)
            assert "f8f6f4" in emit(y, "asm", "gfx950", config)
    assert "f8f6f4" not in emit(y, "asm", "gfx950", gemm(64, 64, 32))


@case
def dequantizing_in_f16_gives_the_bits_that_f32_would():
    octets = np.arange(256).reshape(16, 16)
    scales = np.random.default_rng(0).uniform(-3, 3, (16, 16)).astype(np.float16)
    for element, values in [("ui8", octets), ("si8", octets - 128)]:
        x, zero = arg([16, 16], element), arg([16, 16], element)
        y = apply("dequantizelinear", x, arg([16, 16]), zero, element="f16")
        y = dot(y, arg([16, 16]))
        expected = ((values - values.T) * scales.astype(np.float64)).astype(np.float16)
        for target in [*MAIN_TARGETS, "gfx906"]:
            inputs = [values, scales, values.T, np.eye(16)]
            assert (compute(y, inputs, target)[0] == expected).all()


@case
def every_fp8_result_is_rounded_before_it_is_used():
    # f8E4M3FN holds 16, 18 and 20, and rounds the tie 17 to the even 16.
    fp8 = "f8E4M3FN"
    a, b = arg([1, 2], fp8), arg([2, 1], fp8)
    image, taps = reshape(a, [1, 1, 2]), reshape(b, [1, 1, 2])
    window = {"dilation": [1], "group": 1, "padding": [0, 0], "stride": [1]}
    one = spread(literal("1.0", [1], fp8), [1, 2])
    zero = spread(literal("-1", [1], "si8"), [1, 2])
    row, ones = np.array([[16, 1]]), np.ones((2, 1))
    for narrow, inputs in [
        (apply("dot", a, b, shape=[1, 1]), [row, ones]),
        (apply("convolution", image, taps, shape=[1, 1, 1], **window), [row, ones]),
        (reduce("reduce_sum", a, 1), [row]),
        (reduce("reduce_mean", a, 1), [row * 2]),
        (apply("add", a, one), [np.array([[16, 16]])]),
        (
            apply("dequantizelinear", arg([1, 2], "si8"), one, zero, element=fp8),
            [np.array([[16, 16]])],
        ),
    ]:
        for target in ("gfx950", "gfx1100"):
            assert (compute(convert(narrow, "f32"), inputs, target)[0] == 16).all()


@case
def an_fp8_convolution_or_attention_may_go_on_in_fp8():
    fp8 = "f8E4M3FN"
    y = conv(arg([1, 8, 6, 6], fp8), arg([4, 8, 3, 3], fp8))
    y.op, y.element = "convolution", fp8
    verify(apply("exp", y), ["gfx950", "gfx1100"])
    output, lse = attend(arg([9, 20], fp8), arg([20, 8], fp8))
    output.op, output.element = "dot", fp8
    verify([apply("tanh", output), lse], ["gfx950"])


main()
