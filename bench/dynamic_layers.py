# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Layers of three networks, each as a function of the size of its input."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from measuring import run
from rewrites import Rewrite, chain, combine, layer_norm, linear
from seeded_layers import Layer, Tensor, packed

# Each says less than the one before: all hints, and that the tensors are packed; all
# hints, for strides that the launch gives; no maxima; only typical values; nothing.
HINTS = ("packed", "views", "unbounded", "typical", "none")


@dataclass(frozen=True)
class Family:
    name: str
    sizes: tuple[int, ...]
    typical: int
    # Every size is a multiple of this.
    divisor: int
    layers: dict[str, Callable[[int], str]]


def add_row(layer: Layer, x: Tensor) -> Tensor:
    return combine(layer, "add", x, layer.input([1, x.lens[1]], "f16"))


def add_residual(layer: Layer, x: Tensor) -> Tensor:
    return combine(layer, "add", x, layer.input(x.lens, "f16"))


def gelu(layer: Layer, x: Tensor) -> Tensor:
    scaled = combine(layer, "mul", x, math.sqrt(0.5))
    weight = combine(layer, "add", layer.add("erf", [scaled], scaled), 1)
    return combine(layer, "mul", combine(layer, "mul", x, 0.5), weight)


def rows(width: int, *rewrites: Rewrite) -> Callable[[int], str]:
    return lambda tokens: chain([tokens, width], *rewrites).print()


def bert_attention(tokens: int) -> str:
    layer = Layer("attention", 0)
    q, k, v = (
        layer.input([1, 12, *matrix], "f16", order)
        for matrix, order in (
            ([tokens, 64], (0, 2, 1, 3)),
            ([64, tokens], (0, 3, 1, 2)),
            ([tokens, 64], (0, 2, 1, 3)),
        )
    )
    scores = layer.add("dot", [q, k], packed([1, 12, tokens, tokens], "f16"))
    scores = layer.add(
        "mul", [scores, layer.literal(0.125, packed([1], "f16"))], scores
    )
    scores = layer.add("add", [scores, layer.input([1, 1, 1, tokens], "f16")], scores)
    layer.add("dot", [layer.add("softmax {axis = 3 : i64}", [scores], scores), v], q)
    return layer.print()


