# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# RUN: %python %s %t
"""A last tile overlaps the one before, where its edge would cut a vector."""

from graph import reduce
from harness import MAIN_TARGETS, SPLIT_K, case, emit, gemm, main, module, verify
from ops import arg, dot, matmul, with_bias

CONFIG = gemm(64, 64, 32, numStages=2)


def overlaps(results, config=CONFIG):
    return "that overlap" in emit(results, "schedule", "gfx942", config)


@case
def rows_of_an_odd_length_are_loaded_in_vectors():
    y = with_bias(matmul(64, 149, 96))
    assert overlaps(y)
    verify(y, MAIN_TARGETS, [CONFIG], ["--misalign"], exact=True)
    assert "buffer_load_ushort" not in emit(
        matmul(64, 149, 96), "asm", "gfx942", CONFIG
    )


@case
def rows_of_whole_vectors_or_of_one_tile_do_not_overlap():
    assert not overlaps(matmul(64, 152, 96))
    assert not overlaps(matmul(64, 61, 96))


@case
def no_element_of_the_overlap_counts_twice():
    y = matmul(40, 149, 256, "f32")
    config = gemm(64, 64, 32, splitKFactor=4)
    assert overlaps(module(y, SPLIT_K), config)
    verify(module(y, SPLIT_K), configs=[config], exact=True)
    verify(y, configs=[gemm(64, 64, 32, numSplits=4)], exact=True)
    for axis in (0, 1):
        results = [y, reduce("reduce_sum", y, axis)]
        verify(results, configs=[CONFIG])
        verify(results, configs=[CONFIG], flags=["--no-workspace"])


@case
def a_tile_that_overlaps_is_kept_in_lds_from_its_own_start():
    y = dot(arg([2, 3, 8], "f32"), arg([2, 8, 17], "f32"))
    results = [reduce("reduce_max", reduce("reduce_sum", y, 0), 1), y]
    config = gemm(16, 16, 16, 1, numSplits=2)
    assert overlaps(results, config)
    assert "keep f32" in emit(results, "schedule", "gfx942", config)
    verify(results, MAIN_TARGETS, [config, None])


main()
