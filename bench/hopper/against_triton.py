# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""The seven benchmark modules against Triton's best of six configs, with `wgmma`.

Each kernel is checked against PyTorch in f64 before it is timed. Exits with 1 if one is
wrong.
"""

import argparse
import math
import sys
from functools import partial
from pathlib import Path
from typing import Any

import on_gpu
from on_gpu import Action, Pumice, torch

# isort: split
from measuring import MODELS, geometric_mean

sys.path.append(str(Path(__file__).resolve().parents[1] / "peer"))

TOLERANCES = {"float16": 4e-3, "float32": 1e-3, "int32": 0}

# Tiles, warps and stages.
Config = tuple[tuple[int, ...], int, int]
_GEMM: list[Config] = [
    *(((128, 128, 32), 4, 4), ((128, 128, 64), 4, 3), ((128, 128, 64), 8, 3)),
    *(((128, 256, 64), 8, 3), ((256, 128, 64), 8, 3), ((64, 128, 64), 4, 3)),
]
_ATTENTION: list[Config] = [
    *(((128, 64), 4, 3), ((128, 64), 8, 3), ((128, 32), 4, 3)),
    *(((128, 128), 8, 2), ((64, 64), 4, 3), ((64, 32), 4, 3)),
]
CONFIGS: dict[str, list[Config]] = {
    "gemm_f16": _GEMM,
    "gemm_bias_gelu": _GEMM,
    "gemm_i8": [((m, n, 2 * k), warps, stages) for (m, n, k), warps, stages in _GEMM],
    "conv3x3_nhwc_relu": [config for config in _GEMM if config[0][1] <= 128],
    "conv_groupnorm_stats": [
        *(((128, 128, 32), 4, 2), ((128, 128, 32), 4, 3), ((128, 128, 64), 8, 2)),
        *(((128, 128, 64), 4, 2), ((128, 256, 32), 8, 2), ((128, 64, 64), 4, 2)),
    ],
    "attention_d64": _ATTENTION,
    "attention_causal_d128": _ATTENTION,
}


def bind_peer(problem: Any, config: Config, tensors: list[Any]) -> Action:
    tile = dict(zip(("tile_m", "tile_n", "tile_k"), config[0], strict=False))
    values = problem.constants | tile
    values |= {"chiplets": 1, "staged_store": False, "split_diagonal": True}
    constants = {n: values[n] for n in problem.kernel.arg_names if n in values}
    launch = problem.kernel[(problem.workgroups(tile),)]

    def action() -> None:
        for output, tensor in zip(problem.outputs[::-1], tensors[::-1], strict=False):
            if output.zero_prefill:
                tensor.zero_()
        launch(*tensors, **constants, num_warps=config[1], num_stages=config[2])

    return action


def get_expected(case: str, *inputs: Any) -> list[Any]:
    """The results in float64, from inputs in the module's logical shapes."""
    functional = torch.nn.functional
    a, b, c = (*(tensor.double() for tensor in inputs), None)[:3]
    if case == "gemm_f16":
        return [a @ b]
    if case == "gemm_i8":
        return [a @ b.T]
    if case == "gemm_bias_gelu":
        return [functional.gelu(a @ b.T + c)]
    if case == "conv3x3_nhwc_relu":
        return [functional.conv2d(a, b, c, padding=1).relu()]
    if case == "conv_groupnorm_stats":
        sums = functional.conv2d(a.flatten(1, 2), b, padding=1).reshape(a.shape)
        out = (sums.half() + inputs[2][:, :, None, None]).double()
        return [*(x.mean((2, 3, 4), keepdim=True) for x in (out, out * out)), out]
    scores = a @ b.transpose(-1, -2) / math.sqrt(a.shape[-1])
    if "causal" in case:
        scores += torch.full(scores.shape[-2:], -math.inf, device="cuda").triu(1)
    return [scores.softmax(-1) @ c]


def is_right(action: Action, results: list[Any], expected: list[Any]) -> bool:
    for result in results:
        result.fill_(math.nan if result.is_floating_point() else -1)
    action()
    return all(
        on_gpu.get_error(got.double(), right)
        <= TOLERANCES[str(got.dtype).removeprefix("torch.")]
        for got, right in zip(results, expected, strict=True)
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arch", default="sm_90a")
    on_gpu.add_build_option(parser)
    args = parser.parse_args()
    pumice = Pumice(args.build)
    # These need Triton, which comes with PyTorch.
    from cases import CASES

    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}\n")
    print("| Module | Pumice, µs | Triton, µs | Faster |\n|---|---|---|---|")
    ratios = []
    for name, configs in CONFIGS.items():
        problem = CASES[name]["full"]
        compiled = pumice.compile((MODELS / f"{name}.mlir").read_text(), args.arch)
        described = zip(
            compiled.launch["args"], problem.inputs + problem.outputs, strict=True
        )
        tensors = [on_gpu.allocate(arg, each.deviation) for arg, each in described]
        count = len(problem.inputs)
        expected = get_expected(name, *tensors[:count])
        actions: list[Action] = [partial(pumice.load(compiled), tensors)]
        actions += [bind_peer(problem, config, tensors) for config in configs]
        for action, maker in zip(actions, ["Pumice", *configs], strict=True):
            if not is_right(action, tensors[count:], expected):
                print(f"{name} is WRONG from {maker}")
                return 1
        own, *others = on_gpu.time_all(actions)
        ratios.append(min(others) / own)
        print(f"| `{name}` | {own:.1f} | {min(others):.1f} | {ratios[-1]:.2f} |")
    print(f"| Geometric mean | | | {geometric_mean(ratios):.2f} |")
    return 0


if __name__ == "__main__":
    sys.exit(main())
