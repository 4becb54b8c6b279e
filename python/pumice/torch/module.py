# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Writes a function of the migraphx dialect."""

import ctypes
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

# An int, or a SymPy expression in PyTorch's symbolic sizes.
Length = Any
Shape = tuple[Length, ...]


class Value(NamedTuple):
    name: str
    shape: Shape
    element: str
    strides: Shape

    @property
    def type(self) -> str:
        lengths, strides = (
            [str(n) if is_static(n) else "?" for n in numbers]
            for numbers in (self.shape, self.strides)
        )
        text = "x".join([*lengths, self.element])
        return f"<{text}, {'x'.join(strides)}>" if strides else f"<{text}>"


def is_static(length: Length) -> bool:
    return isinstance(length, int)


def simplify(length: Length) -> Length:
    return length if is_static(length) or not length.is_number else int(length)


def pack(shape: Shape, order: Sequence[int]) -> Shape:
    """The strides with no gaps, for the axes of `order` from the outermost."""
    strides, stride = [0] * len(shape), 1
    for axis in reversed(order):
        strides[axis], stride = stride, simplify(stride * shape[axis])
    return tuple(strides)


def replace(shape: Shape, axis: int, *lengths: Length) -> Shape:
    return (*shape[:axis], *lengths, *shape[axis + 1 :])


def _get_divisor(length: Length) -> int:
    factor = length.as_content_primitive()[0]
    return math.gcd(int(factor), 64) if factor.is_integer else 1


def _is_packed(x: Value) -> bool:
    """Whether the hint "packed" gives just its dynamic strides."""
    axes = [axis for axis, length in enumerate(x.shape) if length != 1]
    inner = [axis for axis in axes if is_static(x.strides[axis])]
    inner.sort(key=x.strides.__getitem__, reverse=True)
    packed = pack(x.shape, [axis for axis in axes if axis not in inner] + inner)
    return all(packed[axis] == x.strides[axis] for axis in axes)


