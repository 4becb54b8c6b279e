# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""The peer's seven kernels on Hopper, and what their results should be."""

import math
import os
import sys
from pathlib import Path
from typing import Any

import torch  # type: ignore[import]
import triton  # type: ignore[import]
from kernels_on_gpu import Kernel
from triton.backends.compiler import GPUTarget  # type: ignore[import]
from triton.compiler import ASTSource  # type: ignore[import]

sys.path.append(str(Path(__file__).resolve().parents[1] / "peer"))
from cases import CASES  # noqa: E402

POINTERS = {"float16": "*fp16", "float32": "*fp32", "int8": "*i8", "int32": "*i32"}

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


def compile_kernel(case: str, config: Config, wgmma: bool) -> Kernel:
    os.environ["DISABLE_MMA_V3"] = "0" if wgmma else "1"
    problem = CASES[case]["full"]
    tile = dict(zip(("tile_m", "tile_n", "tile_k"), config[0], strict=False))
    values = problem.constants | tile
    values |= {"chiplets": 1, "staged_store": False, "split_diagonal": True}
    constants = {n: values[n] for n in problem.kernel.arg_names if n in values}
    tensors = problem.inputs + problem.outputs
    signature = {tensor.name: POINTERS[tensor.dtype] for tensor in tensors}
    signature |= dict.fromkeys(constants, "constexpr")
    aligned = {(index,): [["tt.divisibility", 16]] for index in range(len(tensors))}
    kernel = triton.compile(
        ASTSource(problem.kernel, signature, constants, aligned),
        GPUTarget("cuda", 90, 32),
        {"num_warps": config[1], "num_stages": config[2]},
    )
    if ("wgmma" in kernel.asm["ptx"]) != wgmma:
        raise RuntimeError(f"{case} {config} uses the wrong matrix instructions")
    return Kernel(
        name="wgmma" if wgmma else "mma.sync",
        config=f"tile {config[0]}, {config[1]} warps, {config[2]} stages",
        cubin=kernel.asm["cubin"],
        symbol=kernel.metadata.name,
        grid=problem.workgroups(tile),
        block=32 * config[1],
        shared_bytes=kernel.metadata.shared,
        hidden_pointers=2,
        prefilled=frozenset(
            f"result{index}"
            for index, tensor in enumerate(problem.outputs)
            if tensor.zero_prefill
        ),
    )


def get_deviations(case: str) -> list[float]:
    return [tensor.deviation for tensor in CASES[case]["full"].inputs]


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
