"""A second reading of the migraphx dialect, in NumPy, that acts like a kernel.

It computes one value for each element, in one of the ways that the numerical
contract allows, and can plant a fault.
"""

import ast
import itertools
import math
import re
from dataclasses import dataclass

import numpy as np
import sweeps
from chips import flush, get_alignment, truncating_sum

# Significant bits, least normal exponent, largest finite value.
FLOATS = {
    "f64": (53, -1022, np.finfo(np.float64).max),
    "f32": (24, -126, float(np.finfo(np.float32).max)),
    "f16": (11, -14, 65504),
    "bf16": (8, -126, 255 * 2.0**120),
    "f8E4M3FN": (4, -6, 448),
    "f8E4M3FNUZ": (4, -7, 240),
    "f8E5M2": (3, -14, 57344),
    "f8E5M2FNUZ": (3, -15, 57344),
    "f4E2M1FN": (2, 0, 6),
    "f8E8M0FNU": (1, -127, 2.0**127),
}
VIEWS = {"reshape", "transpose", "slice", "broadcast", "multibroadcast"}
DOTS = {"dot", "quant_dot"}
CONVOLUTIONS = {"convolution", "quant_convolution", "backwards_data_convolution"}

FUNCTIONS = {
    name: getattr(np, name)
    for name in "abs sign ceil floor exp log log2 sqrt sin cos tan sinh cosh tanh fmod "
    "mod greater less equal logical_and logical_or logical_xor isnan isinf".split()
}
FUNCTIONS |= {
    "a" + name: getattr(np, "arc" + name)
    for name in "sin cos tan sinh cosh tanh".split()
}
FUNCTIONS |= {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "pow": np.power,
    "max": np.maximum,
    "min": np.minimum,
    "neg": np.negative,
    "not": np.logical_not,
    "nearbyint": np.rint,
    "erf": np.vectorize(math.erf),
    "relu": lambda x: np.fmax(x, 0),
    "recip": lambda x: 1 / x,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "sqdiff": lambda a, b: (a - b) * (a - b),
    "prelu": lambda x, slope: np.where(x < 0, x * slope, x),
    "where": lambda c, a, b: np.where(c != 0, a, b),
    "clip": lambda x, low, high: np.minimum(np.maximum(x, low), high),
    "bitwise_and": lambda a, b: a.astype(np.int64) & b.astype(np.int64),
    "dequantizelinear": lambda x, scale, zero=0: (x - zero) * scale,
}
ELEMENTWISE = {*FUNCTIONS, "convert", "quantizelinear", "leaky_relu", "elu"}
NARROW = {name for name, (bits, _, _) in FLOATS.items() if bits < 8}


