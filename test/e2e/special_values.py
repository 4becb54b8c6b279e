# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# RUN: %python %s %t
"""NaN, infinities and denormals follow docs/numerics.md."""

import numpy as np
from graph import apply, constant, convert, reduce
from harness import MAIN_TARGETS, case, compute, main
from ops import arg, matmul, times


def through_a_dot(build, values, target):
    """`build` applied to `values`, which are added to a product of zeros."""
    x = apply("add", matmul(16, 16, 16, "f32"), arg([16, 16], "f32"))
    zeros = np.zeros((16, 16))
    addend = zeros.copy()
    addend[0, : len(values)] = values
    results = compute(build(x), [zeros, zeros, addend], target)
    return [y[0, : len(values)] for y in results]


@case
def nan_passes_through_max_min_and_clip_but_not_relu():
    def build(x):
        low, high = constant(-1, x), constant(1, x)
        return [
            apply("max", x, low),
            apply("min", high, x),
            apply("clip", x, low, high),
            apply("relu", x),
            convert(x, "si8"),
            reduce("reduce_max", x, 1),
        ]

    nan, inf = np.nan, np.inf
    expected = [
        [nan, inf, -1],
        [nan, 1, -inf],
        [nan, 1, -1],
        [0, inf, 0],
        [0, 127, -128],
        [nan],
    ]
    for target in [*MAIN_TARGETS, "gfx1030"]:
        results = through_a_dot(build, [nan, inf, -inf], target)
        for got, wanted in zip(results, expected, strict=True):
            assert np.array_equal(got, wanted, equal_nan=True), (target, got, wanted)


@case
def arithmetic_keeps_f32_denormals():
    for target in MAIN_TARGETS:
        [y] = through_a_dot(lambda x: times(x, 2), [2.0**-140, -(2.0**-149)], target)
        assert y.tolist() == [2.0**-139, -(2.0**-148)], target


@case
def the_largest_numbers_divide():
    def build(x):
        return [apply("div", constant(2.0**120, x), x), apply("div", x, x)]

    divisors = np.array([2.0**127, -1.5 * 2.0**127, 2.0**126, 4, np.inf])
    for target in MAIN_TARGETS:
        first, second = through_a_dot(build, divisors, target)
        np.testing.assert_allclose(first, 2.0**120 / divisors, rtol=3e-7)
        np.testing.assert_allclose(second, [1, 1, 1, 1, np.nan], rtol=3e-7)


@case
def each_fp8_has_its_own_range():
    largest = {"f8E4M3FN": 448, "f8E4M3FNUZ": 240, "f8E5M2": 57344, "f8E5M2FNUZ": 57344}

    def build(x):
        one = constant(1, x)
        return [apply("quantizelinear", x, one, element=e) for e in largest]

    for target in MAIN_TARGETS:
        results = through_a_dot(build, [1e9, -1e9, 1.5, -1e-20], target)
        for y, limit in zip(results, largest.values(), strict=True):
            assert y.tolist() == [limit, -limit, 1.5, 0], (target, y)


main()
