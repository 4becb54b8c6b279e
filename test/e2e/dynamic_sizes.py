# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# RUN: %python %s %t
"""One kernel serves every value of its dynamic lengths and strides.

The reference infers sizes as the compiler does, so NumPy checks some results too.
"""

import json
from pathlib import Path

import numpy as np
from graph import (
    Value,
    apply,
    concat,
    cut,
    in_order,
    reduce,
    reshape,
    spread,
    swap_last,
)
from harness import (
    MAIN_TARGETS,
    SPLIT_K,
    TWO_TARGETS,
    attn,
    build,
    case,
    emit,
    gemm,
    main,
    module,
    pumice,
    verify,
)
from ops import arg, attend, channels_last, conv, dot, matmul, with_bias
from pumice_tool import INVALID, UNSUPPORTED

# In a module that `dynamic` writes, these lengths are `?`.
M, N, K = 101, 103, 107


def dynamic(results, hints="", attributes="", lengths=(M, N, K)):
    for x in in_order([results] if isinstance(results, Value) else results):
        x.dynamic_lengths = {i for i, n in enumerate(x.shape) if n in lengths}
        x.dynamic_strides = {
            i for i, s in enumerate(x.strides) if s and any(s % n == 0 for n in lengths)
        }
    return module(results, f"{attributes}, rock.size_hints = {{{hints}}}")


def generate(line):
    pumice("gen", *line.split(), "-o", "module.mlir")
    return Path("module.mlir")


def at_sizes(path, all_sizes, targets=TWO_TARGETS, configs=(None,), flags=()):
    for sizes in all_sizes:
        verify(path, targets, configs, [f"--size={sizes}", *flags])


def run(path, *inputs, config=None, results=1):
    """The results for arrays, from which the sizes are taken."""
    flags = [f"--output=y{i}.npy" for i in range(results)]
    flags += [f"--perf-config={config}"] * bool(config)
    for i, array in enumerate(inputs):
        np.save(f"x{i}.npy", array)
        flags.append(f"--input=x{i}.npy")
    pumice("run", path, "--verify", *flags)
    return [np.load(f"y{i}.npy") for i in range(results)]


def integers(*shape):
    return np.random.default_rng(shape).integers(-3, 4, shape).astype("f4")


def list_sizes(path):
    return [size["name"] for size in build(path, "gfx942")["dynamic"]["sizes"]]


@case
def rocmlir_tritons_spelling_needs_no_hint():
    path = dynamic(matmul(M, 16, 24, "f32"))
    path.write_text(path.read_text().replace(", rock.size_hints = {}", ""))
    assert "<?x24xf32, 24x1>" in path.read_text()
    assert list_sizes(path) == ["arg0_length0"]
    at_sizes(path, [f"arg0_length0={m}" for m in (1, 33, 1500)], MAIN_TARGETS)


@case
def sizes_come_from_the_arrays_and_may_be_0_or_1():
    path = dynamic(matmul(M, N, K, "f32"))
    for m, n, k in [(70, 45, 130), (1, 1, 1), (5, 7, 0), (0, 7, 3), (5, 0, 3)]:
        a, b = integers(m, k), integers(k, n)
        [y] = run(path, a, b)
        assert y.shape == (m, n) and np.array_equal(y, a @ b), (m, n, k)


@case
def the_code_object_does_not_depend_on_the_sizes():
    path = generate("-t f16 -m 128 -n 64 -k 64 -dynamic m")
    for m in (1, 1000):
        files = ["-o", f"{m}.hsaco", f"--launch-json={m}.json"]
        pumice("compile", path, *files, f"--size=m={m}")
        launch = json.loads(Path(f"{m}.json").read_text())
        assert launch["args"][-1] == {
            "name": "m",
            "role": "scalar",
            "offset": 24,
            "size": 8,
            "value": m,
        }
        assert eval(launch["dynamic"]["grid"], {"m": m}) == launch["grid"][0]
    assert Path("1.hsaco").read_bytes() == Path("1000.hsaco").read_bytes()
    pumice("sim", "1.json", "--size=m=300", "-o", "saved")
    assert np.load("saved/result0.npy").shape == (1, 300, 64)


