# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# RUN: %python %s %t
"""Two halves of the waves take turns at the matrix unit, with no race in LDS."""

from harness import attn, case, emit, gemm, main, verify
from ops import attention, cached, causal, matmul, window

CDNA = ["gfx942", "gfx950"]
ON = {"numStages": 3, "useBlockPingpong": 1}


def check(results, config, targets=CDNA, flags=()):
    assert "in ping-pong" in emit(results, "schedule", targets[0], config)
    verify(results, targets, [config], flags, exact=True)


@case
def a_gemm_of_any_number_of_trips():
    for depth in (64, 90, 230):
        check(matmul(130, 70, depth), gemm(128, 64, 32, 8, **ON), [*CDNA, "gfx1250"])


@case
def attention_with_either_instruction():
    for rows, element in [(16, "f16"), (32, "bf16")]:
        config = attn(8 * rows, 32, 32, 8, matrixInstrNonkdim=rows, **ON)
        check(attention(260, 150, 32, element=element), config)


@case
def a_mask_may_end_the_loop_early_or_skip_it():
    config = attn(128, 32, 32, 8, **ON)
    check(attention(400, 200, 32, lambda s: window(causal(s), 50)), config)
    check(attention(128, 170, 32, cached, batch=[3]), config)


@case
def the_halves_meet_again_before_a_split_merges():
    check(matmul(128, 64, 512), gemm(128, 64, 32, 8, numSplits=3, **ON))
    check(attention(128, 400, 32), attn(128, 32, 32, 8, numSplits=3, **ON))


@case
def it_takes_the_hip_route_and_compiles_for_hopper():
    y, config = attention(128, 150, 32), attn(128, 32, 32, 8, **ON)
    check(y, config, ["gfx942"], ["--route=hip"])
    assert "tile.lag" in emit(y, "tile", "sm_90", config)
    # `bar.sync` is only for a barrier that all waves reach at the same place.
    code = emit(y, "ptx", "sm_90", config)
    lagging = code[code.index("barrier.sync") : code.rindex("barrier.sync")]
    assert "mma.sync" in lagging and "bar.sync" not in lagging


@case
def it_needs_two_waves_on_a_simd_two_buffers_and_a_matrix_unit_apart():
    for target, config in [
        ("gfx942", gemm(128, 64, 32, 8, numStages=3)),
        ("gfx942", gemm(128, 64, 32, 4, **ON)),
        ("gfx942", gemm(128, 64, 32, 8, numStages=2, useBlockPingpong=1)),
        ("gfx1201", gemm(128, 64, 32, 8, **ON)),
    ]:
        assert "tile.lag" not in emit(matmul(128, 64, 256), "tile", target, config)


main()
