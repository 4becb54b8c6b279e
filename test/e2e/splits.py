# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# RUN: %python %s %t
"""Reductions that workgroups share, and chains that go through LDS in steps.

The simulator launches each kernel with a workspace twice, in opposite orders, and
compares the bits.
"""

import json
import re
from pathlib import Path

import numpy as np
from graph import apply, convert, reduce, reduce_axes, reshape, spread, swap_last
from harness import (
    MAIN_TARGETS,
    TWO_TARGETS,
    attn,
    build,
    case,
    compute,
    emit,
    gemm,
    list_targets,
    main,
    module,
    prefills,
    pumice,
    verify,
)
from ops import arg, attention, cached, causal, conv, dot, matmul, window, with_bias

LIMIT = 17 << 20


def verify_split(results, config, splits, targets=TWO_TARGETS):
    """Gives the schedule."""
    path = module(results)
    schedule = emit(path, "schedule", targets[0], config)
    assert f"split over {splits} workgroups" in schedule, schedule
    assert build(path, targets[0], config)["workspace_bytes"] > 0
    assert not any(prefills(path, targets[0], config))
    verify(path, targets, [config], exact=True)
    return schedule


def count_levels(schedule):
    return schedule.count("to arrive merges")


@case
def k_is_split_on_every_chip():
    y = apply("relu", with_bias(matmul(40, 50, 300)))
    config = gemm(32, 32, 32, 2, numSplits=4, numStages=2)
    verify_split(y, config, 4, list_targets(simulated_only=True))


@case
def k_is_split_in_every_type():
    for element in ("f32", "bf16", "si8", "f8E4M3FN"):
        y = convert(matmul(20, 40, 400, element), "f32")
        verify_split(apply("tanh", y), gemm(32, 32, 64, 2, numSplits=3), 3)


@case
def slices_are_added_up_before_they_are_shared():
    schedule = verify_split(matmul(1, 16, 2048), gemm(16, 16, 256, numSplits=4), 4)
    assert "slices" in schedule and "states of 64 bytes" in schedule, schedule


@case
def a_convolution_is_split_with_and_without_a_patch():
    y = apply("relu", conv(arg([1, 96, 7, 7]), arg([32, 96, 3, 3]), [1] * 4))
    assert "patch" in verify_split(y, gemm(64, 32, 144, 2, numSplits=3), 3)
    assert "patch" not in verify_split(y, gemm(64, 32, 32, 2, numSplits=4), 4)


@case
def contractions_side_by_side_merge_together():
    x = arg([8, 256])
    y = apply("mul", dot(x, arg([256, 48])), apply("relu", dot(x, arg([256, 48]))))
    assert count_levels(verify_split(y, gemm(16, 16, 32, 1, numSplits=4), 4)) == 1


@case
def only_the_last_tiles_of_a_ragged_grid_are_split():
    y = apply("sigmoid", matmul(100, 90, 330))
    for stages in (1, 2, 3):
        config = gemm(32, 32, 32, 2, numSplits=3, splitTiles=5, numStages=stages)
        assert "in the grid's last 5 tiles" in verify_split(y, config, 3)
        assert build(y, "gfx942", config)["grid"][0] == 7 + 5 * 3


@case
def many_workgroups_merge_in_levels_with_a_smaller_last_group():
    for op, element in [("reduce_max", "f16"), ("reduce_sum", "si32")]:
        y = reduce(op, arg([2, 64 * 401], element), 1)
        schedule = verify_split(y, gemm(1, 64, 16, 1, numSplits=401), 401)
        assert "the last of 21" in schedule and count_levels(schedule) == 2, schedule


@case
def large_states_merge_in_a_loop():
    schedule = verify_split(matmul(128, 64, 160), gemm(128, 64, 32, numSplits=5), 5)
    assert "of 32768 bytes, 2 at a time" in schedule, schedule


@case
def what_follows_the_loop_is_left_to_the_last():
    x = arg([3, 1000], "f32")
    config = gemm(1, 64, 16, 1, numSplits=6)
    assert "exp-sum" in verify_split(apply("softmax", x, axis=1), config, 6)
    centred = apply("sub", x, spread(reduce_axes("reduce_mean", x, [1]), x.shape))
    variance = reduce_axes("reduce_mean", apply("mul", centred, centred), [1])
    assert "moments" in verify_split([centred, variance], config, 6)