def convolution(
    scale: int, channels: int, filters: int, taps: int, stride: int, layout: str
) -> Callable[[int], str]:
    """With a bias and a SiLU, on an image of 1 / `scale` the input's side."""

    def write(pixels: int) -> str:
        layer, side = Layer("convolution", 0), pixels // scale
        order = (0, 2, 3, 1) if layout == "NHWC" else ()
        layer.add(
            "convolution {dilation = [1, 1], group = 1 : i64, "
            f"padding = {[taps // 2] * 4}, stride = {[stride] * 2}}}",
            [
                layer.input([1, channels, side, side], "f16", order),
                layer.input([filters, channels, taps, taps], "f16", order),
            ],
            packed([1, filters, *[side // stride] * 2], "f16", order),
        )
        layer.add_bias(1)
        x = layer.last
        layer.add("mul", [x, layer.add("sigmoid", [x], x)], x)
        return layer.print()

    return write


def list_families(tool: Path) -> list[Family]:
    def causal(heads: int, key_heads: int, depth: int) -> Callable[[int], str]:
        line = f"-t f16 -causal -transK -head_dim_qk {depth} -num_heads_q {heads} "
        line += f"-num_heads_kv {key_heads} -seq_len_q"
        return lambda tokens: run(tool, "gen", *line.split(), tokens)

    bert = {
        "Q, K and V": rows(768, linear(2304), add_row),
        "attention": bert_attention,
        "output, residual": rows(768, linear(768), add_row, add_residual),
        "layer norm": rows(768, layer_norm),
        "up, GELU": rows(768, linear(3072), add_row, gelu),
        "down, residual": rows(3072, linear(768), add_row, add_residual),
    }
    attention = {"32 heads of 128, 8 shared": causal(32, 8, 128)}
    attention["12 heads of 64"] = causal(12, 12, 64)
    detector = [
        (1, 3, 16, 3, 2),
        (4, 32, 64, 3, 2),
        (8, 64, 64, 3, 1),
        (8, 96, 64, 1, 1),
        (16, 128, 128, 3, 1),
        (16, 384, 128, 1, 1),
        (32, 256, 256, 3, 1),
        (32, 512, 256, 1, 1),
    ]
    return [
        Family("BERT", (32, 72, 128, 200, 384, 512), 128, 8, bert),
        Family("causal", (128, 520, 1024, 2048, 4096, 8192), 2048, 8, attention),
        *(
            Family(
                f"detector, {layout}",
                (320, 480, 640, 960, 1280),
                640,
                32,
                {
                    "1/{}, {} to {}, {taps}x{taps} by {}".format(
                        *row[:3], row[4], taps=row[3]
                    ): convolution(*row, layout)
                    for row in detector
                },
            )
            for layout in ("NCHW", "NHWC")
        ),
    ]


def _read_buffers(module: str) -> dict[str, list[list[int]]]:
    """The lengths and the strides of each argument and of the result."""
    signature = module[module.index("func.func") : module.index("attributes")]
    types = re.findall(r"shaped<([\dx]+)x[a-z]\w+, ([\dx]+)>", signature)
    names = [f"arg{i}" for i in range(len(types) - 1)] + ["result0"]
    return {
        name: [[int(n) for n in part.split("x")] for part in parts]
        for name, parts in zip(names, types, strict=True)
    }


def get_lengths(family: Family, layer: str, size: int) -> str:
    """The `--size` of a run: each length of each argument."""
    buffers = _read_buffers(family.layers[layer](size))
    return ",".join(
        f"{name}_length{axis}={length}"
        for name, (lengths, _) in buffers.items()
        for axis, length in enumerate(lengths)
    )


def make_dynamic(family: Family, layer: str, hints: str) -> str:
    """The module with `?` for each number that changes with the size.

    An image's height and width are two sizes, as are the queries and the keys.
    """
    sizes = (family.typical, max(family.sizes), family.typical + family.divisor)
    texts = [
        re.sub(
            r'literal\(dense<"0x\w+"> : tensor<\w+>\)',
            "iota {axis = 0}",
            re.sub(
                r"(dims|out_lens) = \[.*?\]|//.*", _drop_list, family.layers[layer](n)
            ),
        )
        for n in sizes
    ]
    words = zip(*(re.split(r"(\d+)", text) for text in texts), strict=True)
    module = "".join(same[0] if len(set(same)) == 1 else "?" for same in words)
    typical, most, next_ = map(_read_buffers, texts)
    entries = []
    for name, (lengths, strides) in typical.items() if hints != "none" else []:
        for axis, length in enumerate(lengths):
            step = next_[name][0][axis] - length
            if step and name != "result0":
                fields = [f"typical = {length}"]
                fields += [f"divisor = {step}"] * (hints != "typical")
                fields += [f"max = {most[name][0][axis]}"] * (hints in HINTS[:2])
                entries.append(f"{name}_length{axis} = {{{', '.join(fields)}}}")
            divisor = math.gcd(strides[axis], next_[name][1][axis], 8)
            if hints in HINTS[1:3] and strides[axis] != next_[name][1][axis]:
                entries.append(f"{name}_stride{axis} = {{divisor = {divisor}}}")
        if hints == "packed":
            entries.append(f'{name} = "packed"')
    attribute = f"rock.size_hints = {{{', '.join(entries)}}}, "
    return module.replace("attributes {", "attributes {" + attribute)


def _drop_list(match: re.Match[str]) -> str:
    return f"{match[1]} = []" if match[1] else ""
