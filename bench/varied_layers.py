# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Seeded layers of every kind, as networks have them at a small batch."""

import math
from collections.abc import Callable
from random import Random

import rewrites
from seeded_layers import Layer, finish, packed
from starved_layers import NN, NT

LAYOUTS = {"nchw": (0, 1, 2, 3), "nhwc": (0, 2, 3, 1)}


def draw_width(random: Random, least: int, most: int) -> int:
    """Evenly on a logarithmic scale, and mostly round."""
    width = math.exp(random.uniform(math.log(least), math.log(most)))
    unit = 1 << max(int(math.log2(width)) - random.choice([0, 1, 1, 2, 2, 3]), 0)
    return round(width / unit) * unit


def draw_types(random: Random) -> tuple[str, str]:
    element = random.choice(["f16"] * 6 + ["f32"] * 3 + ["si8"])
    return element, "si32" if element == "si8" else element


def add_epilogue(layer: Layer, random: Random, axis: int) -> Layer:
    if random.random() < 0.3:
        result = layer.last
        order = sorted(range(len(result.lens)), key=lambda dim: -result.strides[dim])
        layer.add(
            "add", [result, layer.input(result.lens, result.element, order)], result
        )
    return finish(layer, random, axis)


def draw_convolution(
    random: Random, depth: int, filters: int, taps: int, groups: int = 1
) -> Layer:
    batch, stride = random.choice([1, 1, 1, 2, 8]), random.choice([1, 1, 1, 2])
    # Few channels come with many pixels.
    size = random.choice([6, 7, 10, 13, 16]) << random.randrange(3)
    size <<= max(int(math.log2(1024 / min(depth, filters)) / 2), 0)
    layout = random.choice(["nchw", "nchw", "nhwc"])
    element, result = draw_types(random)
    lens = [batch, filters, *[(size - 1) // stride + 1] * 2]
    layer = Layer(
        f"conv_{layout}_{element}_{batch}x{depth}x{size}_{filters}x{taps}"
        f"_by{stride}_in{groups}",
        # Thin layers are bound by memory, and as slow to sample as wide ones.
        math.prod(lens) * max(depth // groups * taps**2, 256) * max(64 // filters, 1),
    )
    image = layer.input([batch, depth, size, size], element, LAYOUTS[layout])
    order = LAYOUTS[random.choice(["nchw", layout])]
    weights = layer.input([filters, depth // groups, taps, taps], element, order)
    layer.add(
        f"{'quant_' * (element == 'si8')}convolution {{dilation = [1, 1], group = "
        f"{groups} : i64, padding = {[taps // 2] * 4}, stride = {[stride] * 2}}}",
        [image, weights],
        packed(lens, result, LAYOUTS[layout]),
    )
    return add_epilogue(layer, random, axis=1)


def draw_pointwise(random: Random) -> Layer:
    depth, filters = draw_width(random, 16, 2048), draw_width(random, 16, 2048)
    return draw_convolution(random, depth, filters, 1)


def draw_spatial(random: Random) -> Layer:
    depth, filters = draw_width(random, 12, 1280), draw_width(random, 12, 1280)
    return draw_convolution(random, depth, filters, random.choice([3, 3, 3, 5]))


def draw_stem_or_head(random: Random) -> Layer:
    sides = [random.choice([3, 4, 8]), draw_width(random, 16, 512)]
    depth, filters = sides if random.random() < 0.7 else sides[::-1]
    return draw_convolution(random, depth, filters, random.choice([3, 3, 3, 7]))


def draw_grouped(random: Random) -> Layer:
    each = random.choice([1, 1, 1, 1, 4, 16])
    groups = max(draw_width(random, 32, 1024) // each, 2)
    taps = random.choice([3, 3, 5, 7]) if each == 1 else 3
    return draw_convolution(random, groups * each, groups * each, taps, groups)


def draw_gemm(random: Random) -> Layer:
    batch = random.choice([1] * 5 + [8, 24])
    m = random.choice([1, 77, 197] + [draw_width(random, 8, 16384)] * 6)
    n, k = draw_width(random, 64, 8192), draw_width(random, 64, 8192)
    element, result = draw_types(random)
    order = random.choice([NN, NT])
    layer = Layer(
        f"gemm_{'nn' if order == NN else 'nt'}_{element}_{batch}x{m}x{n}x{k}",
        batch * max(m, 64) * n * k,
    )
    a, b = (
        layer.input([batch, m, k], element),
        layer.input([batch, k, n], element, order),
    )
    op = "quant_dot" if element == "si8" else "dot"
    layer.add(op, [a, b], packed([batch, m, n], result))
    return add_epilogue(layer, random, axis=2)


def draw_attention(random: Random) -> Layer:
    heads, element = draw_width(random, 2, 64), random.choice(["f16", "f16", "f32"])
    queries = random.choice([1, 4] + [draw_width(random, 48, 4096)] * 6)
    keys = random.choice([77, draw_width(random, 64, 8192), max(queries, 128)])
    width = random.choice([32, 40, 64, 64, 80, 128, 128, 160])
    layer = Layer(
        f"attention_{element}_{heads}x{queries}x{keys}x{width}",
        2 * heads * max(queries, 16) * keys * width,
    )
    q = layer.input([heads, queries, width], element)
    k = layer.input([heads, width, keys], element, random.choice([NT, NT, NN]))
    v = layer.input([heads, keys, width], element)
    scores = layer.add("dot", [q, k], packed([heads, queries, keys], element))
    layer.add("dot", [layer.add("softmax {axis = 2 : i64}", [scores], scores), v], q)
    return layer


def make_norm(random: Random, lens: list[int]) -> Layer:
    norm = random.choice([rewrites.softmax, rewrites.layer_norm, rewrites.rms_norm])
    layer = rewrites.chain(lens, norm)
    layer.name = f"{norm.__name__}_{lens[0]}x{lens[1]}"
    layer.work = 256 * math.prod(lens)
    return layer


def draw_norm(random: Random) -> Layer:
    return make_norm(
        random, [draw_width(random, 16, 16384), draw_width(random, 256, 32768)]
    )


def draw_long_rows(seed: int) -> Layer:
    """As long as a vocabulary, and as often odd."""
    random = Random(f"long {seed}")
    length = draw_width(random, 8192, 160000) + random.choice(
        [0, random.randrange(999)]
    )
    layer = make_norm(random, [draw_width(random, 8, 40_000_000 // length), length])
    layer.name = f"long{seed}_{layer.name}"
    return layer


def draw_until(name: str, seed: int, suits: Callable[[Layer], bool]) -> Layer:
    kinds: list[Callable[[Random], Layer]] = [
        draw_pointwise,
        draw_spatial,
        draw_gemm,
    ] * 3
    kinds += [draw_stem_or_head, draw_grouped, draw_attention, draw_attention]
    kinds += [draw_stem_or_head, draw_grouped, draw_norm, draw_pointwise]
    random = Random(f"{name} {seed}")
    while True:
        layer = kinds[seed % len(kinds)](random)
        if suits(layer):
            layer.name = f"{name}{seed}_{layer.name}"
            return layer


def draw_varied_layer(seed: int) -> Layer:
    """One that the simulator samples in seconds."""
    return draw_until("varied", seed, lambda layer: 1e6 <= layer.work <= 1.2e10)


def draw_clocked_layer(seed: int) -> Layer:
    """One for a real GPU: mostly in f16, and every other one large."""
    least = 4e9 if seed % 2 else 1e7
    return draw_until(
        "clocked",
        seed,
        lambda layer: (
            least <= layer.work <= 3e11
            and (
                seed % 7 == 0 or "_f32_" not in layer.name and "_si8_" not in layer.name
            )
        ),
    )
