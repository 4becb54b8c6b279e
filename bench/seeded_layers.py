# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Seeded modules with the sizes, layouts and types of layers in common networks."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

# Multiplications of a layer: enough to be worth a launch, and quick to sample.
LEAST_WORK, MOST_WORK = 2e8, 3e10


@dataclass
class Tensor:
    name: str
    lens: Sequence[int]
    element: str
    strides: Sequence[int]

    @property
    def type(self) -> str:
        lens, strides = "x".join(map(str, self.lens)), "x".join(map(str, self.strides))
        return f"<{lens}x{self.element}, {strides}>"


def get_strides(lens: Sequence[int], order: Sequence[int] = ()) -> list[int]:
    """Packed, with the dimensions in `order` from the outermost."""
    order = list(order or range(len(lens)))
    return [
        math.prod(lens[inner] for inner in order[order.index(dim) + 1 :])
        for dim in range(len(lens))
    ]


class Layer:
    def __init__(self, name: str, work: int) -> None:
        self.name, self.work = name, work
        self.inputs: list[Tensor] = []
        self.lines: list[str] = []

    def input(
        self, lens: Sequence[int], element: str, order: Sequence[int] = ()
    ) -> Tensor:
        name = f"%arg{len(self.inputs)}"
        self.inputs.append(Tensor(name, lens, element, get_strides(lens, order)))
        return self.inputs[-1]

    def add(self, op: str, operands: Sequence[Tensor], like: Tensor) -> Tensor:
        """`op` is a name, and then any attributes."""
        self.last = Tensor(f"%{len(self.lines)}", like.lens, like.element, like.strides)
        name, _, attributes = op.partition(" ")
        names = ", ".join(operand.name for operand in operands)
        types = ", ".join(operand.type for operand in operands)
        arrow = "to" if name == "convert" else "->"
        self.lines.append(
            f"{self.last.name} = migraphx.{name} {names} {attributes} : "
            f"{types} {arrow} {self.last.type}"
        )
        return self.last

    def literal(self, number: float, like: Tensor) -> Tensor:
        # MLIR spells an infinity by its bits.
        is_lowest = number == -math.inf and like.element == "f32"
        return self.add_literal("0xFF800000" if is_lowest else f"{number:e}", like)

    def ramp(self, numbers: range, lens: Sequence[int]) -> Tensor:
        data = b"".join(number.to_bytes(4, "little", signed=True) for number in numbers)
        return self.add_literal(f'"0x{data.hex()}"', packed(lens, "si32"))

    def add_literal(self, contents: str, like: Tensor) -> Tensor:
        result = Tensor(f"%{len(self.lines)}", like.lens, like.element, like.strides)
        tensor = f"tensor<{'x'.join(map(str, like.lens))}x{like.element}>"
        self.lines.append(
            f"{result.name} = migraphx.literal(dense<{contents}> : {tensor}) : "
            + result.type
        )
        return result

    def add_bias(self, axis: int) -> None:
        result = self.last
        bias = self.input([result.lens[axis]], result.element)
        strides = [int(dim == axis) for dim in range(len(result.lens))]
        spread = self.add(
            f"broadcast {{axis = {axis} : i64, out_lens = {list(result.lens)}}}",
            [bias],
            Tensor("", result.lens, result.element, strides),
        )
        self.add("add", [result, spread], result)

    def print(self) -> str:
        inputs = ", ".join(f"{i.name}: !migraphx.shaped{i.type}" for i in self.inputs)
        result = f"!migraphx.shaped{self.last.type}"
        body = [*self.lines, f"return {self.last.name} : {result}"]
        return (
            f"func.func @{self.name}({inputs}) -> {result} "
            'attributes {rock.kernel = "mixr"} {\n  ' + "\n  ".join(body) + "\n}\n"
        )


def packed(lens: Sequence[int], element: str, order: Sequence[int] = ()) -> Tensor:
    return Tensor("", lens, element, get_strides(lens, order))


def draw_element(random: Random) -> tuple[str, str]:
    """The type of the operands, and that of the result."""
    element = random.choice(["f16"] * 7 + ["bf16", "si8", "si8"])
    return element, "si32" if element == "si8" else element


