# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""The module that computes what a row's kernel does, on tensors of the same layout.

The exception is the weights of i8 and fp4, and the scales of fp4. aiter takes those
shuffled into the order of its lanes, and the module takes them in plain rows.
"""

import math

from measuring import TOOLS, run
from seeded_layers import Layer, Tensor, packed

from .rows import Attention, Gemm, Row

ELEMENTS = {"bfloat16": "bf16", "float32": "f32"}


def convert(layer: Layer, element: str) -> Tensor:
    source = layer.last
    result = Tensor("", source.lens, element, source.strides)
    return layer.add("convert", [source], result)


def broadcast(layer: Layer, source: Tensor, lens: list[int]) -> Tensor:
    """`source` has the same rank."""
    strides = [
        s if n > 1 else 0 for n, s in zip(source.lens, source.strides, strict=True)
    ]
    result = Tensor("", lens, source.element, strides)
    return layer.add(f"multibroadcast {{out_lens = {lens}}}", [source], result)


def describe_bf16(gemm: Gemm) -> str:
    layer = Layer("gemm", gemm.flops)
    a, b = (
        layer.input([gemm.m, gemm.k], "bf16"),
        layer.input([gemm.k, gemm.n], "bf16", (1, 0)),
    )
    layer.add("dot", [a, b], packed([gemm.m, gemm.n], "bf16"))
    if gemm.output_type != "bfloat16":
        convert(layer, ELEMENTS[gemm.output_type])
    if gemm.bias:
        layer.add_bias(1)
    return layer.print()


def describe_i8(gemm: Gemm) -> str:
    """With a scale for each row and column, and a bias."""
    layer, lens = Layer("gemm", gemm.flops), [gemm.m, gemm.n]
    a, b = (
        layer.input([gemm.m, gemm.k], "si8"),
        layer.input([gemm.k, gemm.n], "si8", (1, 0)),
    )
    # The tuner pads the rows.
    a.strides = [gemm.k + 128, 1]
    layer.add("quant_dot", [a, b], packed(lens, "si32"))
    result = convert(layer, "f32")
    for shape in ([gemm.m, 1], [1, gemm.n]):
        scale = broadcast(layer, layer.input(shape, "f32"), lens)
        result = layer.add("mul", [result, scale], result)
    layer.add_bias(1)
    convert(layer, "bf16")
    return layer.print()


def describe_fp4(gemm: Gemm) -> str:
    line = (
        "-t f4E2M1FN -out_datatype bf16 -scaledGemm -transB -transScaleB "
        f"-m {gemm.m} -n {gemm.n} -k {gemm.k}"
    )
    return run(TOOLS / "pumice", "gen", *line.split())


def describe_attention(problem: Attention) -> str:
    """Positions lie outside the heads. The mask's diagonal ends at the last key."""
    layer, size = Layer("attention", problem.flops), problem.head_size
    heads = [problem.batch, problem.key_heads, problem.query_heads // problem.key_heads]
    shared, by_position = [*heads[:2], 1], (0, 3, 1, 2, 4)
    q = layer.input([*heads, problem.queries, size], "bf16", by_position)
    k = layer.input([*shared, size, problem.keys], "bf16", (0, 4, 1, 2, 3))
    v = layer.input([*shared, problem.keys, size], "bf16", by_position)
    k, v = (broadcast(layer, x, [*heads, *x.lens[3:]]) for x in (k, v))
    lens = [*heads, problem.queries, problem.keys]
    layer.add("dot", [q, k], packed(lens, "bf16"))
    scores = convert(layer, "f32")
    scores = layer.add("mul", [scores, layer.literal(size**-0.5, scores)], scores)
    if problem.causal:
        lead = problem.keys - problem.queries
        rows = layer.ramp(range(lead, problem.keys), [1, 1, 1, problem.queries, 1])
        columns = layer.ramp(range(problem.keys), [1, 1, 1, 1, problem.keys])
        sides = [broadcast(layer, side, lens) for side in (columns, rows)]
        layer.add("greater", sides, packed(lens, "si32"))
        operands = [convert(layer, "si8"), layer.literal(-math.inf, scores), scores]
        scores = layer.add("where", operands, scores)
    layer.add("softmax {axis = 4 : i64}", [scores], scores)
    layer.add("dot", [convert(layer, "bf16"), v], packed(q.lens, "bf16", by_position))
    return layer.print()


def describe_module(row: Row) -> str:
    if isinstance(row.problem, Attention):
        return describe_attention(row.problem)
    kinds = {"bf16": describe_bf16, "i8": describe_i8, "fp4": describe_fp4}
    return kinds[row.family](row.problem)
