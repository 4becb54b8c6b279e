# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Time norms and softmax against main memory, and fused kernels against their parts.

All times are modelled, and of the first choice.
"""

import argparse
import math
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from measuring import TARGETS, build, compile_module, simulate
from seeded_layers import Layer, Tensor, packed

Rewrite = Callable[[Layer, Tensor], Tensor]


def convert(layer: Layer, x: Tensor, element: str) -> Tensor:
    return layer.add("convert", [x], packed(x.lens, element))


def broadcast(layer: Layer, x: Tensor, like: Tensor) -> Tensor:
    strides = [step * (n > 1) for n, step in zip(x.lens, x.strides, strict=True)]
    op = f"multibroadcast {{out_lens = {list(like.lens)}}}"
    return layer.add(op, [x], Tensor("", like.lens, x.element, strides))


def combine(layer: Layer, op: str, x: Tensor, y: Tensor | float) -> Tensor:
    """`y` is stretched to the lengths of `x`."""
    if not isinstance(y, Tensor):
        y = layer.literal(y, packed([1, 1], x.element))
    other = y if y.lens == x.lens else broadcast(layer, y, x)
    return layer.add(op, [x, other], packed(x.lens, x.element))


def reduce(layer: Layer, op: str, x: Tensor) -> Tensor:
    return layer.add(f"{op} {{axes = [1]}}", [x], packed([x.lens[0], 1], x.element))


def softmax(layer: Layer, x: Tensor) -> Tensor:
    return layer.add("softmax {axis = 1 : i64}", [x], x)


def scale_rows(layer: Layer, wide: Tensor) -> Tensor:
    squares = reduce(layer, "reduce_mean", combine(layer, "mul", wide, wide))
    root = layer.add("rsqrt", [combine(layer, "add", squares, 1e-5)], squares)
    x = convert(layer, combine(layer, "mul", wide, root), "f16")
    return combine(layer, "mul", x, layer.input([1, x.lens[1]], "f16"))


def rms_norm(layer: Layer, x: Tensor) -> Tensor:
    return scale_rows(layer, convert(layer, x, "f32"))


def layer_norm(layer: Layer, x: Tensor) -> Tensor:
    wide = convert(layer, x, "f32")
    mean = reduce(layer, "reduce_mean", wide)
    x = scale_rows(layer, combine(layer, "sub", wide, mean))
    return combine(layer, "add", x, layer.input([1, x.lens[1]], "f16"))


def linear(columns: int) -> Rewrite:
    def rewrite(layer: Layer, x: Tensor) -> Tensor:
        weights = layer.input([x.lens[1], columns], "f16", [1, 0])
        return layer.add("dot", [x, weights], packed([x.lens[0], columns], "f16"))

    return rewrite


def gate(layer: Layer, x: Tensor) -> Tensor:
    """One half of each row, times the GELU of the other."""
    half = x.lens[1] // 2
    values, gates = (
        layer.add(
            f"slice {{axes = [1], starts = [{start}], ends = [{start + half}]}}",
            [x],
            Tensor("", [x.lens[0], half], x.element, x.strides),
        )
        for start in (0, half)
    )
    scaled = combine(layer, "mul", gates, math.sqrt(0.5))
    weight = combine(layer, "add", layer.add("erf", [scaled], scaled), 1)
    gelu = combine(layer, "mul", combine(layer, "mul", gates, 0.5), weight)
    return combine(layer, "mul", values, gelu)


def chain(lens: list[int], *rewrites: Rewrite) -> Layer:
    layer = Layer("fusion", 0)
    x = layer.input(lens, "f16")
    for rewrite in rewrites:
        x = rewrite(layer, x)
    return layer


def measure(layer: Layer, target: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        module = Path(folder, "module.mlir")
        module.write_text(layer.print())
        return simulate(compile_module(module, target, Path(folder)))


def describe_streaming(layer: Layer, target: str) -> str:
    """Bytes that are read twice do not count twice."""
    stats = measure(layer, target)
    needed = 2 * sum(math.prod(x.lens) for x in [*layer.inputs, layer.last])
    model = stats["model"]
    share = model["usage"]["main_memory"] * needed / model["memory_bytes"]
    return f"{stats['modelled_microseconds']:.1f} µs, {share:.0%}"


def describe_fusion(
    lens: list[int], first: Rewrite, second: Rewrite, target: str
) -> str:
    producer = chain(lens, first)
    layers = chain(lens, first, second), producer, chain([*producer.last.lens], second)
    fused, *parts = (measure(x, target)["modelled_microseconds"] for x in layers)
    return f"{fused:.1f} / {sum(parts):.1f}"


STREAMING = {"Softmax": softmax, "Layer norm": layer_norm, "RMS norm": rms_norm}
SHAPES = [4096, 4096], [12000, 1280], [512, 50257]
FUSIONS = {
    "GEGLU, 4096x320 to 1280": ([4096, 320], linear(2560), gate),
    "GEGLU, 1024x1280 to 5120": ([1024, 1280], linear(10240), gate),
    "RMS norm, gemm 1x4096x4096": ([1, 4096], rms_norm, linear(4096)),
    "RMS norm, gemm 8x3072x9216": ([8, 3072], rms_norm, linear(9216)),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arch", nargs="+", choices=TARGETS, default=TARGETS)
    targets = parser.parse_args().arch

    def print_row(*cells: str) -> None:
        print("|", " | ".join(cells), "|", flush=True)

    def print_head(title: str) -> None:
        print_row(title, *targets)
        print("|---" * (len(targets) + 1) + "|")

    build("pumice")
    print_head("Time, and share of the bandwidth")
    for lens in SHAPES:
        for name, rewrite in STREAMING.items():
            cells = [describe_streaming(chain(lens, rewrite), t) for t in targets]
            print_row(f"{name}, {lens[0]}x{lens[1]}", *cells)
    print()
    print_head("Fused / apart, in µs")
    for name, fusion in FUSIONS.items():
        print_row(name, *(describe_fusion(*fusion, target) for target in targets))


if __name__ == "__main__":
    main()
