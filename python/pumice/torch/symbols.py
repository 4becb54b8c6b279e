# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""PyTorch's symbolic sizes."""

from collections.abc import Sequence

import torch
from torch.fx import Graph, Node

from pumice.errors import UnsupportedError
from pumice.torch.module import Length, is_static
from pumice.torch.tensors import get_fake

# Pumice's limit on a length.
_MAX_LENGTH = 2**30


def evaluate(length: Length, symbols: Sequence[Length], values: Sequence[int]) -> int:
    if is_static(length):
        return int(length)
    return int(length.subs(dict(zip(symbols, values, strict=True))))


class Symbols:
    """Dynamo passes each symbol to the graph as an input of its own."""

    def __init__(self, graph: Graph) -> None:
        self.inputs: dict[Length, Node] = {}
        for node in graph.find_nodes(op="placeholder"):
            size = get_fake(node)
            if (
                isinstance(size, torch.SymInt)
                and size.node.expr.is_Symbol
                and size.node.hint is not None
            ):
                self.inputs.setdefault(size.node.expr, node)

    def find(self, lengths: Sequence[Length]) -> list[Length]:
        """The symbols that these are made of."""
        used = set().union(*(n.free_symbols for n in lengths if not is_static(n)))
        if not used <= self.inputs.keys():
            raise UnsupportedError("a length depends on the data")
        return [symbol for symbol in self.inputs if symbol in used]

    def describe(self, length: Length) -> tuple[int, int | None]:
        """Its value while tracing, and its maximum if PyTorch knows of one."""
        symbols = self.find([length])
        sizes = [get_fake(self.inputs[symbol]).node for symbol in symbols]
        most = sizes[0].shape_env.bound_sympy(length).upper
        typical = evaluate(length, symbols, [size.hint for size in sizes])
        return typical, int(most) if most <= _MAX_LENGTH else None
