# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# RUN: %python %s %t
"""Operands can go from global memory to LDS with no register between.

The simulator reports a read of LDS that a copy has yet to fill.
"""

import re

from harness import attn, case, emit, gemm, main, verify
from ops import arg, attention, causal, channels_last, conv, dot, matmul

TARGET = "gfx950"


def copies(results, config):
    assembly = emit(results, "asm", TARGET, config)
    return len(re.findall(r"buffer_load_dwordx4 .* lds$", assembly, re.MULTILINE))


def verify_copied(results, configs, flags=()):
    for config in configs:
        assert copies(results, config), config
    return verify(results, [TARGET], configs, flags, exact=True)


def by_rows(m, n, k, element="f16"):
    return dot(arg([m, k], element), arg([k, n], element, [1, k]))


@case
def a_loop_may_be_shorter_or_longer_than_its_buffers():
    configs = [gemm(64, 64, 64, numStages=stages) for stages in (4, 5, 6)]
    for depth in (128, 200, 448):
        verify_copied(by_rows(70, 90, depth), configs)


@case
def the_source_takes_the_swizzle():
    for results in [matmul(128, 128, 256), by_rows(192, 128, 256, "f32")]:
        for rows in (0, 32):
            config = gemm(128, 128, 32, numStages=5, matrixInstrNonkdim=rows)
            assert verify_copied(results, [config])["lds_conflict_cycles"] == 0
    verify_copied(by_rows(192, 64, 256), [gemm(96, 64, 64, numStages=4)])


@case
def padding_arrives_as_zeros():
    image, weights = (
        channels_last(arg([2, 64, 9, 9])),
        channels_last(arg([64, 64, 3, 3])),
    )
    verify_copied(conv(image, weights, [1] * 4), [gemm(64, 64, 64, numStages=5)])


@case
def a_mask_may_end_the_loop_early():
    configs = [attn(64, 32, 64, numStages=stages) for stages in (4, 5)]
    verify_copied(attention(160, 200, 64, causal), configs)


@case
def a_misaligned_pointer_takes_the_slow_way():
    configs = [gemm(64, 64, 64, numStages=stages) for stages in (4, 5)]
    verify_copied(by_rows(70, 90, 256), configs, ["--misalign"])


@case
def odd_rows_and_other_targets_keep_to_registers():
    config = gemm(64, 64, 64, numStages=5)
    assert not copies(by_rows(70, 90, 201), config)
    verify(by_rows(70, 90, 201), [TARGET], [config], exact=True)
    verify(by_rows(70, 90, 256), ["gfx942", "gfx1201"], [config], exact=True)


@case
def the_latest_copies_stay_in_flight():
    assembly = emit(by_rows(64, 64, 1024), "asm", TARGET, gemm(64, 64, 64, numStages=6))
    # Each trip copies two vectors of each operand.
    assert "s_waitcnt vmcnt(8)" in assembly


@case
def the_hip_route_copies_too():
    config = gemm(64, 64, 64, numStages=5)
    verify_copied(by_rows(70, 90, 256), [config], ["--route=hip"])


main()
