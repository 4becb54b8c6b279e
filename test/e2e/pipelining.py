# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# RUN: %python %s %t
"""Barriers and waits are right at every pipeline depth.

The simulator reports an LDS race or a missing wait even if the values happen
to come out right.
"""

from graph import apply
from harness import MAIN_TARGETS, attn, case, emit, gemm, main, verify
from ops import arg, attention, cached, causal, conv, dot, matmul, window, with_bias

STAGES = (1, 2, 3)


@case
def a_loop_may_be_shorter_or_longer_than_its_pipeline():
    configs = [gemm(64, 64, 32, numStages=stages) for stages in STAGES]
    for depth, target in zip((32, 64, 90, 230), MAIN_TARGETS, strict=True):
        verify(matmul(70, 70, depth), [target], configs, exact=True)
    verify(matmul(70, 70, 160), [*MAIN_TARGETS, "gfx1030"], configs, exact=True)


@case
def a_patch_is_reused_across_iterations():
    y = conv(arg([1, 80, 9, 9]), arg([32, 80, 3, 3]), [1] * 4)
    verify(
        y,
        configs=[gemm(64, 32, 144, numStages=stages) for stages in STAGES],
        exact=True,
    )


@case
def a_mask_may_end_the_loop_early_or_skip_it():
    configs = [attn(32, 32, 16, numStages=stages) for stages in STAGES]
    verify(
        attention(160, 100, 32, lambda s: window(causal(s), 20)),
        configs=configs,
        exact=True,
    )
    results = attention(32, 170, 32, cached, batch=[5])
    verify(results, ["gfx950", "gfx1201"], configs, exact=True)


@case
def a_kernel_of_one_trip_asks_for_all_its_data_at_once():
    y = dot(with_bias(matmul(64, 64, 64)), arg([64, 64]))
    config = attn(64, 64, 64, 4)
    verify(y, configs=[config], exact=True)
    code = emit(y, "thread", "gfx1201", config)
    assert code.rindex("buffer.load") < code.index("wmma")


@case
def only_a_little_of_an_epilogue_is_read_before_the_loop():
    def count_reads_after_loop(y):
        config = gemm(128, 128, 32, numStages=2)
        verify(y, ["gfx1201"], [config], exact=True)
        code = emit(y, "thread", "gfx1201", config)
        return code[code.index("scf.yield") :].count("buffer.load")

    y = matmul(128, 128, 96)
    assert count_reads_after_loop(with_bias(y, 0)) == 0
    assert count_reads_after_loop(apply("add", y, arg([128, 128]))) >= 12


main()
