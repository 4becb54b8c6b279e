# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Layers with too few results to fill a chip, unless their reductions are split."""

import math
from collections.abc import Callable, Sequence
from random import Random

from seeded_layers import LEAST_WORK, Layer, Tensor, finish, packed

# The orders of a right operand whose rows, or whose columns, are contiguous.
NN, NT = (0, 1, 2), (0, 2, 1)


def multiply(layer: Layer, left: Tensor, columns: int, order: Sequence[int]) -> Tensor:
    """`left` times a new input."""
    batch, rows, depth = left.lens
    right = layer.input([batch, depth, columns], "f16", order)
    return layer.add("dot", [left, right], packed([batch, rows, columns], "f16"))


def reduce(layer: Layer, kind: str, source: Tensor, axes: Sequence[int]) -> Tensor:
    lens = [1 if axis in axes else length for axis, length in enumerate(source.lens)]
    op = f"reduce_{kind} {{axes = {list(axes)}}}"
    return layer.add(op, [source], packed(lens, source.element))


def make_gemm(m: int, n: int, k: int, order: Sequence[int]) -> Layer:
    layer = Layer(f"gemm_{'nn' if order == NN else 'nt'}_{m}x{n}x{k}", m * n * k)
    multiply(layer, layer.input([1, m, k], "f16"), n, order)
    return layer


def make_convolution(
    size: int, depth: int, filters: int, taps: int, stride: int, element: str
) -> Layer:
    """Of one NCHW image, with a bias."""
    lens = [1, filters, *[(size - 1) // stride + 1] * 2]
    name = f"conv_{element}_{depth}x{size}_{filters}x{taps}_by{stride}"
    layer = Layer(name, math.prod(lens) * depth * taps**2)
    image = layer.input([1, depth, size, size], element)
    weights = layer.input([filters, depth, taps, taps], element)
    layer.add(
        "convolution {dilation = [1, 1], group = 1 : i64, "
        f"padding = {[taps // 2] * 4}, stride = {[stride] * 2}}}",
        [image, weights],
        packed(lens, element),
    )
    layer.add_bias(1)
    return layer


def make_chain(m: int, k: int, hidden: int, n: int, order: Sequence[int]) -> Layer:
    name = f"chain_{'nn' if order == NN else 'nt'}_{m}x{k}x{hidden}x{n}"
    layer = Layer(name, m * hidden * (k + n))
    first = multiply(layer, layer.input([1, m, k], "f16"), hidden, order)
    multiply(layer, layer.add("relu", [first], first), n, order)
    return layer


def make_attention(heads: int, queries: int, keys: int, k: int, n: int) -> Layer:
    """In decoding, the queries are those of the heads that share a cache."""
    name = f"attention_{heads}x{queries}x{keys}x{k}x{n}"
    layer = Layer(name, heads * queries * keys * (k + n))
    scores = multiply(layer, layer.input([heads, queries, k], "f16"), keys, NT)
    multiply(layer, layer.add("softmax {axis = 2 : i64}", [scores], scores), n, NN)
    return layer


def make_reduction(kind: str, lens: Sequence[int], axes: Sequence[int]) -> Layer:
    words = ("x".join(map(str, lens)), "".join(map(str, axes)))
    layer = Layer(f"{kind}_{words[0]}_along{words[1]}", lens[0] * lens[1])
    reduce(layer, kind, layer.input(lens, "f16"), axes)
    return layer


def draw_deep_gemm(random: Random) -> Layer:
    m = random.choice([1, 4, 16, 49, 77, 128, 196, 256, 400])
    n = random.choice([128, 256, 512, 768, 1280, 2048])
    k = random.choice([2048, 3072, 4608, 8192, 11008, 20480])
    return finish(make_gemm(m, n, k, random.choice([NN, NT])), random, axis=2)


def draw_decoding(random: Random) -> Layer:
    heads, queries = random.choice([1, 2, 4, 12, 16, 40]), random.choice([1, 2, 6, 16])
    keys = random.choice([512, 1500, 2048, 6000, 16384, 40000])
    width = random.choice([64, 96, 128, 256])
    return make_attention(heads, queries, keys, width, width)


def draw_wide_chain(random: Random) -> Layer:
    width = random.choice([256, 384, 640, 896, 1280])
    rows = random.choice([1, 16, 77, 197, 512, 1500])
    return make_chain(rows, width, 4 * width, width, random.choice([NN, NT]))


def draw_wide_attention(random: Random) -> Layer:
    width, keys = random.choice([192, 256, 384, 640]), random.choice([1024, 3000, 4096])
    heads, queries = random.choice([(1, 1024), (2, 576), (4, 64), (1, 3000), (16, 32)])
    return make_attention(heads, queries, keys, width, width)


def draw_reduction(random: Random) -> Layer:
    lens = random.choice([(3, 400000), (20, 50257), (1000, 3000), (6000, 2048)])
    axes = random.choice([(1,), (0, 1), (0,) if lens[0] > 100 else (1,)])
    return make_reduction(random.choice(["max", "sum"]), lens, axes)


def draw_reduced_gemm(random: Random) -> Layer:
    m, n = random.choice([1, 8, 200, 1000]), random.choice([3000, 8192, 32000])
    layer = make_gemm(m, n, random.choice([256, 768, 1536]), random.choice([NN, NT]))
    kind = random.choice(["max", "sum"])
    layer.name += f"_{kind}"
    reduce(layer, kind, layer.last, [2])
    return layer


def draw_small_layer(seed: int) -> Layer:
    """One whose time is mostly latency, so that a split may well not pay."""
    random, widths = Random(seed), (24, 48, 96, 160, 320, 480, 640, 960, 1280)
    while True:
        depth, filters = random.choice(widths), random.choice(widths)
        if seed % 4:
            size = random.choice([5, 8, 10, 13, 17, 26, 35])
            taps, stride = random.choice([1, 3]), random.choice([1, 1, 1, 2])
            element = random.choice(["f16", "f32"])
            layer = make_convolution(size, depth, filters, taps, stride, element)
        else:
            rows, order = random.choice([1, 8, 50, 200]), random.choice([NN, NT])
            layer = make_gemm(rows, filters, 2 * depth, order)
        if LEAST_WORK / 100 <= layer.work <= LEAST_WORK:
            return layer


def draw_starved_layer(seed: int) -> Layer:
    kinds: list[Callable[[Random], Layer]] = [draw_deep_gemm, draw_decoding]
    kinds += [draw_wide_chain, draw_wide_attention, draw_reduction, draw_reduced_gemm]
    return kinds[seed % len(kinds)](Random(seed))
