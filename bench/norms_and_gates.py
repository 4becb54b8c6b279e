# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Time norms and softmax against main memory, and fused kernels against their parts.

All times are modelled, and of the first choice.
"""

import argparse
import math

from measuring import (
    TARGETS,
    build,
    measure_module,
    print_header,
    print_row,
)
from rewrites import Rewrite, chain, gate, layer_norm, linear, rms_norm, softmax
from seeded_layers import Layer


def describe_streaming(layer: Layer, target: str) -> str:
    """Bytes that are read twice do not count twice."""
    stats = measure_module(layer.print(), target)
    needed = 2 * sum(math.prod(x.lens) for x in [*layer.inputs, layer.last])
    model = stats["model"]
    share = model["usage"]["main_memory"] * needed / model["memory_bytes"]
    return f"{stats['modelled_microseconds']:.1f} µs, {share:.0%}"


def describe_fusion(
    lens: list[int], first: Rewrite, second: Rewrite, target: str
) -> str:
    producer = chain(lens, first)
    layers = chain(lens, first, second), producer, chain([*producer.last.lens], second)
    stats = (measure_module(x.print(), target) for x in layers)
    fused, *parts = (each["modelled_microseconds"] for each in stats)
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

    build("pumice")
    print_header("Time, and share of the bandwidth", *targets)
    for lens in SHAPES:
        for name, rewrite in STREAMING.items():
            cells = [describe_streaming(chain(lens, rewrite), t) for t in targets]
            print_row(f"{name}, {lens[0]}x{lens[1]}", *cells)
    print()
    print_header("Fused / apart, in µs", *targets)
    for name, fusion in FUSIONS.items():
        print_row(name, *(describe_fusion(*fusion, target) for target in targets))


if __name__ == "__main__":
    main()
