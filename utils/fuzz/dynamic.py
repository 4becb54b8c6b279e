# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Makes lengths and strides of a finished function dynamic, and picks sizes for it.

The lengths at each size are worked out here and given to `pumice run`, which refuses
any that differ from what the compiler infers. No length grows, so static strides and
literals stay long enough.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

from choices import Choices
from graph import Value, in_order

Axis = tuple[Value, int]
Lengths = dict[Axis, int]
RUNS = 3
# Each takes a dimension of its own, of the 18 that a kernel has.
MOST_VARYING = 5
TO_THE_END = 2**63 - 1


@dataclass
class Relation:
    inputs: list[Axis]
    output: Axis
    formula: Callable[[list[int]], int]
    is_product: bool = False


def _axes(x: Value) -> list[Axis]:
    return [(x, i) for i in range(len(x.shape))]


def _length(axis: Axis) -> int:
    return axis[0].shape[axis[1]]


def _numbers(x: Value, name: str) -> list[int]:
    value = x.attributes[name]
    assert not isinstance(value, float)
    return [value] if isinstance(value, int) else list(value)


def _long(axes: Iterable[Axis]) -> list[Axis]:
    return [axis for axis in axes if _length(axis) > 1]


def _shorten(dropped: int, lengths: list[int]) -> int:
    return max(lengths[0] - dropped, 0)


def _count_windows(stride: int, excess: int, lengths: list[int]) -> int:
    return (lengths[0] - excess) // stride + 1


def _spread(stride: int, excess: int, lengths: list[int]) -> int:
    return (lengths[0] - 1) * stride + excess


def _slice_bounds(x: Value) -> list[tuple[int, int]]:
    """The axis and the start of each cut."""
    whole = x.operands[0].shape
    return [
        (axis % len(whole), max(start + whole[axis], 0) if start < 0 else start)
        for axis, start in zip(_numbers(x, "axes"), _numbers(x, "starts"), strict=True)
    ]


