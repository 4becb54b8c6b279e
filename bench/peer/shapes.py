"""The layer that a module of `pumice gen` computes, read off its text."""

import math
import re
from dataclasses import dataclass

# The dialect's element types, by their names in a launch file.
DTYPES = {
    "f32": "float32",
    "f16": "float16",
    "bf16": "bfloat16",
    "si8": "int8",
    "si32": "int32",
}
WIDTHS = {"float32": 4, "float16": 2, "bfloat16": 2, "int8": 1, "int32": 4}
# The convolution keeps a bit for each row and column of the filter in one word.
LONGEST_FILTER = 15

_TENSOR = re.compile(r"(?:%(\w+): )?!migraphx\.shaped<((?:\d+x)+)(\w+), ([\dx]+)>")


class Inexpressible(Exception):
    """The peer has no kernel for a module; the message says what it lacks."""


@dataclass(frozen=True)
class Operand:
    """A tensor in memory. Strides count elements."""

    name: str
    dtype: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    @classmethod
    def packed(cls, name: str, dtype: str, *shape: int) -> "Operand":
        strides = tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
        return cls(name, dtype, shape, strides)

    @property
    def span(self) -> int:
        """Elements from the first to the last."""
        return 1 + sum(
            (n - 1) * s for n, s in zip(self.shape, self.strides, strict=True)
        )

    @property
    def width(self) -> int:
        """Bytes of an element."""
        return WIDTHS[self.dtype]


@dataclass(frozen=True)
class Gemm:
    """out[g, m, n] = a[g, m, k] x b[g, k, n]."""

    a: Operand
    b: Operand
    out: Operand

    @property
    def is_transposed(self) -> bool:
        """Whether to compute the transpose, whose rows are contiguous or only one."""
        _, m, n = self.out.shape
        return m > 1 and (n == 1 or self.out.strides[1] == 1)


@dataclass(frozen=True)
class Convolution:
    """A forward 2-D convolution. A tensor of rank 5 has an axis for the groups."""

    x: Operand
    w: Operand
    out: Operand
    groups: int
    padding: tuple[int, ...]
    stride: tuple[int, ...]
    dilation: tuple[int, ...]

    @property
    def channels(self) -> int:
        """Of one group."""
        return self.w.shape[-3]

    @property
    def filters(self) -> int:
        """Of one group."""
        return math.prod(self.w.shape[:-3]) // self.groups

    @property
    def taps(self) -> int:
        return math.prod(self.w.shape[-2:])

    @property
    def pixels(self) -> int:
        """Of the output, over the whole batch."""
        return self.out.shape[0] * math.prod(self.out.shape[-2:])

    @property
    def is_depthwise(self) -> bool:
        return self.channels == self.filters == 1

    @property
    def is_channels_last(self) -> bool:
        """Of the input."""
        return self.channels > 1 and self.x.strides[-3] == 1

    @property
    def writes_channels_last(self) -> bool:
        return self.out.shape[-3] > 1 and self.out.strides[-3] == 1

    @property
    def matrix(self) -> tuple[int, int]:
        """The implicit gemm's result; its rows run the way the output lies."""
        if self.writes_channels_last:
            return self.pixels, self.filters
        return self.filters, self.pixels

    @property
    def order(self) -> str:
        """How the implicit gemm walks its depth, so that most loads are vectors.

        A step of "taps" is one tap of many channels. One of "runs" is a 16-byte
        run of weights from each of several sets of channels. "flat" takes the
        weights as they lie, and wastes no depth on a few channels.
        """
        if self.taps == 1:
            return "taps"
        if self.channels < 16:
            return "flat"
        packed = (self.taps, self.w.shape[-1], 1)
        axes = zip(self.w.shape[-3:], self.w.strides[-3:], packed, strict=True)
        if self.is_channels_last or any(n > 1 and a != b for n, a, b in axes):
            return "taps"
        return "runs" if self.channels * self.w.width % 16 == 0 else "flat"

    def count_steps(self, tile_k: int) -> int:
        if self.order == "flat":
            return math.ceil(self.channels * self.taps / tile_k)
        return math.ceil(self.channels / tile_k) * self.taps


@dataclass(frozen=True)
class Attention:
    """out = softmax(q x k * scale + bias) x v, with a batch and heads in front."""

    q: Operand
    k: Operand
    v: Operand
    scale: Operand | None
    bias: Operand | None
    out: Operand
    lse: Operand | None
    causal: bool


Layer = Gemm | Convolution | Attention


def cover(extent: int, least: int = 16) -> int:
    """The least power of two that holds `extent` and `least`."""
    return max(least, 1 << (extent - 1).bit_length())


def cut_head(size: int) -> tuple[int, ...]:
    """One or two powers of two, of at least 16, that cover `size` most closely."""
    half = cover(size) // 2
    rest = cover(size - half)
    return (half, rest) if rest < half else (2 * half,)


def _read_operands(text: str, *names: str) -> dict[str, Operand]:
    """Results have no names of their own, and take `names`."""
    operands, unused = {}, iter(names)
    for name, shape, element, strides in _TENSOR.findall(text):
        if element not in DTYPES:
            raise Inexpressible(f"elements of {element}")
        lengths, steps = (
            tuple(map(int, re.findall(r"\d+", numbers))) for numbers in (shape, strides)
        )
        operand = Operand(name or next(unused), DTYPES[element], lengths, steps)
        if operand.span >= 1 << 31:
            raise Inexpressible("a tensor of 2^31 elements")
        operands[operand.name] = operand
    return operands


def _read_convolution(module: str, x: Operand, w: Operand, out: Operand) -> Convolution:
    def numbers(name: str) -> tuple[int, ...]:
        (text,) = re.findall(rf"\b{name} = (\[.*?\]|\d+)", module)
        return tuple(map(int, re.findall(r"\d+", text)))

    if "backwards_data" in module:
        raise Inexpressible("a transposed convolution")
    if len(numbers("stride")) != 2:
        raise Inexpressible("a convolution that is not 2-D")
    if max(w.shape[-2:]) > LONGEST_FILTER:
        raise Inexpressible(f"a filter that is longer than {LONGEST_FILTER}")
    (groups,) = numbers("group")
    steps = numbers("padding")[:2], numbers("stride"), numbers("dilation")
    return Convolution(x, w, out, groups, *steps)


def read_layer(module: str) -> Layer:
    """Raises Inexpressible."""
    signature = module[module.index("func.func") : module.index("attributes {")]
    found = _read_operands(signature, "out", "lse")
    inputs, out = found.keys() - {"out", "lse"}, found["out"]
    first = next(iter(found.values()))
    if out.dtype == "int8" or (first.dtype == "int8") != (out.dtype == "int32"):
        raise Inexpressible(f"a result of {out.dtype} from {first.dtype}")
    if inputs == {"a", "b"}:
        return Gemm(found["a"], found["b"], out)
    if inputs == {"x", "w"}:
        return _read_convolution(module, found["x"], found["w"], out)
    if inputs - {"scale", "bias"} == {"q", "k", "v"}:
        if len(out.shape) != 4:
            raise Inexpressible("a result for each part of the keys")
        return Attention(
            q=found["q"],
            k=found["k"],
            v=found["v"],
            scale=found.get("scale"),
            bias=found.get("bias"),
            out=out,
            lse=found.get("lse"),
            causal="migraphx.greater" in module,
        )
    raise Inexpressible(f"a layer of {', '.join(sorted(inputs))}")