@case
def a_static_kernel_has_no_sizes():
    launch = build(matmul(64, 64, 64), "gfx942")
    assert "dynamic" not in launch and launch["kernarg_bytes"] == 24
    said = pumice("run", "module.mlir", "--size=m=3", status=INVALID)
    assert "has no dynamic length or stride" in said, said


@case
def a_long_launch_of_a_kernel_without_hints_has_no_idle_lanes():
    path = dynamic(apply("relu", arg([M], "f32")))
    files = ["-o", "kernel.hsaco", "--launch-json=kernel.json"]
    pumice("compile", path, "--arch=gfx942", f"--size=arg0_length0={2**30}", *files)
    launch = json.loads(Path("kernel.json").read_text())
    assert launch["grid"][0] * launch["block"][0] <= 2**30 / 4, launch


@case
def one_kernel_serves_packed_tensors_and_views():
    path = dynamic(matmul(M, N, K))
    strides = ["arg0_stride0", "arg1_stride0", "result0_stride0"]
    assert list_sizes(path)[3:] == strides
    lengths = "arg0_length0=40,arg0_length1=50,arg1_length1=60"
    views = ["arg0_stride0=77,result0_stride0=61", "arg1_stride0=0"]
    at_sizes(path, [lengths, *(f"{lengths},{view}" for view in views)])
    packed = 'arg0 = "packed", arg1 = "packed", result0 = "packed"'
    assert len(list_sizes(dynamic(matmul(M, N, K), packed))) == 3


@case
def without_hints_rows_may_lie_over_4_gib_apart():
    sizes = "arg0_length0=5,arg0_length1=40,arg1_length1=24"
    for buffer in ("arg0", "result0"):
        at_sizes(dynamic(matmul(M, N, K)), [f"{sizes},{buffer}_stride0={2**31 + 3}"])


@case
def divisors_allow_wide_loads():
    line = "-t f16 -m 256 -n 256 -k 256 -dynamic m:4096,n:4096{0},k:4096{0}"
    config = gemm(64, 64, 32)
    assert "load_ushort" in emit(generate(line.format("")), "asm", "gfx942", config)
    path = generate(line.format(":8"))
    assert "load_ushort" not in emit(path, "asm", "gfx942", config)
    at_sizes(path, ["m=67,n=72,k=40"], MAIN_TARGETS, [config], ["--misalign"])


@case
def a_convolutions_result_follows_from_its_image():
    for layout in ("NCHW", "NHWC"):
        path = generate(
            "convfp16 -n 2 -c 16 -k 32 -H 20 -W 20 -p 1 -q 0 -u 2 -v 1 -b 1 "
            f"-f {layout} -I {layout} -O {layout} -dynamic n,H,W"
        )
        assert list_sizes(path) == ["n", "H", "W"]
        at_sizes(path, ["n=1,H=1,W=3", "n=3,H=13,W=22", "n=0"])
    x, w = integers(1, 1, 9), integers(1, 1, 3)
    y = conv(arg([1, 1, M], "f32"), arg([1, 1, 3], "f32"), [1, 1], [2])
    [y] = run(dynamic(y, lengths=(M, y.shape[2])), x, w)
    assert np.array_equal(y[0, 0], np.correlate(x[0, 0], w[0, 0], "same")[::2])


