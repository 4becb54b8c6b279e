# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# RUN: %python %s %t
"""`useBf16x3ForF32` multiplies f32 on a bf16 matrix unit, within its stated error."""

import numpy as np
from harness import (
    MAIN_TARGETS,
    attn,
    case,
    compute,
    emit,
    gemm,
    main,
    module,
    pumice,
    verify,
)
from ops import arg, attention, conv, matmul

PLAIN, IN_PARTS = gemm(64, 64, 32), gemm(64, 64, 32, useBf16x3ForF32=1)


@case
def each_product_is_within_the_stated_error():
    x = np.random.default_rng(0).uniform(1, 2, (2, 64)).astype(np.float32)
    a, b = np.zeros((64, 32), np.float32), np.zeros((32, 64), np.float32)
    a[:, 5], b[5] = x
    exact = np.outer(*x.astype(np.float64))
    for target in MAIN_TARGETS:
        y = matmul(64, 64, 32, "f32")
        errors = [
            abs(compute(y, [a, b], target, config)[0] / exact - 1).max()
            for config in (PLAIN, IN_PARTS)
        ]
        assert errors[0] <= 2**-24 < errors[1] <= 3 * 2**-16, errors


@case
def it_serves_convolutions_and_attention():
    y = conv(arg([1, 24, 9, 9], "f32"), arg([40, 24, 3, 3], "f32"), [1] * 4)
    verify(y, configs=[IN_PARTS, gemm(64, 32, 144, useBf16x3ForF32=1)])
    config = attn(32, 32, 32, useBf16x3ForF32=1)
    verify(attention(40, 100, 32, element="f32"), configs=[config])


@case
def a_nan_reaches_its_row_and_no_other():
    a = np.ones((64, 32), np.float32)
    a[3, 7] = np.array(0x7FFFFFFF, np.uint32).view(np.float32)
    (y,) = compute(
        matmul(64, 64, 32, "f32"), [a, np.ones((32, 64))], "gfx942", IN_PARTS
    )
    assert np.isnan(y[3]).all() and (np.delete(y, 3, 0) == 32).all()


@case
def it_is_only_taken_on_request_and_where_there_is_such_a_unit():
    y = matmul(64, 64, 64, "f32")
    assert "bf16" in emit(y, "asm", "gfx1201", IN_PARTS)
    assert "bf16" not in emit(y, "asm", "gfx1201", PLAIN)
    assert "bf16" not in emit(y, "asm", "gfx1030", IN_PARTS)
    space = pumice("tune", module(y), "--arch=gfx1201", "--space=exhaustive", "--list")
    assert "gemm:" in space and "useBf16x3ForF32" not in space


main()