@case
def stores_in_the_loop_are_shared_out():
    y = conv(arg([1, 16, 12, 12]), arg([32, 16, 3, 3]), [1] * 4)
    groups = reshape(y, [1, 4, 8 * 144])
    sums = [reduce("reduce_sum", x, 2) for x in (groups, apply("mul", groups, groups))]
    verify_split([*sums, y], gemm(32, 32, 32, 2, numSplits=100), 5)


@case
def the_maximum_of_a_contraction():
    y = reduce("reduce_max", matmul(1, 700, 96), 1)
    verify_split(y, gemm(16, 32, 32, 2, numSplits=8, numStages=2), 8)


@case
def keys_are_split_under_every_mask():
    masks = [None, cached, causal, lambda scores: window(causal(scores, 200), 40, 200)]
    for mask in masks:
        results = attention(20, 250, 32, mask, batch=(2,))
        for splits in (3, 8):
            verify_split(results, attn(16, 32, 32, numSplits=splits), splits)


@case
def a_short_cache_is_shared_out_at_run_time():
    """Most workgroups then have no key, and the rest of the cache is NaN."""
    y, _ = attention(4, 2048, 32, cached)
    random = np.random.default_rng(0)
    q, k, v = (random.normal(size=(1, n, 32)) for n in (4, 2048, 2048))
    config = attn(16, 32, 32, numSplits=8, numStages=2)
    cycles = {}
    for length in (2048, 256, 40, 1):
        k[:, length:] = v[:, length:] = np.nan
        inputs = [np.int32([[[length - 1]]]), *map(np.float16, (q, k, v))]
        [result] = compute(y, inputs, "gfx942", config)
        assert np.isfinite(result).all(), length
        stats = json.loads(Path("stats.json").read_text())
        cycles[length] = stats["modelled_cycles"]
    # Were the shares fixed, the first workgroup would still have all of its keys.
    assert cycles[256] < 0.7 * cycles[2048], cycles


@case
def a_wide_chain_computes_its_first_contraction_once():
    hidden = apply("relu", matmul(24, 300, 80))
    for weights in (arg([300, 360]), swap_last(arg([360, 300]))):
        path = module(dot(hidden, weights))
        for splits in (1, 3):
            config = attn(
                32, 128, 32, 8, nPerBlockG1=384, kPerBlockG1=32, numSplits=splits
            )
            schedule = emit(path, "schedule", "gfx942", config)
            assert "n in 1 tile" in schedule and "each of 4 steps" in schedule, schedule
            verify(path, MAIN_TARGETS, [config], exact=True)


@case
def steps_share_their_axis_with_a_dot_beside_the_chain():
    for width in (13, 128):
        x = arg([1, width], "f32")
        hidden = apply("add", x, spread(dot(x, arg([width, 1], "f32")), x.shape))
        end, beside = (dot(y, arg([width, n], "f32")) for y, n in ((hidden, 3), (x, 1)))
        path = module(apply("add", end, spread(beside, end.shape)))
        configs = [attn(32, 32, k, 1, kPerBlockG1=n) for k, n in ((16, 8), (64, 4))]
        for config in configs:
            assert "steps" in emit(path, "schedule", "gfx942", config)
        verify(path, MAIN_TARGETS, configs, exact=True)


@case
def the_widest_chains_have_a_first_choice():
    hidden = apply("relu", matmul(1, 16384, 4096))
    for target in MAIN_TARGETS:
        for width in (4096, 10000):
            launch = build(dot(hidden, swap_last(arg([width, 16384]))), target)
            assert "kPerBlockG1" in launch["perf_config"], launch


@case
def wide_attention_takes_its_values_in_steps():
    results = attention(40, 300, 64, cached, batch=(2,), width=256)
    for stages in (1, 2, 3):
        config = attn(32, 128, 32, 4, kPerBlockG1=32, numSplits=2, numStages=stages)
        assert "each of 4 steps" in verify_split(results, config, 2, MAIN_TARGETS)