def pad_the_same(y, mode, strides):
    """As MIGraphX writes ONNX's SAME_LOWER and SAME_UPPER on a dynamic image."""
    y.attributes["padding_mode"] = mode
    y.shape[2:] = [
        -(-n // s) for n, s in zip(y.operands[0].shape[2:], strides, strict=True)
    ]
    y = apply("relu", y)
    return dynamic(y, lengths=(M, N, *y.shape[2:]))


@case
def same_padding_follows_the_image():
    w = integers(1, 1, 4)
    for mode in (1, 2):
        path = pad_the_same(
            conv(arg([1, 1, M], "f32"), arg([1, 1, 4], "f32"), stride=[3]), mode, [3]
        )
        for length, total in [(9, 1), (10, 3), (11, 2)]:
            x, low = integers(1, 1, length), (total + (mode == 1)) // 2
            padded = np.pad(x[0, 0], (low, total - low))
            expected = np.correlate(padded, w[0, 0])[::3].clip(0)
            assert np.array_equal(run(path, x, w)[0][0, 0], expected), (mode, length)
    sizes = [f"arg0_length2={h},arg0_length3={w}" for h, w in [(1, 2), (18, 33)]]
    for layout in (channels_last, lambda x: x):
        for groups, stride in [(1, 1), (1, 2), (32, 2)]:
            x, w = layout(arg([1, 32, M, N])), layout(arg([32, 32 // groups, 3, 3]))
            y = conv(x, w, stride=[stride] * 2, group=groups)
            configs = [None, gemm(64, 32, 144 if groups == 1 else 9)]
            at_sizes(pad_the_same(y, 2, [stride] * 2), sizes, configs=configs)


@case
def a_product_follows_from_its_factors_even_through_two_reshapes():
    flat, grid = arg([8 * M * N], "f32"), arg([M, N, 1], "f32")
    y = apply(
        "add", reshape(flat, [M * N, 8]), spread(reshape(grid, [M * N, 1]), [M * N, 8])
    )
    hints = 'arg0 = "packed", arg1 = "packed", result0 = "packed"'
    path = dynamic(y, hints, lengths=(M, N, M * N, 8 * M * N))
    assert list_sizes(path) == ["arg1_length0", "arg1_length1"]
    at_sizes(path, [f"arg1_length0={n},arg1_length1=4" for n in (0, 3)])


@case
def a_length_that_no_array_shows_must_be_given():
    y = reshape(reshape(arg([M, N], "f32"), [M * N]), [M, N])
    path, x = dynamic(y, lengths=(M, N, M * N)), integers(2, 256)
    np.save("x.npy", x)
    said = pumice("run", path, "--input=x.npy", status=INVALID)
    assert "no array shows the size 'result0_length0'" in said, said
    hints = 'arg0_length0 = {name = "batch"}, result0_length0 = {name = "batch"}'
    assert np.array_equal(run(dynamic(y, hints, lengths=(M, N, M * N)), x)[0], x)


@case
def the_default_sizes_can_be_launched_and_are_not_empty():
    thirds = reshape(arg([M, 3 * N], "f32"), [M * N, 3])
    verify(dynamic(thirds, lengths=(M, 3 * N, M * N)), ["gfx942"])
    tail = cut(arg([1000 + M], "f32"), 0, 1000, M)
    assert "empty" not in pumice("run", dynamic(tail, lengths=(M, 1000 + M)))


@case
def attention_takes_both_sequence_lengths():
    line = "-t f16 -num_heads_q 4 -num_heads_kv 2 -seq_len_q 128 -head_dim_qk 32 "
    line += "-transK -return_lse -dynamic g,seq_len_q,seq_len_k"
    sizes = ["seq_len_q=1,seq_len_k=300", "g=2,seq_len_q=70,seq_len_k=33"]
    for mask in ("", " -causal"):
        configs = [None, attn(32, 32, 32, numSplits=3)]
        at_sizes(generate(line + mask), sizes, configs=configs)


@case
def causal_attention_skips_masked_tiles_at_any_length():
    def count_cycles(mask):
        line = f"-t f16 -seq_len_q 64 -transK {mask} -dynamic seq_len_q,seq_len_k"
        flags = ["--size=seq_len_q=32,seq_len_k=2048"]
        stats = verify(generate(line), ["gfx942"], [attn(32, 32, 64)], flags)
        return stats["modelled_cycles"]

    assert count_cycles("-causal") * 5 < count_cycles("")


@case
def splits_hold_when_there_are_fewer_tiles_than_parts():
    sizes = [f"arg0_length0=40,arg0_length1={k}" for k in (0, 1, 70, 1000)]
    y = with_bias(matmul(M, 32, K, "f32"))
    path = dynamic(y)
    config = gemm(32, 32, 16, numSplits=4)
    assert build(path, "gfx942", config)["workspace_bytes"]
    at_sizes(path, [*sizes, "arg0_length0=1300,arg0_length1=40"], configs=[config])
    path, config = dynamic(y, attributes=SPLIT_K), gemm(32, 32, 16, splitKFactor=4)
    assert any(x.get("zero_prefill") for x in build(path, "gfx942", config)["args"])
    at_sizes(path, sizes, configs=[config])


@case
def a_mean_divides_by_the_length_of_the_launch():
    x = arg([M, N], "f32")
    path = dynamic([reduce(op, x, 1) for op in ("reduce_mean", "reduce_max")])
    mean, peak = run(path, integers(3, 700) - 9, results=2)
    assert np.allclose(mean[:, 0], integers(3, 700).mean(1) - 9)
    assert np.all(peak == -6)
    mean, peak = run(path, integers(3, 0), results=2)
    assert np.isnan(mean).all() and np.all(peak == -np.inf)


@case
def a_maximum_of_nothing_is_the_least_of_its_type():
    for element, least in [
        ("f16", -np.inf),
        ("f8E5M2", -np.inf),
        ("f8E4M3FN", -448),
        ("f8E4M3FNUZ", -240),
        ("f8E5M2FNUZ", -57344),
        ("si8", -128),
    ]:
        most = reduce("reduce_max", arg([2, N], element), 1)
        path = dynamic([most, apply("convert", most, element="f32")])
        for x, expected in [(np.zeros((2, 0), "f4"), least), (np.full((2, 5), -3), -3)]:
            for y in run(path, x, results=2):
                assert (y == expected).all(), (element, y)


@case
def attention_over_no_keys_gives_zeros():
    scores = dot(arg([1, 8, 16], "f32"), swap_last(arg([1, N, 16], "f32")))
    path = dynamic(attend(scores, arg([1, N, 16], "f32"))[0])
    [y] = run(path, integers(1, 8, 16), integers(1, 0, 16), integers(1, 0, 16))
    assert not y.any()


@case
def a_cache_grows_by_concatenation():
    joined = concat([arg([M, 16], "f32"), arg([N, 16], "f32")], 0)
    path = dynamic(dot(arg([4, 16], "f32"), swap_last(joined)), lengths=(M, N, M + N))
    for past, new in [(0, 5), (70, 1)]:
        q, old, fresh = integers(4, 16), integers(past, 16), integers(new, 16)
        [y] = run(path, q, old, fresh)
        assert np.array_equal(y, q @ np.concatenate([old, fresh]).T)


def join_many(count, then=lambda x: x, hints=""):
    lengths = range(200, 200 + count)
    joined = concat([arg([n, K], "f32") for n in lengths], 0)
    return dynamic(then(joined), hints, lengths=(*lengths, sum(lengths), K))


@case
def many_dynamic_lengths_are_joined():
    pieces = [integers(n * 7 % 11 * 4, 16) + n for n in range(19)]
    joined, w = np.concatenate(pieces), integers(16, 8)
    for divisor in (1, 4):
        hints = ", ".join(
            f"arg{i}_length0 = {{divisor = {divisor}}}" for i in range(19)
        )
        path = join_many(19, hints=hints)
        assert np.array_equal(run(path, *pieces)[0], joined)
        # Sizes that are derived from derived ones survive printing.
        pumice("compile", path, "--emit=rock", "-o", "rock.mlir")
        assert emit(Path("rock.mlir"), "llvm", "gfx942") == emit(path, "llvm", "gfx942")
    path = join_many(19, lambda x: dot(x, arg([K, 8], "f32")))
    assert np.array_equal(run(path, *pieces, w)[0], joined @ w)


@case
def the_code_of_a_concat_is_linear_in_its_operands():
    few, many = (emit(join_many(n), "llvm", "gfx942").count("\n") for n in (20, 60))
    assert many < 3.2 * few, (few, many)


@case
def iota_counts_up_to_any_length():
    x = arg([M], "si32")
    path = dynamic(apply("add", x, Value([M], "si32", [1], "iota")))
    assert np.array_equal(run(path, np.full(3000, 5))[0], np.arange(5, 3005))


@case
def contradictions_are_refused_by_name():
    def refuse(path, *words, cause, status=INVALID):
        said = pumice("run", path, *words, "--output=y.npy", status=status)
        assert cause in said and not Path("y.npy").exists(), said

    path = generate("-m 64 -n 16 -k 32 -dynamic m:512:8,k")
    np.save("a.npy", integers(1, 8, 5))
    np.save("b.npy", integers(1, 6, 16))
    refuse(path, "--input=a.npy", "--input=b.npy", cause="the size 'k' is 5 by")
    refuse(path, "--size=m=520", cause="'m' is 520, but the kernel's hints allow")
    refuse(path, "--size=m=12", cause="'m' is 12, but a hint or a reshape needs")
    refuse(path, "--size=m=8,result0_length1=16", cause="'m' is 8 by")
    refuse(path, "--size=rows=8", cause="the kernel's sizes are m, k")
    refuse(path, "--size=m=-8", cause="'m=-8' is no size")
    too_long = f"--size=k={2**30 + 1}"
    refuse(path, too_long, cause="the limit is 1073741824", status=UNSUPPORTED)
    path = generate("conv -n 1 -c 1 -k 1 -y 5 -x 5 -dynamic H,W")
    refuse(path, "--size=H=2", cause="(H = 2) do not suit the kernel")
    same = "conv -z same -u 2 -H 33 -dynamic H"
    assert "padding of -z same depends" in pumice("gen", same, status=UNSUPPORTED)
    path = dynamic(matmul(M, N, K))
    narrow = "--size=result0_stride0=3"
    refuse(path, narrow, cause="share addresses", status=UNSUPPORTED)


@case
def the_hip_route_gives_the_grid_as_a_function():
    path = generate("-t f16 -m 128 -n 64 -k 64 -dynamic m,k:256:8")
    at_sizes(path, ["m=77,k=24"], flags=["--route=hip"])
    assert "constexpr long long grid(" in emit(path, "hip", "gfx942")


@case
def each_printed_stage_compiles_to_the_same_kernel():
    path = generate("convfp16 -n 1 -c 16 -k 16 -u 2 -p 1 -dynamic H:64,W")
    first = build(path, "gfx942"), Path("kernel.hsaco").read_bytes()
    for stage in ("rock", "tile", "thread"):
        printed = Path(f"{stage}.mlir")
        pumice("compile", path, "--emit", stage, "-o", printed)
        launch = build(printed, "gfx942")
        assert launch["dynamic"]["grid"] == first[0]["dynamic"]["grid"], stage
        assert Path("kernel.hsaco").read_bytes() == first[1], stage


@case
def tuning_is_for_the_typical_sizes():
    line = "-t f16 -m 96 -n 64 -k 64"
    key = pumice("tune", generate(line), "--key")
    path = generate(line + " -dynamic m:4096")
    assert pumice("tune", path, "--key") == key
    assert "typically 96" in pumice("explain", path)
    ranking = pumice("tune", path)
    assert pumice("tune", path, "--size=m=96") == ranking
    assert pumice("tune", path, "--size=m=4000") != ranking


main()
