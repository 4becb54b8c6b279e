# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Pumice's first choice against cuBLAS, cuDNN and the best back end of SDPA.

The layers are those of large_layers.txt, and 16-bit ones drawn from files of problem
lines. Each kernel is checked against PyTorch in f32 before it is timed. Exits with 1 if
one is wrong.
"""

import argparse
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import on_gpu
from on_gpu import Action, Pumice, torch

# isort: split
from drawing import Problem, abbreviate, draw, read_lines
from measuring import geometric_mean, map_in_parallel
from shapes import Attention, Convolution, Gemm, Layer

LARGE_LAYERS = Path(__file__).with_name("large_layers.txt")
# A few roundings of a result.
TOLERANCES = {"float16": 4e-3, "bfloat16": 3e-2}


def is_comparable(layer: Layer) -> bool:
    """Whether one call of PyTorch's computes it, in 16 bits."""
    if isinstance(layer, Attention) and (layer.scale or layer.lse):
        return False
    first = next(iter(vars(layer).values()))
    return first.dtype in TOLERANCES and first.dtype == layer.out.dtype


def convolve(layer: Convolution, x: Any, w: Any) -> Action:
    x, w = (t.flatten(d, d + 1) if t.dim() == 5 else t for t, d in ((x, 1), (w, 0)))
    if layer.is_channels_last:
        x, w = (t.contiguous(memory_format=torch.channels_last) for t in (x, w))
    steps = layer.stride, layer.padding, layer.dilation
    return partial(torch.nn.functional.conv2d, x, w, None, *steps, layer.groups)


def attend(layer: Attention, q: Any, k: Any, v: Any, bias: Any = None) -> Action:
    """PyTorch gets the layout that its kernels need, at no cost."""
    q, k, v = (x.contiguous() for x in (q, k.transpose(-1, -2), v))
    return partial(
        torch.nn.functional.scaled_dot_product_attention,
        *(q, k, v, bias),
        is_causal=layer.causal,
        scale=1.0,
        enable_gqa=q.shape[1] != k.shape[1],
    )


def get_action(layer: Layer, inputs: list[Any]) -> Action:
    if isinstance(layer, Gemm):
        a, b = (x.squeeze(0) for x in inputs)
        return partial(torch.matmul, a, b)
    if isinstance(layer, Convolution):
        return convolve(layer, *inputs)
    return attend(layer, *inputs)


def list_peers(layer: Layer, inputs: list[Any]) -> list[Action]:
    """For attention, each back end that takes the layer."""
    action = get_action(layer, inputs)
    if not isinstance(layer, Attention):
        return [action]

    def attend_by(name: str) -> object:
        attention = torch.nn.attention
        with attention.sdpa_kernel(getattr(attention.SDPBackend, name)):
            return action()

    def works(peer: Action) -> bool:
        try:
            with warnings.catch_warnings(record=True):
                peer()
        except RuntimeError:
            return False
        return True

    names = ("FLASH_ATTENTION", "CUDNN_ATTENTION", "EFFICIENT_ATTENTION", "MATH")
    return list(filter(works, (partial(attend_by, name) for name in names)))


def make_tensors(layer: Layer, launch: dict[str, Any]) -> list[Any]:
    # Scores of a few units make a softmax that is neither flat nor one-hot.
    deviation = layer.q.shape[-1] ** -0.25 if isinstance(layer, Attention) else 0.25
    return [on_gpu.allocate(argument, deviation) for argument in launch["args"]]


def compute_expected(layer: Layer, inputs: list[Any]) -> Any:
    torch.backends.cudnn.benchmark = torch.backends.cudnn.allow_tf32 = False
    expected: Any = get_action(layer, [x.float() for x in inputs])()
    torch.backends.cudnn.benchmark = True
    return expected.reshape(layer.out.shape)


def is_right(layer: Layer, ours: Action, result: Any, expected: Any) -> bool:
    result.fill_(float("nan"))
    ours()
    return on_gpu.get_error(result.float(), expected) <= TOLERANCES[layer.out.dtype]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--count", type=int, default=45, help="of drawn lines")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--arch", default="sm_90a")
    on_gpu.add_build_option(parser)
    args = parser.parse_args()
    pumice = Pumice(args.build)
    problems = [
        problem
        for files, count in ((args.files, args.count), ([LARGE_LAYERS], sys.maxsize))
        for lines in [read_lines(files)]
        for problem in draw(
            lines, min(count, len(lines)), args.seed, pumice.tool, is_comparable
        )
    ]

    def prepare(problem: Problem) -> tuple[dict[str, Any], Callable[..., None]]:
        compiled = pumice.compile(problem.module, args.arch)
        return compiled.launch, pumice.load(compiled)

    kernels = list(map_in_parallel(prepare, problems))
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}\n")
    print("| Layer | Pumice, µs | PyTorch, µs | Faster |\n|---|---|---|---|")
    ratios: dict[str, dict[str, float]] = {}
    wrong = 0
    for problem, (launch, kernel) in zip(problems, kernels, strict=True):
        layer, name = problem.layer, abbreviate(problem.layer)
        *inputs, result = tensors = make_tensors(layer, launch)
        ours = partial(kernel, tensors)
        if not is_right(layer, ours, result, compute_expected(layer, inputs)):
            print(f"| {name} | WRONG with {launch['perf_config']} |")
            wrong += 1
            continue
        own, *others = on_gpu.time_all([ours, *list_peers(layer, inputs)])
        ratio = ratios.setdefault(type(layer).__name__, {})[name] = min(others) / own
        print(f"| {name} | {own:.1f} | {min(others):.1f} | {ratio:.2f} |", flush=True)

    print("\n| Kind | Layers | Geometric mean | Worst |\n|---|---|---|---|")
    for kind, each in ratios.items():
        worst = min(each, key=each.__getitem__)
        mean = geometric_mean(list(each.values()))
        print(f"| {kind} | {len(each)} | {mean:.2f} | {each[worst]:.2f}, {worst} |")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