def integer_range(element):
    count = 2 ** int(element.lstrip("sui"))
    return (0, count - 1) if element[0] == "u" else (-count // 2, count // 2 - 1)


def convert(x, element):
    if element not in FLOATS:
        return np.clip(np.trunc(np.nan_to_num(x)), *map(float, integer_range(element)))
    bits, least, largest = FLOATS[element]
    if element == "f8E8M0FNU":
        field = np.asarray(x, np.float32).view(np.uint32) >> 23 & 255
        return np.where(field == 255, np.nan, 2.0 ** (field - 127.0))
    exponent = np.maximum(np.frexp(x)[1] - 1, least) - bits + 1
    rounded = np.ldexp(np.rint(np.ldexp(x, -exponent)), exponent)
    return np.where(np.isinf(x), x, np.clip(rounded, -largest, largest))


def wrap(x, element):
    low, high = integer_range(element)
    if high > 2**53:
        return x.astype(np.float64)
    return ((x.astype(np.int64) - low) % (high - low + 1) + low).astype(np.float64)


@dataclass
class Op:
    result: str
    name: str
    operands: list
    attributes: dict
    shape: tuple
    element: str
    strides: tuple
    text: str


def parse(text):
    """The ops of a module that has one on each line, and what it returns."""
    ops = []
    for result, name, rest in re.findall(r"(%\w+) = migraphx\.(\w+)(.*)", text):
        lengths, element, strides = re.search(
            r"<((?:\d+x)*)(\w+)([^<]*)$", rest
        ).groups()
        strides = tuple(map(int, re.findall(r"\d+", strides)))
        attributes = {
            key: ast.literal_eval(value)
            for key, value in re.findall(r"(\w+) = (\[.*?\]|[-+.\de]+)", rest)
        }
        operands = re.findall(r"%\w+", rest)
        if name == "quant_dot" and len(operands) == 4:
            operands = operands[::2] + operands[1::2]
        shape = tuple(map(int, lengths.split("x")[:-1]))
        ops.append(
            Op(result, name, operands, attributes, shape, element, strides, rest)
        )
    return ops, re.findall(r"%\w+", re.search(r"^ *return (.*)", text, re.M)[1])


def from_bits(bits, element):
    if element == "bf16":
        return (bits.astype(np.uint32) << 16).view(np.float32)
    if element in FLOATS:
        return bits.astype(f"u{int(element[1:]) // 8}").view(f"float{element[1:]}")
    return wrap(bits, element)


def literal(op):
    value = re.search(r"dense<(.*?)> :", op.text)[1]
    if value.startswith('"0x'):
        size = int(op.element.lstrip("suibf")) // 8
        array = from_bits(
            np.frombuffer(bytes.fromhex(value[3:-1]), f"u{size}"), op.element
        )
    elif value.startswith("0x"):
        array = from_bits(np.array([int(value, 16)]), op.element)
    else:
        array = np.array(ast.literal_eval(value))
    return np.resize(convert(array.astype(np.float64), op.element), op.shape)


def view(op, x):
    a = op.attributes
    if op.name == "reshape":
        return x.reshape(op.shape)
    if op.name == "transpose":
        return x.transpose(a["permutation"])
    if op.name == "slice":
        box = [slice(None)] * x.ndim
        for axis, start, end in zip(a["axes"], a["starts"], a["ends"], strict=True):
            box[axis] = slice(start, end)
        return x[tuple(box)]
    if op.name == "broadcast":
        x = x.reshape(x.shape + (1,) * (len(op.shape) - a["axis"] - x.ndim))
    elif x.ndim < len(op.shape):
        kept = np.where(op.strides, op.shape, 1)
        x = x.reshape(kept) if kept.prod() == x.size else x
    return np.broadcast_to(x, op.shape)


def gather(op, data, indices):
    axis = op.attributes["axis"] % data.ndim
    length = data.shape[axis]
    padded = np.insert(data, length, 0, axis)
    hits = (-length <= indices) & (indices < length)
    picks = np.where(hits, indices % length, length).astype(np.int64)
    return padded.take(picks, axis).reshape(op.shape)


def deref(op, addresses, pools):
    """Garbage outside the pools, but for the page at 0."""
    size = int(re.search(r"\d+", op.element)[0]) // 8
    result = np.where(addresses < 2**28, 0, np.nan)
    for start, values in pools.items():
        places = ((addresses - start) // size).astype(np.int64)
        inside = (places >= 0) & (places < len(values))
        result[inside] = values[places[inside]]
    return result


def convolution_terms(op, x, w):
    """Yields the products of one tap and one channel of each group."""
    a, rank = op.attributes, x.ndim - 2
    groups, low, high = a["group"], a["padding"][:rank], a["padding"][rank:]
    backward = op.name == "backwards_data_convolution"
    sides = [(0, 0), (0, 0), *zip(low, high, strict=True)]
    padded = [n + sum(side) for n, side in zip(op.shape, sides, strict=True)]
    if not backward:
        x = np.pad(x, sides)
    counts = x.shape[2:] if backward else op.shape[2:]
    x = x.reshape(x.shape[0], groups, -1, *x.shape[2:])
    w = w.reshape(groups, -1, *w.shape[1:])
    for channel, tap in itertools.product(range(x.shape[2]), np.ndindex(w.shape[3:])):
        window = [
            slice(t * d, t * d + (n - 1) * s + 1, s)
            for t, d, s, n in zip(tap, a["dilation"], a["stride"], counts, strict=True)
        ]
        image, weights = x[:, :, None, channel], w[(..., *tap)]
        weights = weights[:, channel] if backward else weights[:, :, channel]
        weights = weights.reshape(weights.shape + (1,) * rank)
        if not backward:
            yield (image[(..., *window)] * weights).reshape(op.shape)
            continue
        term = np.zeros(padded)
        term[(..., *window)] = (image * weights).reshape(*op.shape[:2], *counts)
        crop = [slice(p, p + n) for p, n in zip(low, op.shape[2:], strict=True)]
        yield term[(..., *crop)]


class Kernel:
    """Runs a module.

    With `rounds`, every op rounds to its type and sums run in f32; without,
    all stays in f64 that may. `faulty` names a contraction or reduction that
    loses its middle term, and `splits` adds up parts in the result's type.
    `unit` is "flushing" or "truncating" for the matrix units of chips.py.
    With `sweeps`, a softmax that feeds a contraction along its rows is online.
    """

    def __init__(self, text, rounds, faulty=None, splits=1, unit=None, sweeps=False):
        self.unit, self.sweeps = unit, sweeps
        self.ops, self.returned = parse(text)
        self.rounds, self.faulty, self.splits = rounds, faulty, splits
        self.shapes = {op.result: op.shape for op in self.ops} | {
            name: tuple(map(int, lengths.split("x")[:-1]))
            for name, lengths in re.findall(
                r"(%arg\d+): !migraphx.shaped<((?:\d+x)*)", text
            )
        }
        signature = re.findall(r"(%arg\d+): !migraphx.shaped<(?:\d+x)*(\w+)", text)
        self.elements = dict(signature) | {op.result: op.element for op in self.ops}

    def run(self, arguments):
        self.pools, self.softmaxes = getattr(arguments, "pools", {}), sweeps.Follower()
        values = {f"%arg{i}": a.astype(np.float64) for i, a in enumerate(arguments)}
        with np.errstate(all="ignore"):
            for op in self.ops:
                x = [values[name] for name in op.operands]
                if op.name in ELEMENTWISE:
                    x = [np.broadcast_to(operand, op.shape) for operand in x]
                result = self.apply(op, *x)
                assert result.shape == op.shape, op
                self.follow(op, x, result)
                values[op.result] = result
            return [convert(values[n], self.elements[n]) for n in self.returned]

    def follow(self, op, x, result):
        if op.name in VIEWS:
            self.softmaxes.move(op, lambda array: view(op, array))
        elif op.name not in ("convert", "quantizelinear"):
            self.softmaxes.follow(op, x, result)
        elif op.element not in FLOATS:
            return
        elif op.name == "quantizelinear":
            self.softmaxes.follow(op, x, result)
        # Only the last conversion may have 8 bits.
        elif self.elements[op.operands[0]] not in NARROW:
            self.softmaxes.move(op, lambda array: np.broadcast_to(array, op.shape))

    def finish(self, x, element):
        if element not in FLOATS:
            return wrap(x, element)
        x = x.astype(np.float64)
        if element == "f64" or not (self.rounds or element in NARROW):
            return x
        return convert(convert(x, "f32"), element)

    def read_operand(self, op, side, x):
        """What the matrix unit reads, the factor that is applied after it, and
        the axis along which that is a softmax."""
        name = op.operands[side]
        element, p = self.elements[name], self.softmaxes.probabilities.get(name)
        axis = -1 - side if op.name in DOTS else 1
        is_pointwise = op.name in DOTS or set(self.shapes[op.operands[1]][2:]) == {1}
        if not p or not is_pointwise or not p.lie_along(axis):
            return convert(x, element), 1, None
        if not self.sweeps:
            return convert(x, element), 1, axis
        is_narrow = element in NARROW
        scale = p.get_running_maxima(axis, 1 if is_narrow else 256)
        scale = scale / 128 if is_narrow else scale
        return convert(p.terms / scale, element), scale * p.weight, axis

    def accumulate(self, op, terms, count, alignments=None):
        is_single = self.rounds and op.element in FLOATS and op.element != "f64"
        parts = np.zeros((self.splits, *op.shape), np.float32 if is_single else None)
        pairs = zip(terms, alignments or itertools.repeat(0), strict=False)
        kept = (
            (k * self.splits // count, *pair)
            for k, pair in enumerate(pairs)
            if op.result != self.faulty or k != count // 2
        )
        for part, group in itertools.groupby(kept, lambda entry: entry[0]):
            if alignments:
                parts[part] = truncating_sum(entry[1:] for entry in group)
            else:
                for _, term, _ in group:
                    parts[part] += term.astype(parts.dtype)
        if self.splits == 1:
            return parts[0].astype(np.float64)
        total = 0
        for part in parts.astype(np.float64):
            total = convert(total + convert(part, op.element), op.element)
        return total

    def contract(self, op, a, b, *scales):
        a, a_factor, keys = self.read_operand(op, 0, a)
        b, b_factor, _ = self.read_operand(op, 1, b)
        if scales:
            a, b = a * scales[0], b * scales[1]
        if keys == -1:
            terms = self.softmaxes.probabilities[op.operands[0]].terms
            b = np.where(terms.any(axis=-2)[..., None], b, 0)
        element = self.elements[op.operands[0]]
        if self.unit == "flushing" and element == "f16":
            a, b = flush(a), flush(b)

        def multiply(a, b):
            if op.name in DOTS:
                return (a[..., k, None] * b[..., k, None, :] for k in range(depth))
            return convolution_terms(op, a, b)

        if op.name in DOTS:
            depth = a.shape[-1]
        else:
            depth = a.shape[1] // op.attributes["group"] * b[0, 0].size
        alignments = None
        if self.unit == "truncating" and element in FLOATS.keys() - {"f32", "f64"}:
            alignments = multiply(
                get_alignment(a, element) * a_factor,
                get_alignment(b, element) * b_factor,
            )
        total = self.accumulate(
            op, multiply(a * a_factor, b * b_factor), depth, alignments
        )
        users = [user for user in self.ops if op.result in user.operands]
        is_converted = any(user.name == "convert" for user in users)
        if is_converted and op.element in FLOATS.keys() - NARROW:
            return total
        return self.finish(total, op.element)

    def reduce(self, op, x):
        axes = tuple(op.attributes["axes"])
        if op.name == "reduce_max":
            return x.max(axes, keepdims=True)
        p = self.softmaxes.probabilities.get(op.operands[0])
        if self.sweeps and op.name == "reduce_sum" and p and (p.weight == 1).all():
            x = p.terms
        terms = np.moveaxis(x, axes, range(len(axes))).reshape(-1, *op.shape)
        total = self.accumulate(op, terms, len(terms))
        count = len(terms) if op.name == "reduce_mean" else 1
        return self.finish(total / count, op.element)

    def apply(self, op, *x):
        name, a = op.name, op.attributes
        if name == "literal":
            return literal(op)
        if name in VIEWS:
            return view(op, *x)
        if name in DOTS | CONVOLUTIONS:
            return self.contract(op, *x)
        if name.startswith("reduce_"):
            return self.reduce(op, *x)
        if name == "concat":
            return np.concatenate(x, a["axis"])
        if name == "gather":
            return gather(op, *x)
        if name == "deref":
            return deref(op, *x, self.pools)
        if name == "softmax":
            p = sweeps.softmax(x[0], a["axis"])
            return self.finish(p.terms * p.weight, op.element)
        # A row that is all -inf gives zeros.
        known = self.softmaxes
        if name == "sub" and op.operands[1] in known.rows:
            return self.finish(sweeps.subtract_maximum(*x), op.element)
        if name in ("div", "mul") and set(op.operands) & known.probabilities.keys():
            if set(op.operands) & {*known.sums, *known.inverses}:
                is_masked = (x[0] == 0) | ((x[1] == 0) & (name == "mul"))
                exact = np.where(is_masked, 0, FUNCTIONS[name](*x))
                return self.finish(exact, op.element)
        if name == "convert":
            return convert(x[0], op.element)
        if name == "unpack":
            halves = np.stack([x[0] % 16, x[0] // 16], a["axis"] % x[0].ndim + 1)
            return wrap(
                halves.reshape(op.shape), self.elements[op.operands[0]][:-1] + "4"
            )
        if name == "quantizelinear":
            scaled = self.finish(x[0] / x[1], self.elements[op.operands[0]])
            zero = x[2] if x[2:] else 0
            if op.element in FLOATS:
                return convert(scaled + zero, op.element)
            if x[2:] and self.elements[op.operands[2]] in FLOATS:
                return convert(np.rint(scaled + zero), op.element)
            return convert(np.rint(scaled) + zero, op.element)
        if name in ("leaky_relu", "elu"):
            below = np.expm1(x[0]) if name == "elu" else x[0]
            x = np.where(x[0] > 0, x[0], a["alpha"] * below)
            return self.finish(x, op.element)
        if name == "mul" and op.element not in FLOATS:
            x = [operand.astype(np.int64) for operand in x]
        return self.finish(FUNCTIONS[name](*x), op.element)
