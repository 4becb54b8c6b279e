# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Time norms and softmax against main memory, and fused kernels against their parts.

All times are modelled, and of the first choice.
"""

import argparse
import math
import tempfile
from pathlib import Path
from typing import Any

from measuring import TARGETS, build, compile_module, simulate
from rewrites import Rewrite, chain, gate, layer_norm, linear, rms_norm, softmax
from seeded_layers import Layer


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