class Module:
    """Equal functions get equal texts, so that repeated layers compile once."""

    def __init__(self) -> None:
        self.arguments: list[Value] = []
        self.results: list[Value] = []
        self._ops: dict[tuple[str, Shape, Shape], Value] = {}
        self._aliases: dict[Length, Length] = {}
        # The length behind the name of each size, once the function is printed.
        self.sizes: dict[str, Length] = {}

    def add_argument(self, shape: Shape, element: str, strides: Shape) -> Value:
        strides = tuple(1 if n == 1 else x for n, x in zip(shape, strides, strict=True))
        self.arguments.append(
            Value(f"%arg{len(self.arguments)}", shape, element, strides)
        )
        return self.arguments[-1]

    def add_result(self, x: Value, strides: Shape) -> None:
        strides = tuple(
            1 if n == 1 else s for n, s in zip(x.shape, strides, strict=True)
        )
        dims = [-1] * len(x.shape)
        self.results.append(self.add("reshape", [x], strides=strides, dims=dims))

    def add(
        self,
        op: str,
        operands: Sequence[Value],
        shape: Shape | None = None,
        element: str | None = None,
        strides: Shape | None = None,
        **attributes: int | Sequence[int],
    ) -> Value:
        """The result is like the last operand, but for what is given."""
        shape = tuple(map(simplify, operands[-1].shape if shape is None else shape))
        strides = strides or pack(shape, range(len(shape)))
        result = Value(
            f"%{len(self._ops)}", shape, element or operands[-1].element, strides
        )
        text = f"migraphx.{op} {', '.join(x.name for x in operands)}"
        if attributes:
            fields = (
                f"{key} = {value if isinstance(value, int) else list(value)}"
                for key, value in attributes.items()
            )
            text += f" {{{', '.join(fields)}}}"
        types = ", ".join(x.type for x in operands)
        arrow = "" if not operands else " to " if op == "convert" else " -> "
        key = f"{text} : {types}{arrow}{result.type}", shape, strides
        return self._ops.setdefault(key, result)

    def equate(self, first: Shape, second: Shape) -> None:
        """PyTorch has checked that these are equal, though it spells them otherwise."""
        for a, b in zip(map(self._find, first), map(self._find, second), strict=True):
            if a != b and not is_static(a) and not is_static(b):
                self._aliases[b] = a

    def _find(self, length: Length) -> Length:
        while length in self._aliases:
            length = self._aliases[length]
        return length

    def constant(self, number: float, shape: Shape, element: str = "f32") -> Value:
        bits = ctypes.c_uint32.from_buffer(ctypes.c_float(number)).value
        text, own = (
            (f"0x{bits:08X}", "f32") if "f" in element else (int(number), element)
        )
        literal = self.add(f"literal(dense<{text}> : tensor<1x{own}>)", [], (1,), own)
        scalar = self.reshape(self.convert(literal, element), (1,) * len(shape))
        return self.broadcast(scalar, shape)

    def convert(self, x: Value, element: str) -> Value:
        return x if x.element == element else self.add("convert", [x], element=element)

    def reshape(self, x: Value, shape: Shape) -> Value:
        if x.shape == shape:
            return x
        return self.add("reshape", [x], shape, dims=[-1] * len(shape))

    def transpose(self, x: Value, order: Sequence[int]) -> Value:
        shape = tuple(x.shape[axis] for axis in order)
        return self.add("transpose", [x], shape, permutation=order)

    def swap(self, x: Value, first: int, second: int) -> Value:
        order = list(range(len(x.shape)))
        order[first], order[second] = order[second], order[first]
        return self.transpose(x, order)

    def broadcast(self, x: Value, shape: Shape) -> Value:
        x = self.reshape(x, (1,) * (len(shape) - len(x.shape)) + x.shape)
        self.equate(shape, x.shape)
        if all((a == 1) == (b == 1) for a, b in zip(x.shape, shape, strict=True)):
            return x
        lengths = [n if is_static(n) else -1 for n in shape]
        return self.add("multibroadcast", [x], shape, out_lens=lengths)

    def slice(self, x: Value, axis: int, start: int, end: int, length: Length) -> Value:
        shape = replace(x.shape, axis, length)
        return self.add("slice", [x], shape, axes=[axis], starts=[start], ends=[end])

    def concat(self, parts: Sequence[Value], axis: int) -> Value:
        shape = replace(parts[0].shape, axis, sum(x.shape[axis] for x in parts))
        for part in parts:
            self.equate(replace(shape, axis), replace(part.shape, axis))
        return (
            parts[0] if len(parts) == 1 else self.add("concat", parts, shape, axis=axis)
        )

    def pad(self, x: Value, axis: int, low: int, high: int, number: float) -> Value:
        before, after = (
            [self.constant(number, replace(x.shape, axis, n), x.element)] if n else []
            for n in (low, high)
        )
        return self.concat([*before, x, *after], axis)

    def reduce(self, op: str, x: Value, axes: Sequence[int]) -> Value:
        shape = tuple(1 if axis in axes else n for axis, n in enumerate(x.shape))
        return self.add(op, [x], shape, axes=axes)

    def dot(self, a: Value, b: Value) -> Value:
        self.equate((*a.shape[:-2], a.shape[-1]), b.shape[:-1])
        return self.add("dot", [a, b], (*a.shape[:-1], b.shape[-1]))

    def _write_hints(self, describe: Callable[[Length], tuple[int, int | None]]) -> str:
        buffers = {f"arg{i}": x for i, x in enumerate(self.arguments)}
        buffers |= {f"result{i}": x for i, x in enumerate(self.results)}
        ops = {f"op{i}": x for i, x in enumerate(self._ops.values())}
        names: dict[Length, str] = {}
        hints = []
        for key, x in (buffers | ops).items():
            for axis, length in enumerate(map(self._find, x.shape)):
                if is_static(length):
                    continue
                name = names.get(length, f"n{len(names)}")
                fields = f'name = "{name}"'
                if length not in names:
                    names[length] = name
                    typical, most = describe(length)
                    fields += f", typical = {typical}, divisor = {_get_divisor(length)}"
                    fields += f", max = {most}" if most else ""
                hints.append(f"{key}_length{axis} = {{{fields}}}")
        self.sizes = {name: length for length, name in names.items()}
        for key, x in buffers.items():
            dynamic = {axis: s for axis, s in enumerate(x.strides) if not is_static(s)}
            if dynamic and _is_packed(x):
                hints.append(f'{key} = "packed"')
                continue
            for axis, stride in dynamic.items():
                self.sizes[f"{key}_stride{axis}"] = stride
                hints.append(
                    f"{key}_stride{axis} = {{divisor = {_get_divisor(stride)}}}"
                )
        return ", ".join(hints)

    def print(
        self, name: str, describe: Callable[[Length], tuple[int, int | None]]
    ) -> str:
        """`describe` gives a dynamic length's typical value, and its maximum if any."""
        arguments = ", ".join(
            f"{x.name}: !migraphx.shaped{x.type}" for x in self.arguments
        )
        types = ", ".join(f"!migraphx.shaped{x.type}" for x in self.results)
        attributes = "rock.kernel, rock.allow_workspace = true"
        if hints := self._write_hints(describe):
            attributes += f", rock.size_hints = {{{hints}}}"
        return "\n".join(
            [
                f"func.func @{name}({arguments}) -> ({types})",
                f"    attributes {{{attributes}}} {{",
                *(f"  {x.name} = {text}" for (text, _, _), x in self._ops.items()),
                f"  return {', '.join(x.name for x in self.results)} : {types}",
                "}\n",
            ]
        )
