# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Builds a function of the migraphx dialect, and prints it as MIGraphX does."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

Shape = Sequence[int]
Attribute = int | float | Shape


def row_major(shape: Shape) -> list[int]:
    return [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]


@dataclass(eq=False)
class Value:
    """An op's result, or an argument if `op` is empty."""

    shape: list[int]
    element: str
    strides: list[int]
    op: str = ""
    operands: Sequence["Value"] = ()
    attributes: dict[str, Attribute] = field(default_factory=dict)
    dense: str = ""
    # The axes for which the type has a `?`.
    dynamic_lengths: set[int] = field(default_factory=set)
    dynamic_strides: set[int] = field(default_factory=set)

    @property
    def is_float(self) -> bool:
        return "i" not in self.element

    @property
    def is_contraction(self) -> bool:
        return self.op.endswith(("dot", "convolution"))

    @property
    def short_type(self) -> str:
        def spell(numbers: Shape, dynamic: set[int]) -> str:
            return "x".join(
                "?" if i in dynamic else str(n) for i, n in enumerate(numbers)
            )

        lengths = spell(self.shape, self.dynamic_lengths)
        return (
            f"<{lengths}x{self.element}, {spell(self.strides, self.dynamic_strides)}>"
        )

    @property
    def full_type(self) -> str:
        return "!migraphx.shaped" + self.short_type


def apply(
    op: str,
    *operands: Value,
    shape: Shape | None = None,
    element: str | None = None,
    **attributes: Attribute,
) -> Value:
    """The result has the last operand's lengths and type, unless they are given."""
    shape = list(shape or operands[-1].shape)
    element = element or operands[-1].element
    return Value(shape, element, row_major(shape), op, operands, attributes)


def literal(dense: str, shape: Shape, element: str) -> Value:
    return Value(list(shape), element, row_major(shape), "literal", dense=dense)


def constant(number: float, like: Value) -> Value:
    if number == -math.inf:
        dense = {"f32": "0xFF800000", "f16": "0xFC00", "bf16": "0xFF80"}[like.element]
    else:
        dense = f"{number:e}" if like.is_float else str(int(number))
    return spread(literal(dense, [1], like.element), like.shape)


def convert(x: Value, element: str) -> Value:
    return x if x.element == element else apply("convert", x, element=element)


def reshape(x: Value, shape: Shape) -> Value:
    return apply("reshape", x, shape=shape, dims=shape)


def transpose(x: Value, order: Shape) -> Value:
    return apply("transpose", x, shape=[x.shape[i] for i in order], permutation=order)


def swap_last(x: Value) -> Value:
    *batch, rows, columns = range(len(x.shape))
    return transpose(x, [*batch, columns, rows])


def spread(x: Value, shape: Shape) -> Value:
    return apply("multibroadcast", x, shape=shape, out_lens=shape)


def with_length(shape: Shape, axis: int, length: int) -> list[int]:
    return [*shape[:axis], length, *shape[axis + 1 :]]


def cut(x: Value, axis: int, start: int, length: int) -> Value:
    shape = with_length(x.shape, axis, length)
    return apply(
        "slice", x, shape=shape, axes=[axis], ends=[start + length], starts=[start]
    )


def reduce(op: str, x: Value, axis: int) -> Value:
    return apply(op, x, shape=with_length(x.shape, axis, 1), axes=[axis])


def reduce_axes(op: str, x: Value, axes: Shape) -> Value:
    shape = [1 if axis in axes else n for axis, n in enumerate(x.shape)]
    return apply(op, x, shape=shape, axes=axes)


def concat(parts: Sequence[Value], axis: int) -> Value:
    length = sum(part.shape[axis] for part in parts)
    shape = with_length(parts[0].shape, axis % len(parts[0].shape), length)
    return apply("concat", *parts, shape=shape, axis=axis)


def gather(data: Value, indices: Value, axis: int) -> Value:
    place = axis % len(data.shape)
    shape = [*data.shape[:place], *indices.shape, *data.shape[place + 1 :]]
    return apply("gather", data, indices, shape=shape, element=data.element, axis=axis)


def _format_attribute(value: Attribute) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        return f"{value} : i64"
    return f"{value:e} : f64" if isinstance(value, float) else str(list(value))


def _format_op(value: Value, names: dict[Value, str]) -> str:
    if value.op == "literal":
        tensor = "x".join([*map(str, value.shape), value.element])
        return f"(dense<{value.dense}> : tensor<{tensor}>) : {value.short_type}"
    if value.op == "iota":
        return f" {{axis = 0}} : {value.short_type}"
    operands = [names[operand] for operand in value.operands]
    types = [operand.short_type for operand in value.operands]
    if value.op.endswith("quantizelinear") or value.op == "quant_dot":
        types[2:] = [operand.full_type for operand in value.operands[2:]]
    if value.op == "quant_dot" and len(operands) == 4:
        operands, types = (
            [f"{parts[i]} scaled by {parts[i + 2]}" for i in (0, 1)]
            for parts in (operands, types)
        )
    attributes = ", ".join(
        f"{name} = {_format_attribute(attribute)}"
        for name, attribute in sorted(value.attributes.items())
    )
    arrow = "to" if value.op in ("convert", "deref") else "->"
    return (
        f" {', '.join(operands)}{f' {{{attributes}}}' if attributes else ''}"
        f" : {', '.join(types)} {arrow} {value.short_type}"
    )


def in_order(results: Sequence[Value]) -> list[Value]:
    """All that `results` depend on, with each value after its operands."""
    ordered: dict[Value, None] = {}

    def visit(value: Value) -> None:
        if value not in ordered:
            for operand in value.operands:
                visit(operand)
            ordered[value] = None

    for result in results:
        visit(result)
    return list(ordered)


def find_arguments(results: Sequence[Value], backwards: bool) -> list[Value]:
    return [x for x in in_order(results) if not x.op][:: -1 if backwards else 1]


def print_module(results: Sequence[Value], attributes: str, backwards: bool) -> str:
    """The function that computes `results`, with its arguments in either order."""
    arguments = find_arguments(results, backwards)
    ops = [value for value in in_order(results) if value.op]
    names = {value: f"%arg{i}" for i, value in enumerate(arguments)}
    names |= {value: f"%{i}" for i, value in enumerate(ops)}

    signature = ", ".join(f"{names[value]}: {value.full_type}" for value in arguments)
    types = ", ".join(result.full_type for result in results)
    lines = [
        f"func.func @fuzz({signature}) -> ({types}) attributes {{{attributes}}} {{"
    ]
    lines += [f"  {names[v]} = migraphx.{v.op}{_format_op(v, names)}" for v in ops]
    lines += [f"  return {', '.join(names[result] for result in results)} : {types}"]
    return "\n".join([*lines, "}\n"])
