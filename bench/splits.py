# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Time layers with few results, with a workspace and without, and against a yardstick.

All times are modelled, and of the first choice. No constant was fitted to these shapes.
"""

import argparse
import math
from collections.abc import Sequence
from typing import Any

from measuring import (
    TARGETS,
    build,
    measure_module,
    print_header,
    print_row,
)
from seeded_layers import Layer
from starved_layers import (
    NN,
    NT,
    make_attention,
    make_chain,
    make_convolution,
    make_gemm,
    make_reduction,
    reduce,
)


def measure(layer: Layer, target: str, has_workspace: bool = True) -> dict[str, Any]:
    text = layer.print() if has_workspace else layer.print().replace(' = "mixr"', "")
    return measure_module(text, target)


def describe(layer: Layer, parts: Sequence[Layer], target: str) -> str:
    """The yardstick is its parts as kernels of their own, or else main memory."""
    stats, without = measure(layer, target), measure(layer, target, False)
    time = stats["modelled_microseconds"]
    cell = f"{time:.1f} / {without['modelled_microseconds']:.1f}"
    if parts:
        apart = sum(measure(part, target)["modelled_microseconds"] for part in parts)
        return f"{cell}, {time / apart:.2f}x"
    needed = 2 * sum(math.prod(x.lens) for x in [*layer.inputs, layer.last])
    model = stats["model"]
    share = model["usage"]["main_memory"] * needed / model["memory_bytes"]
    return f"{cell}, {share:.0%}"


def make_greatest_logit(vocabulary: int, width: int) -> Layer:
    layer = make_gemm(1, vocabulary, width, NT)
    reduce(layer, "max", layer.last, [2])
    return layer


def list_rows() -> dict[str, tuple[Layer, list[Layer]]]:
    def chain(m: int, k: int, hidden: int) -> tuple[Layer, list[Layer]]:
        parts = [make_gemm(m, hidden, k, NN), make_gemm(m, k, hidden, NN)]
        return make_chain(m, k, hidden, k, NN), parts

    return {
        "Decoding, 4k keys": (make_attention(8, 4, 4096, 128, 128), []),
        "Decoding, 128k keys": (make_attention(8, 4, 131072, 128, 128), []),
        "Latent decoding": (make_attention(8, 128, 8192, 576, 512), []),
        "Maximum of 4096x4096": (make_reduction("max", [4096, 4096], [0, 1]), []),
        "Gemm 320x320x32768": (make_gemm(320, 320, 32768, NT), []),
        "Gemm 1x128256x4096, maximum": (
            make_greatest_logit(128256, 4096),
            [make_gemm(1, 128256, 4096, NT)],
        ),
        "Gemm+gemm 384x768x3072": chain(384, 768, 3072),
        "Gemm+gemm 8192x1024x4096": chain(8192, 1024, 4096),
        "Attention 2048x2048x512": (
            make_attention(1, 2048, 2048, 512, 512),
            [make_gemm(2048, 2048, 512, NT), make_gemm(2048, 512, 2048, NN)],
        ),
    }


def list_resnet50(element: str) -> list[Layer]:
    """Its 53 convolutions, for one image."""

    def convolve(size: int, depth: int, filters: int, taps: int, stride: int) -> None:
        layers.append(make_convolution(size, depth, filters, taps, stride, element))

    layers: list[Layer] = []
    convolve(224, 3, 64, 7, 2)
    size, depth = 56, 64
    for width, blocks in [(64, 3), (128, 4), (256, 6), (512, 3)]:
        for block in range(blocks):
            stride = 2 if width > 64 and not block else 1
            if not block:
                convolve(size, depth, 4 * width, 1, stride)
            convolve(size, depth, width, 1, 1)
            convolve(size, width, width, 3, stride)
            size, depth = size // stride, 4 * width
            convolve(size, width, depth, 1, 1)
    return layers


def describe_network(layers: Sequence[Layer], target: str) -> str:
    both = [[measure(x, target, allowed) for x in layers] for allowed in (True, False)]
    times = (sum(x["modelled_microseconds"] for x in each) for each in both)
    owned = sum(x["launch"].get("workspace_bytes", 0) for x in both[0]) / 2**20
    return " / ".join(f"{time:.0f}" for time in times) + f", {owned:.0f} MiB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arch", nargs="+", choices=TARGETS, default=TARGETS)
    targets = parser.parse_args().arch

    build("pumice")
    print_header("With / without, in µs", *targets)
    for name, (layer, parts) in list_rows().items():
        print_row(name, *(describe(layer, parts, target) for target in targets))
    for element in ("f16", "f32"):
        cells = (describe_network(list_resnet50(element), t) for t in targets)
        print_row(f"ResNet-50 in {element}", *cells)


if __name__ == "__main__":
    main()
