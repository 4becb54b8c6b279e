# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Describe a measured row as a launch file, with the buffers that it was timed on.

Arguments and grids follow aiter's host code (csrc/py_itfs_cu/asm_*.cu and
csrc/cpp_itfs/mha_fwd.cu), and padding follows its tuners.
"""

import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .rows import Attention, Gemm, Row

# Every argument has a slot of this size.
SLOT_BYTES = 16
# One for each tile of a split bf16 gemm. The kernel leaves them at 0.
SEMAPHORES = 1024

# A buffer's keys in the launch file, or a 32-bit number. A null pointer is 0.
Argument = dict[str, Any] | int | float


@dataclass(frozen=True)
class Call:
    grid: tuple[int, int, int]
    threads: int
    # In the order of their slots.
    arguments: dict[str, Argument]


def divide_up(value: int, step: int) -> int:
    return -(-value // step)


def round_up(value: int, step: int) -> int:
    return divide_up(value, step) * step


def source(dtype: str, *shape: int) -> dict[str, Any]:
    return {"role": "input", "dtype": dtype, "shape": list(shape)}


def result(dtype: str, *shape: int, cleared: bool = False) -> dict[str, Any]:
    return source(dtype, *shape) | {"role": "output", "zero_prefill": cleared}


def get_strides(**rows: int) -> dict[str, Argument]:
    """The row stride of each matrix, then a column stride that is never set."""
    return {
        f"{name}_{axis}_stride": stride if axis == "row" else 0
        for name, stride in rows.items()
        for axis in ("row", "column")
    }


def call_bf16(row: Row, gemm: Gemm) -> Call:
    """When k is split, the first part's workgroup clears its tile for the rest."""
    m, n, k = gemm.m, gemm.n, gemm.k
    split = min(gemm.split, 16, k // 64)
    is_narrow = gemm.output_type == "bfloat16"
    out_stride = n * (2 if is_narrow else 4)
    arguments: dict[str, Argument] = {
        "out": result(gemm.output_type, m, n),
        "c": 0,
        "a": source("bfloat16", m, k),
        "b": source("bfloat16", n, k),
        "alpha": 1.0,
        "beta": 0.0,
        **get_strides(out=out_stride, c=out_stride, a=2 * k, b=2 * k),
        "m": m,
        "n": n,
        "k": k,
        "split": split,
        "out_is_bf16": int(is_narrow),
        "bias": source(gemm.output_type, n) if gemm.bias else 0,
        "has_bias": int(gemm.bias),
        "semaphores": result("int32", SEMAPHORES, cleared=True) if split > 1 else 0,
    }
    grid = divide_up(n, row.tile[1]), divide_up(m, row.tile[0]), split
    return Call(grid, 256, arguments)


def call_fp4(row: Row, gemm: Gemm) -> Call:
    """Two values share a byte, and 32 a scale. Strides count values."""
    m, n, k = gemm.m, gemm.n, gemm.k
    scales = round_up(divide_up(k, 32), 8)
    arguments: dict[str, Argument] = {
        "out": result("bfloat16", round_up(m, 256), n, cleared=gemm.split > 1),
        "c": 0,
        "a": source("uint8", m, k // 2),
        "b": source("uint8", n, k // 2),
        "alpha": 1.0,
        "beta": 0.0,
        **get_strides(out=0, c=n, a=k, b=k),
        "m": m,
        "n": n,
        "k": k,
        "a_scale": source("uint8", round_up(m, 256), scales),
        "b_scale": source("uint8", round_up(n, 256), scales),
        **get_strides(a_scale=scales, b_scale=scales),
        "log2_split": gemm.split.bit_length() - 1,
    }
    parts = divide_up(k, round_up(k // gemm.split, 256))
    grid = divide_up(n, row.tile[1]), divide_up(m, row.tile[0]), parts
    return Call(grid, 256, arguments)


def call_8_bit(row: Row, gemm: Gemm) -> Call:
    """i8 has a scale for each row; fp8 for each 128 of a and 128 x 128 of b."""
    m, n, k = gemm.m, gemm.n, gemm.k
    extents: dict[str, Argument] = {}
    if row.family == "i8":
        dtype, a_stride = "int8", k + 128
        a_scale, b_scale = source("float32", m), source("float32", n)
    else:
        dtype = "float8_e4m3fnuz" if row.chip == "gfx942" else "float8_e4m3fn"
        a_stride = k
        a_scale = source("float32", k // 128, m)
        b_scale = source("float32", n // 128, k // 128)
        extents = {"scale_m": m, "scale_n": n // 128, "scale_k": k // 128}
    arguments: dict[str, Argument] = {
        "out": result("bfloat16", m, n, cleared=gemm.split > 1),
        "a": source(dtype, m, k) | {"strides": [a_stride, 1], "bytes": m * a_stride},
        "b": source(dtype, n, k),
        "a_scale": a_scale,
        "b_scale": b_scale,
        "bias": source("float32", n),
        "m": m,
        "n": n,
        "k": k,
        "a_stride": a_stride,
        "b_stride": k,
        "out_stride": 2 * n,
        "split": gemm.split,
        **extents,
    }
    grid = n // row.tile[1] * gemm.split, divide_up(m, row.tile[0]), 1
    return Call(grid, 256, arguments)


def call_attention(row: Row, problem: Attention) -> Call:
    """With a mask, a workgroup takes a tile from each end of the queries."""
    size = problem.head_size
    query_shape = problem.batch, problem.queries, problem.query_heads, size
    key_shape = problem.batch, problem.keys, problem.key_heads, size

    def get_byte_strides(name: str, shape: tuple[int, ...]) -> dict[str, Argument]:
        position = 2 * shape[2] * size
        tile = {"q_tile_stride": row.tile[0] * position} if name == "q" else {}
        return {
            f"{name}_position_stride": position,
            **tile,
            f"{name}_head_stride": 2 * size,
            f"{name}_batch_stride": shape[1] * position,
        }

    is_irregular = problem.query_heads % 8 != 0 or problem.queries > 16384
    arguments: dict[str, Argument] = {
        "out": result("bfloat16", *query_shape),
        "q": source("bfloat16", *query_shape),
        "k": source("bfloat16", *key_shape),
        "v": source("bfloat16", *key_shape),
        "lse": 0,
        "scale": size**-0.5,
        "queries": problem.queries,
        **get_byte_strides("q", query_shape),
        "heads_per_key_head": problem.query_heads // problem.key_heads,
        **get_byte_strides("k", key_shape),
        "order": 3 if problem.causal and is_irregular else 5,
        "has_lse": 0,
        "keys": problem.keys,
        "key_size": size,
        "value_size": size,
        "heads": problem.query_heads,
        **get_byte_strides("v", key_shape),
        **get_byte_strides("out", query_shape),
        # The rest is for the log-sum-exp, ragged batches and fp8.
        **{f"unused{index}": 0 for index in range(14)},
    }
    tiles = divide_up(problem.queries, row.tile[0])
    groups = divide_up(tiles, 2) if problem.causal else tiles
    return Call((groups, problem.query_heads, problem.batch), 512, arguments)


def describe_argument(slot: int, name: str, value: Argument) -> dict[str, Any]:
    place = {"name": name, "offset": slot * SLOT_BYTES}
    if isinstance(value, dict):
        return place | {"size": 8} | value
    if isinstance(value, float):
        (value,) = struct.unpack("<I", struct.pack("<f", value))
    return place | {"size": 4, "role": "scalar", "value": value}


def describe_launch(row: Row, checkout: Path) -> dict[str, Any]:
    """All inputs are synthetic. The launch needs --compute-units as well."""
    if isinstance(row.problem, Attention):
        call = call_attention(row, row.problem)
    else:
        calls = {
            "bf16": call_bf16,
            "fp4": call_fp4,
            "fp8": call_8_bit,
            "i8": call_8_bit,
        }
        call = calls[row.family](row, row.problem)
    return {
        "arch": row.chip,
        "hsaco": str((checkout / row.code_object).resolve()),
        "symbol": row.symbol,
        "grid": list(call.grid),
        "block": [call.threads, 1, 1],
        "wave_size": 64,
        "dynamic_lds_bytes": 0,
        "kernarg_bytes": len(call.arguments) * SLOT_BYTES,
        "args": [
            describe_argument(slot, name, value)
            for slot, (name, value) in enumerate(call.arguments.items())
        ],
    }