@dataclass
class Equations:
    """Which axes are equal, which follow from others, and which cannot change."""

    parents: dict[Axis, Axis] = field(default_factory=dict)
    relations: list[Relation] = field(default_factory=list)
    pinned: list[Axis] = field(default_factory=list)

    def find(self, axis: Axis) -> Axis:
        while axis in self.parents:
            axis = self.parents[axis]
        return axis

    def equate(self, first: Iterable[Axis], second: Iterable[Axis]) -> None:
        for a, b in zip(first, second, strict=False):
            if _length(a) == _length(b) > 1 and self.find(a) != self.find(b):
                self.parents[self.find(b)] = self.find(a)

    def add_reshape(self, source: list[Axis], result: list[Axis]) -> None:
        while source:
            a, b = [source.pop(0)], [result.pop(0)]
            while difference := math.prod(map(_length, a)) - math.prod(map(_length, b)):
                (a if difference < 0 else b).append(
                    (source if difference < 0 else result).pop(0)
                )
            one, many = sorted([a, b], key=len)
            if len(many) == 1:
                self.equate(one, many)
            elif len(one) == 1:
                self.relations.append(Relation(many, one[0], math.prod, True))
            else:
                self.pinned += one + many

    def add_broadcast(self, x: Value) -> None:
        source = _axes(x.operands[0])
        varying = [axis for axis in _axes(x) if x.strides[axis[1]]]
        if x.op == "broadcast":
            self.equate(source, _axes(x)[_numbers(x, "axis")[0] % len(x.shape) :])
        elif len(source) == len(x.shape) or math.prod(
            map(_length, varying)
        ) != math.prod(map(_length, source)):
            self.equate(source[::-1], _axes(x)[::-1])
        elif list(map(_length, _long(varying))) == list(map(_length, _long(source))):
            self.equate(_long(source), _long(varying))
        else:
            self.pinned += source + varying

    def add_slice(self, x: Value) -> None:
        starts = dict(_slice_bounds(x))
        for source, result in zip(_axes(x.operands[0]), _axes(x), strict=True):
            dropped = _length(source) - _length(result)
            if source[1] not in starts:
                self.equate([source], [result])
            else:
                self.relate([source], result, partial(_shorten, dropped))

    def add_convolution(self, x: Value) -> None:
        image, weights = x.operands
        self.equate(_axes(image)[:1], _axes(x))
        self.pinned += [*_axes(weights), (image, 1), (x, 1)]
        padding = _numbers(x, "padding")
        for i, stride in enumerate(_numbers(x, "stride")):
            window = _numbers(x, "dilation")[i] * (weights.shape[i + 2] - 1) + 1
            excess = window - sum(padding[i :: len(padding) // 2])
            formula = _spread if x.op.startswith("backwards") else _count_windows
            self.relate([(image, i + 2)], (x, i + 2), partial(formula, stride, excess))

    def relate(
        self, inputs: list[Axis], output: Axis, formula: Callable[..., int]
    ) -> None:
        self.relations.append(Relation(inputs, output, formula))

    def add(self, x: Value) -> None:
        own, operands = _axes(x), [_axes(operand) for operand in x.operands]
        if x.op == "reshape":
            self.add_reshape(_long(operands[0]), _long(own))
        elif x.op.endswith("broadcast"):
            self.add_broadcast(x)
        elif x.op == "transpose":
            self.equate([operands[0][i] for i in _numbers(x, "permutation")], own)
        elif x.op == "slice":
            self.add_slice(x)
        elif x.op in ("concat", "unpack"):
            joined = own.pop(_numbers(x, "axis")[0])
            pieces = [axes.pop(joined[1]) for axes in operands]
            self.relate(pieces * (2 if x.op == "unpack" else 1), joined, sum)
            for axes in operands:
                self.equate(axes, own)
        elif x.op == "gather":
            place = _numbers(x, "axis")[0] % len(operands[0])
            kept = operands[1] if len(own) >= len(operands[0]) else []
            self.equate([*operands[0][:place], *kept, *operands[0][place + 1 :]], own)
        elif x.op.endswith("dot"):
            a, b, *scales = operands
            self.equate([*a[:-1], b[-1]], own)
            self.equate([a[-1], *a[-3::-1]], b[-2::-1])
            for operand, scale in zip(operands, scales, strict=False):
                self.equate(operand, scale)
        elif x.op.endswith("convolution"):
            self.add_convolution(x)
        else:
            for axes in operands:
                self.equate(axes[::-1], own[::-1])
        if x.op == "deref":
            self.pinned += own

    def solve(self, chosen: Lengths) -> Lengths | None:
        """The length of each class that changes; None if they contradict."""
        lengths = dict(chosen)

        def evaluate(relation: Relation) -> int:
            classes = map(self.find, relation.inputs)
            return relation.formula([lengths.get(x, _length(x)) for x in classes])

        for _ in range(8):
            for relation in self.relations:
                output, length = self.find(relation.output), evaluate(relation)
                if output not in chosen and length != _length(output):
                    lengths[output] = length
        outputs = [self.find(relation.output) for relation in self.relations]
        holds = all(
            evaluate(relation) == lengths.get(output, _length(output)) >= 0
            for relation, output in zip(self.relations, outputs, strict=True)
        )
        changed = {x: n for x, n in lengths.items() if n != _length(x)}
        is_pinned = any(_length(x) == 1 for x in changed) or any(
            self.find(axis) in changed for axis in self.pinned
        )
        return changed if holds and not is_pinned else None


def _static_runs(x: Value, dynamic: set[Axis]) -> list[int]:
    runs = [1]
    for axis in _axes(x):
        if axis in dynamic:
            runs.append(1)
        else:
            runs[-1] *= _length(axis)
    return runs


class Dynamic:
    """Rewrites `results` and all before them. `buffers` are named by their keys."""

    def __init__(
        self, c: Choices, results: Sequence[Value], buffers: dict[str, Value]
    ) -> None:
        self.c, self.buffers, self.values = c, buffers, in_order(results)
        self.equations = Equations()
        for value in self.values:
            if value.op:
                self.equations.add(value)
        self.keys: dict[Axis, str] = {}
        for name, value in buffers.items():
            for axis in _axes(value):
                self.keys.setdefault(self.find(axis), f"{name}_length{axis[1]}")
        self.hints: dict[str, list[str]] = {}
        self.packed: list[str] = []
        self.runs: list[Lengths] = [{} for _ in range(RUNS)]
        self.sizes: list[list[str]] = [[] for _ in range(RUNS)]

        self.choose_lengths()
        self.name_ambiguous_axes()
        for value in self.values:
            self.rewrite(value)
        for name, value in buffers.items():
            self.describe_buffer(name, value)

    def find(self, axis: Axis) -> Axis:
        return self.equations.find(axis)

    def dynamic_axes(self, runs: list[Lengths]) -> set[Axis]:
        axes = (axis for value in self.values for axis in _axes(value))
        return {axis for axis in axes if any(self.find(axis) in run for run in runs)}

    def is_copied(self, x: Value, axis: Axis) -> bool:
        """Whether a reshape keeps this axis in its place."""
        source = _axes(x.operands[0])[axis[1] : axis[1] + 1]
        return any(self.find(other) == self.find(axis) for other in source)

    def is_ambiguous(self, x: Value, dynamic: set[Axis]) -> bool:
        """Whether `x` is a reshape whose types leave open what it does."""
        if x.op != "reshape":
            return False
        unknown = [a for a in _axes(x) if a in dynamic and not self.is_copied(x, a)]
        runs = _static_runs(x, dynamic)
        return len(unknown) > 1 and runs != _static_runs(x.operands[0], dynamic)

    def is_misleading(self, x: Value, dynamic: set[Axis]) -> bool:
        """Whether `x` is a reshape that reads as keeping lengths which it changes."""
        if x.op != "reshape":
            return False
        before, after = (
            (_static_runs(y, dynamic), [self.find(a) for a in _axes(y) if a in dynamic])
            for y in (x.operands[0], x)
        )
        return before[0] == after[0] and len(after[1]) > 1 and before[1] != after[1]

    def is_inferable(self, runs: list[Lengths]) -> bool:
        """Whether the buffers' lengths tell what each reshape gives."""
        dynamic = self.dynamic_axes(runs)
        if any(self.is_misleading(x, dynamic) for x in self.values):
            return False
        for x in (x for x in self.values if self.is_ambiguous(x, dynamic)):
            # Beside a length of 0, the count of elements settles no other.
            if any(run.get(self.find(a)) == 0 for run in runs for a in _axes(x)):
                return False
            known = {*self.keys, *map(self.find, _axes(x.operands[0]))}
            if sum(a in dynamic and self.find(a) not in known for a in _axes(x)) > 1:
                return False
        for relation in self.equations.relations:
            factors = [self.find(axis) for axis in relation.inputs]
            varying = [x for x in factors if any(x in run for run in runs)]
            has_zero = any(run.get(x) == 0 for run in runs for x in varying)
            if (
                relation.is_product
                and len(varying) > 1
                and relation.inputs[0][0].op == "reshape"
                and (has_zero or sum(x not in self.keys for x in varying) > 1)
            ):
                return False
        return True

    def agrees_only_at_zero(self, chosen: Lengths) -> bool:
        """Such as `0 * 5 == 0 * 1`, which a launch refuses: reshapes cancel factors."""
        return self.equations.solve({x: n for x, n in chosen.items() if n}) is None

    def name_ambiguous_axes(self) -> None:
        """Axes whose hints have one name are equal."""
        dynamic = self.dynamic_axes(self.runs)
        ops = [x for x in self.values if x.op]
        names: dict[Axis, str] = {}
        for x in ops:
            for axis in _axes(x) if self.is_ambiguous(x, dynamic) else []:
                if axis in dynamic:
                    names.setdefault(self.find(axis), f'name = "n{len(names)}"')
        owners = self.buffers | {f"op{i}": x for i, x in enumerate(ops)}
        for owner, x in owners.items():
            for axis in _axes(x):
                if name := names.get(self.find(axis)):
                    self.hints.setdefault(f"{owner}_length{axis[1]}", []).append(name)

    def format_hints(self) -> str:
        entries = [f"{key} = {{{', '.join(x)}}}" for key, x in self.hints.items()]
        entries += [f'{name} = "packed"' for name in self.packed]
        return f"rock.size_hints = {{{', '.join(entries)}}}"

    def candidates(self) -> list[Axis]:
        """The classes that a buffer shows, or shows a multiple of."""
        shown = list(self.keys)
        for relation in self.equations.relations:
            if relation.is_product and self.find(relation.output) in self.keys:
                shown += map(self.find, relation.inputs)
        return _long(dict.fromkeys(shown))

    def choose_lengths(self) -> None:
        c = self.c
        chosen: list[Lengths] = [{} for _ in range(RUNS)]
        odds = c.pick("odds", [0.3, 0.6, 1.0])
        for axis in self.candidates():
            with c.scope("length"):
                if len(chosen[0]) == MOST_VARYING or not c.chance("varies", odds):
                    continue
                whole = _length(axis)
                divisors = [n for n in (1, 2, 3, 4, 8, 16, 64) if whole % n == 0]
                divisor = c.pick("divisor", divisors[:1] + divisors[:0:-1], 0.5)
                lengths = [whole] + [
                    divisor * self.pick_length(whole // divisor) for _ in range(1, RUNS)
                ]
                tried = [a | {axis: n} for a, n in zip(chosen, lengths, strict=True)]
                solved = [self.equations.solve(run) for run in tried]
                runs = [run for run in solved if run is not None]
                if len(runs) < RUNS or not self.is_inferable(runs):
                    continue
                if any(map(self.agrees_only_at_zero, tried)):
                    continue
                if any(axis in run for run in runs):
                    chosen, self.runs = tried, runs
                    self.add_hint(axis, divisor)

    def pick_length(self, most: int) -> int:
        if self.c.chance("extreme", 0.2):
            return self.c.pick("extreme", [1, 0])
        return most - self.c.number("less", most)

    def add_hint(self, axis: Axis, divisor: int) -> None:
        c, whole = self.c, _length(axis)
        if axis not in self.keys or not c.chance("hints", 0.75):
            return
        fields = [f"divisor = {divisor}"]
        if c.chance("typical", 0.8):
            less = c.number("less", whole // divisor, 0.6)
            fields.append(f"typical = {whole - divisor * less}")
        if c.chance("max", 0.6):
            fields.append(f"max = {whole * c.pick('room', [1, 2, 40])}")
        self.hints[self.keys[axis]] = fields

    def rewrite(self, x: Value) -> None:
        def is_dynamic(axis: Axis) -> bool:
            return any(self.find(axis) in run for run in self.runs)

        x.dynamic_lengths = {axis[1] for axis in _axes(x) if is_dynamic(axis)}
        if x.dynamic_lengths and x not in self.buffers.values():
            x.dynamic_strides = {i for i, stride in enumerate(x.strides) if stride}
        if x.op == "reshape":
            x.attributes["dims"] = [
                0 if is_dynamic(axis) and self.is_copied(x, axis) else -1
                for axis in _axes(x)
            ]
        elif x.op == "slice":
            whole, bounds = x.operands[0].shape, _slice_bounds(x)
            x.attributes["starts"] = [start for _, start in bounds]
            x.attributes["ends"] = [
                start + x.shape[axis] - whole[axis] or TO_THE_END
                for axis, start in bounds
            ]
        elif (
            x.dense == str(list(range(x.shape[0])))
            and (x.element, len(x.shape)) == ("si32", 1)
            and self.c.chance("iota")
        ):
            x.op, x.attributes = "iota", {"axis": 0}

    def describe_buffer(self, name: str, x: Value) -> None:
        c = self.c
        for sizes, run in zip(self.sizes, self.runs, strict=True):
            for i in x.dynamic_lengths:
                sizes.append(
                    f"{name}_length{i}={run.get(self.find((x, i)), x.shape[i])}"
                )
        with c.scope("strides"):
            # A literal must be row-major, and zero strides place a broadcast's axes.
            if x.op in ("literal", "multibroadcast") or not c.chance(
                "dynamic-strides", 0.6 if x.dynamic_lengths else 0.15
            ):
                return
            innermost = c.chance("innermost", 0.15)
            x.dynamic_strides = {
                i for i, stride in enumerate(x.strides) if stride != 1 or innermost
            }
            if c.chance("packed", 0.3):
                self.packed.append(name)
                return
            for i in x.dynamic_strides:
                divisor = math.gcd(x.strides[i], 16) if c.chance("hints", 0.6) else 1
                self.hints[f"{name}_stride{i}"] = [f"divisor = {divisor}"]
            for sizes in self.sizes:
                if c.chance("given"):
                    sizes += [
                        f"{name}_stride{i}={x.strides[i]}"
                        for i in x.dynamic_strides
                        if x.shape[i] > 1
                    ]