def finish(layer: Layer, random: Random, axis: int) -> Layer:
    if random.random() < 0.7:
        layer.add_bias(axis)
    if layer.last.element != "si32" and random.random() < 0.7:
        layer.add(random.choice(["relu", "sigmoid"]), [layer.last], layer.last)
    return layer


def draw_convolution(random: Random) -> Layer:
    channels = (32, 64, 96, 128, 192, 256, 320, 384, 512, 640, 1024)
    batch = random.choice([1, 2, 4, 8, 16, 32, 64])
    size = random.choice([7, 14, 16, 20, 28, 32, 40, 56, 64, 80, 112, 128])
    taps, stride = random.choice([1, 1, 3, 3, 3, 3, 3, 5]), random.choice([1, 1, 1, 2])
    depth, filters = random.choice(channels), random.choice(channels)
    layout, order = random.choice([("nchw", (0, 1, 2, 3)), ("nhwc", (0, 2, 3, 1))])
    element, result = draw_element(random)
    lens = [batch, filters, *[(size - 1) // stride + 1] * 2]
    layer = Layer(
        f"conv_{layout}_{element}_{batch}x{depth}x{size}_{filters}x{taps}_by{stride}",
        math.prod(lens) * depth * taps**2,
    )
    image = layer.input([batch, depth, size, size], element, order)
    weights = layer.input([filters, depth, taps, taps], element, order)
    layer.add(
        f"{'quant_' * (element == 'si8')}convolution {{dilation = [1, 1], "
        f"group = 1 : i64, padding = {[taps // 2] * 4}, stride = {[stride] * 2}}}",
        [image, weights],
        packed(lens, result, order),
    )
    return finish(layer, random, axis=1)


def draw_gemm(random: Random) -> Layer:
    widths = (64, 256, 320, 512, 768, 1000, 1024, 1280, 2048, 2304, 3072, 4096, 5120)
    batch = random.choice([1, 1, 1, 1, 2, 12])
    rows = random.choice([16, 64, 77, 128, 197, 384, 512, 1024, 1500, 2048, 4096, 8192])
    columns, depth = random.choice(widths), random.choice(widths)
    layout, order = random.choice([("nn", (0, 1, 2)), ("nt", (0, 2, 1))])
    element, result = draw_element(random)
    layer = Layer(
        f"gemm_{layout}_{element}_{batch}x{rows}x{columns}x{depth}",
        batch * rows * columns * depth,
    )
    a = layer.input([batch, rows, depth], element)
    b = layer.input([batch, depth, columns], element, order)
    op = "quant_dot" if element == "si8" else "dot"
    layer.add(op, [a, b], packed([batch, rows, columns], result))
    return finish(layer, random, axis=2)


def draw_attention(random: Random) -> Layer:
    lengths = (77, 128, 197, 256, 384, 512, 1024, 1500, 2048, 4096)
    heads = random.choice([8, 12, 16, 20, 32, 48, 96])
    queries, width = random.choice(lengths), random.choice([32, 64, 64, 80, 128])
    keys = random.choice([queries, queries, random.choice(lengths)])
    layer = Layer(
        f"attention_{heads}x{queries}x{keys}x{width}",
        2 * heads * queries * keys * width,
    )
    q = layer.input([heads, queries, width], "f16")
    k = layer.input([heads, width, keys], "f16", (0, 2, 1))
    v = layer.input([heads, keys, width], "f16")
    scores = layer.add("dot", [q, k], packed([heads, queries, keys], "f16"))
    odds = layer.add("softmax {axis = 2 : i64}", [scores], scores)
    layer.add("dot", [odds, v], q)
    return layer


def draw_layer(seed: int) -> Layer:
    kinds: list[Callable[[Random], Layer]] = [draw_convolution, draw_gemm] * 2
    kinds += [draw_convolution, draw_attention]
    random = Random(seed)
    while True:
        layer = kinds[seed % len(kinds)](random)
        if LEAST_WORK <= layer.work <= MOST_WORK:
            return layer