@case
def an_unshared_operand_skips_lds_across_k():
    y = matmul(16, 512, 256)
    config = gemm(16, 256, 64, 4, numStages=2)
    for target in ("gfx942", "gfx950", "gfx1201"):
        assert "rhs is loaded as fragments" in emit(y, "schedule", target, config)
        assert build(y, target, config)["lds_bytes"] < 256 * 64 * 2
        verify(y, [target], [config])
    # Two waves need each of its columns.
    assert build(matmul(256, 512, 256), "gfx942", gemm(128, 128, 64))["lds_bytes"] > 2e4


@case
def the_workspace_is_capped():
    launch = build(matmul(1024, 1024, 8192), "gfx942", gemm(64, 64, 64, numSplits=64))
    assert LIMIT / 2 < launch["workspace_bytes"] <= LIMIT, launch
    launch = build(matmul(4096, 4096, 8192), "gfx942", gemm(64, 64, 64, numSplits=64))
    assert "workspace_bytes" not in launch, launch


@case
def a_split_that_cannot_be_made_is_reported():
    path = module(matmul(32, 32, 32))
    flags = ["--perf-config", gemm(32, 32, 32, numSplits=4), "-o", "kernel.hsaco"]
    assert "numSplits became 1, as no reduction" in pumice("compile", path, *flags)


@case
def each_graph_of_a_kernel_has_its_own_split():
    def results(length):
        return [reduce("reduce_max", arg([n, m]), 1) for n, m in [(2, 512), length]]

    config = gemm(1, 64, 16, 1, numSplits=2)
    schedule = emit(results((1, 1 << 18)), "schedule", "gfx942", config)
    splits = sorted(map(int, re.findall(r"split over (\d+)", schedule)))
    assert splits[0] == 2 and splits[1] > 64, schedule
    verify(results((1, 1 << 18)), configs=[config])
    # This one fills the chip as it is.
    schedule = emit(results((20000, 128)), "schedule", "gfx942", config)
    assert schedule.count("split over") == 1, schedule


@case
def the_first_choice_adds_no_floats_atomically():
    y = reduce("reduce_sum", arg([4, 1 << 20], "f32"), 1)
    for target in MAIN_TARGETS:
        assert prefills(y, target) == [False], target


@case
def no_graph_adds_floats_atomically_in_a_kernel_that_merges():
    results = [reduce("reduce_sum", arg([n], "f32"), 0) for n in (66, 70)]
    for target in ("gfx942", "gfx1201"):
        config = gemm(1, 16, 16, 1, numSplits=16)
        assert prefills(results, target, config) == [False, False], target
        verify(results, [target], [config])


@case
def the_first_choice_splits_only_what_is_starved():
    starved = [
        apply("relu", matmul(96, 96, 16384)),
        attention(4, 8192, 128, cached, batch=(2,))[0],
        reduce_axes("reduce_max", arg([2048, 2048]), [0, 1]),
    ]
    for target in MAIN_TARGETS:
        for y in starved:
            assert "numSplits" in build(y, target)["perf_config"], target
        assert "numSplits" not in build(matmul(4096, 4096, 512), target)["perf_config"]


@case
def no_config_of_an_earlier_release_gives_a_workspace():
    y = convert(matmul(32, 32, 8192), "f32")
    for config in (gemm(32, 32, 32, splitKFactor=8), "v3:32,32,4,32,32,4,8,1,2,1,1"):
        assert "workspace_bytes" not in build(y, "gfx942", config)


@case
def other_clients_must_opt_in():
    path = module(matmul(32, 32, 8192))
    path.write_text(path.read_text().replace(' = "mixr"', ""))
    assert "workspace_bytes" not in build(path, "gfx942")
    flags = ["--perf-config", gemm(32, 32, 32, numSplits=4), "-o", "kernel.hsaco"]
    assert "numSplits became 1" in pumice("compile", path, *flags)
    text = path.read_text().replace("rock.kernel", "rock.kernel, rock.allow_workspace")
    path.write_text(text)
    assert build(path, "gfx942")["workspace_bytes"] > 0


main()
