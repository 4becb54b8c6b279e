# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# RUN: %python %s %t
"""Fused reductions, split-K, and the atomics and prefills that they need."""

import re

from graph import apply, convert, cut, reduce, reshape, transpose
from harness import (
    MAIN_TARGETS,
    SPLIT_K,
    TWO_TARGETS,
    build,
    case,
    emit,
    gemm,
    main,
    module,
    prefills,
    verify,
)
from ops import arg, conv, matmul, plus, strided, times, with_bias

CONFIGS = [None, gemm(32, 32, 16, numStages=2)]
SPLIT = gemm(32, 32, 16, splitKFactor=4)


@case
def split_k_adds_the_bias_once():
    for y in [
        with_bias(times(matmul(33, 40, 300, "f32"), 0.5)),
        with_bias(matmul(33, 40, 300, "si8")),
        with_bias(convert(matmul(33, 40, 300), "f32")),
        with_bias(conv(arg([1, 40, 5, 5], "f32"), arg([9, 40, 3, 3], "f32"), [1] * 4)),
    ]:
        path = module(y, SPLIT_K)
        verify(path, ["gfx942", "gfx1030", "gfx1201"], [SPLIT])
        assert prefills(path, "gfx942", SPLIT) == [True]


@case
def split_k_needs_permission_a_linear_epilogue_and_a_packed_result():
    def product():
        return matmul(33, 40, 300, "f32")

    square = product()
    for results, attributes in [
        (product(), ""),
        (apply("relu", product()), SPLIT_K),
        (apply("mul", square, square), SPLIT_K),
        (apply("div", arg([33, 40], "f32"), plus(product(), 100)), SPLIT_K),
        (reduce("reduce_max", product(), 1), SPLIT_K),
        (strided(product(), [48, 1]), SPLIT_K),
    ]:
        path = module(results, attributes)
        verify(path, configs=[SPLIT])
        assert prefills(path, "gfx942", SPLIT) == [False]


@case
def a_single_f16_result_leaves_its_neighbour_alone():
    # The simulator rejects a write to any byte outside the result's elements.
    for y in (matmul(1, 1, 8), matmul(1, 1, 512), matmul(1, 1, 1, batch=[1, 1])):
        verify(module(y, SPLIT_K), configs=[None, SPLIT], flags=["--misalign"])


@case
def only_accumulated_results_are_prefilled():
    # `pumice run` poisons every result that does not ask for a prefill.
    x = matmul(200, 300, 24, "f32")
    results = [apply("relu", x), reduce("reduce_sum", x, 1), x]
    for target in TWO_TARGETS:
        assert prefills(results, target, CONFIGS[1]) == [False, True, False]
    verify(results, MAIN_TARGETS, CONFIGS)


@case
def tails_do_not_enter_a_reduction():
    x = matmul(37, 45, 19, "f32")
    verify(reduce("reduce_sum", apply("exp", x), 1), configs=CONFIGS)
    verify(reduce("reduce_max", plus(apply("neg", apply("abs", x)), -5), 0))
    verify(reduce("reduce_mean", plus(cut(x, 1, 3, 33), 1), 1), configs=CONFIGS)


@case
def a_reduction_needs_no_atomic_that_the_chip_lacks():
    for op, element, targets in [
        ("reduce_max", "f32", ["gfx908", "gfx942", "gfx950"]),
        ("reduce_sum", "bf16", ["gfx942", "gfx950", "gfx1201"]),
        ("reduce_sum", "f16", ["gfx90a", "gfx1100"]),
        ("reduce_sum", "f32", ["gfx908", "gfx1030"]),
        ("reduce_sum", "si8", ["gfx942", "gfx1030"]),
    ]:
        verify(reduce(op, matmul(35, 200, 24, element), 1), targets, CONFIGS)


@case
def a_gapped_or_non_linear_result_has_one_owner():
    def total():
        return reduce("reduce_sum", matmul(35, 200, 24, "f32"), 1)

    for y in (strided(total(), [3, 1]), apply("tanh", total())):
        verify(y, configs=CONFIGS)
        assert prefills(y, "gfx942", CONFIGS[1]) == [False]


@case
def different_reductions_share_a_module():
    x = matmul(70, 90, 24, "f32", [2])
    rows, columns = reduce("reduce_sum", x, 2), reduce("reduce_sum", x, 1)
    for results in [
        [rows, reduce("reduce_max", x, 2), reduce("reduce_mean", apply("abs", x), 2)],
        [rows, columns, x],
        [reduce("reduce_max", x, 1), reduce("reduce_max", x, 2)],
        [reduce("reduce_max", rows, 1), reduce("reduce_sum", x, 0)],
        [reduce("reduce_sum", reshape(x, [2, 7, 900]), 2), columns],
        [reduce("reduce_sum", reshape(transpose(x, [2, 0, 1]), [9, 1400]), 1)],
    ]:
        verify(results, configs=CONFIGS)


@case
def a_workgroup_combines_before_any_atomic():
    # Only the bytes of atomics are written: one sum for each row of each tile.
    y = reduce("reduce_sum", matmul(128, 512, 32, "f32"), 1)
    for target in MAIN_TARGETS:
        config = gemm(32, 64, 16)
        assert re.search("_atomic_add_f32", emit(y, "asm", target, config))
        stats = verify(y, [target], [config], exact=True)
        assert stats["global_bytes_written"] == 128 * (512 // 64) * 4


@case
def group_norm_statistics_take_one_atomic_for_each_group_of_a_tile():
    x = with_bias(conv(arg([1, 8, 16, 16], "f32"), arg([32, 8, 3, 3], "f32"), [1] * 4))
    x = reshape(x, [1, 4, 2048])
    sums = [reduce("reduce_sum", y, 2) for y in (x, apply("mul", x, x))]
    for target in MAIN_TARGETS:
        tiles = build(sums, target, gemm(64, 32, 16))["grid"][0]
        written = verify(sums, [target], [gemm(64, 32, 16)])["global_bytes_written"]
        assert tiles > 1 and 0 < written <= tiles * 2 * 4 * 4, (tiles, written)


@case
def a_small_result_does_not_choose_the_tiles_of_a_large_one():
    small, large = (apply("abs", arg([n])) for n in (64, 1 << 22))
    configs = [
        emit(results, "schedule", "gfx942").splitlines()[0]
        for results in ([small, large], [large])
    ]
    assert configs[0] == configs[1], configs


main()
