# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""How a rule is registered and applied.

A rule takes a `Context` and then the op's arguments in the order of its schema, with
nodes for tensors. Floats are computed in f32, and keep that precision until they are
stored, multiplied as matrices, or converted by the model.
"""

import enum
import operator
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import torch
from torch.fx import Node

from pumice.errors import UnsupportedError
from pumice.torch.module import Module, Shape, Value
from pumice.torch.tensors import get_element, get_fake, get_shape, get_strides

aten = torch.ops.aten


class Kind(enum.Enum):
    # Each element of the operand, once.
    REARRANGE = enum.auto()
    # Some of them, or some several times.
    SELECT = enum.auto()
    POINTWISE = enum.auto()
    # Of several tensors, or of a tensor and its padding.
    JOIN = enum.auto()
    REDUCTION = enum.auto()
    # These read each element many times, so their operands come from memory.
    MATMUL = enum.auto()
    WINDOW = enum.auto()
    ATTENTION = enum.auto()

    @property
    def is_view(self) -> bool:
        return self in (Kind.REARRANGE, Kind.SELECT)

    @property
    def is_anchor(self) -> bool:
        """Whether a kernel is built around it."""
        return self in (Kind.REDUCTION, Kind.MATMUL, Kind.WINDOW, Kind.ATTENTION)


class Op(NamedTuple):
    target: Any
    kind: Kind
    operands: list[Node]
    # Those that should be read from memory as they are.
    stored: list[Node]


class Context:
    """One node, while its rule runs."""

    def __init__(
        self, module: Module, node: Node, get: Callable[[Node], Value]
    ) -> None:
        self.module, self._get = module, get
        self.element, self.shape = get_element(node), get_shape(node)
        # Which of the op's results the node is.
        self.index = node.args[1] if node.target is operator.getitem else 0
        self.stored: list[Node] = []

    def get(self, x: Node) -> Value:
        return self._get(x)

    def get_stored(self, x: Node) -> Value:
        self.stored.append(x)
        return self.module.convert(self.get(x), get_element(x))

    def get_f32(self, x: Any, shape: Shape | None = None) -> Value:
        """A node, a value or a number, broadcast to `shape` if that is given."""
        if isinstance(x, int | float):
            return self.module.constant(x, shape or ())
        value = self.module.convert(x if isinstance(x, Value) else self.get(x), "f32")
        return value if shape is None else self.module.broadcast(value, shape)

    def apply(self, op: str, *operands: Any) -> Value:
        """An elementwise op in f32, on operands that broadcast to each other."""
        values = [
            x if isinstance(x, int | float) else self.get_f32(x) for x in operands
        ]
        shape: Shape = ()
        for own in (x.shape for x in values if isinstance(x, Value)):
            pairs = zip(
                (1,) * (len(own) - len(shape)) + shape,
                (1,) * (len(shape) - len(own)) + own,
                strict=True,
            )
            shape = tuple(b if a == 1 else a for a, b in pairs)
        wide = [self.get_f32(x, shape) for x in values]
        if op == "where":
            wide[0] = self.module.convert(wide[0], "si8")
        return self.module.add(op, wide)


Rule = Callable[..., Value]
R = TypeVar("R", bound=Rule)
_RULES: dict[Any, tuple[Kind, Rule, bool]] = {}


def rule(kind: Kind, *names: str, any_result: bool = False) -> Callable[[R], R]:
    """For overloads such as "add.Tensor". Of several results it gives the first."""

    def register(function: R) -> R:
        for name in names:
            packet, _, overload = name.partition(".")
            target = getattr(getattr(aten, packet), overload or "default")
            _RULES[target] = kind, function, any_result
        return function

    return register


def require(condition: object, reason: str) -> None:
    if not condition:
        raise UnsupportedError(reason)


def require_numbers(*numbers: Any) -> None:
    require(not any(isinstance(x, Node) for x in numbers), "an attribute is symbolic")


def get_call(node: Node) -> Node:
    """The op of which `node` is a result."""
    return node.args[0] if node.target is operator.getitem else node


def has_rule(node: Node) -> bool:
    return get_call(node).target in _RULES


def _apply(node: Node, context: Context) -> Value:
    call = get_call(node)
    _, function, any_result = _RULES[call.target]
    require(any_result or context.index == 0, "more than its first result is used")
    arguments = [
        call.args[i] if i < len(call.args) else call.kwargs.get(x.name, x.default_value)
        for i, x in enumerate(call.target._schema.arguments)
    ]
    require(not any(isinstance(x, complex) for x in arguments), "it takes a complex")
    value = context.module.broadcast(function(context, *arguments), context.shape)
    return value if "f" in context.element else context.module.convert(value, "si8")


def lower(node: Node, module: Module, get: Callable[[Node], Value]) -> Value:
    return _apply(node, Context(module, node, get))


def try_lowering(node: Node) -> Op:
    """Raises the reason why `node` must stay with PyTorch, if there is one."""
    target = get_call(node).target
    require(has_rule(node), "Pumice has no rule for it")
    module = Module()
    operands: dict[Node, Value] = {}

    def get(x: Node) -> Value:
        element = get_element(x)
        require(get_fake(x).device == get_fake(node).device, "it spans two devices")
        value = module.add_argument(get_shape(x), element, get_strides(x))
        return operands.setdefault(x, value)

    context = Context(module, node, get)
    _apply(node, context)
    return Op(target, _RULES[target][0], list(operands), context.stored)
