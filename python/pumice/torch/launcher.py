# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""The module of a group, and what the rewritten graph calls to run it."""

import functools
import re
from collections.abc import Sequence
from typing import Any

import torch
from torch.fx import Node

from pumice.arrays import PYTORCH, Numbers
from pumice.program import Arguments, Program
from pumice.signature import NamedSizes, is_laid_out
from pumice.torch.grouping import Group
from pumice.torch.lowering import lower
from pumice.torch.lowering.rules import get_call
from pumice.torch.module import Module, Shape, Value
from pumice.torch.symbols import Symbols, evaluate
from pumice.torch.tensors import get_element, get_fake, get_shape, get_strides

# NVIDIA's kernels need this many bytes, and AMD's are no slower for them.
_ALIGNMENT = 16


def get_op_name(node: Node) -> str:
    target = get_call(node).target
    return str(getattr(target, "__name__", target)).split(".")[0].strip("_")


def _copy(tensor: Any, strides: Numbers) -> Any:
    """With these strides, of which some may be 0."""
    shape = [
        n if stride else 1 for n, stride in zip(tensor.shape, strides, strict=True)
    ]
    source = tensor[tuple(slice(n) for n in shape)]
    copy = torch.empty_strided(shape, strides, dtype=tensor.dtype, device=tensor.device)
    return copy.copy_(source).expand(tensor.shape)


class Launcher:
    def __init__(
        self, group: Group, strides: dict[Node, Shape], symbols: Symbols
    ) -> None:
        self.group, self.module = group, Module()
        self.inputs: list[Node] = []
        values: dict[Node, Value] = {}

        def get(node: Node) -> Value:
            if node not in values:
                own = strides.get(node) or get_strides(node)
                values[node] = self.module.add_argument(
                    get_shape(node), get_element(node), own
                )
                self.inputs.append(node)
            return values[node]

        for node in group.nodes:
            values[node] = lower(node, self.module, get)
        for node in group.results:
            stored = self.module.convert(values[node], get_element(node))
            self.module.add_result(stored, strides[node])
        self.name = re.sub(r"\W", "_", get_op_name(group.anchor or group.results[0]))
        self.text = self.module.print(f"pumice_{self.name}", symbols.describe)

        self.symbols = symbols.find(
            list(self.module.sizes.values())
            + [s for x in self.module.arguments for s in x.strides]
        )
        self.symbol_inputs = [symbols.inputs[symbol] for symbol in self.symbols]
        self.gpu = PYTORCH.get_gpu(get_fake(group.results[0]))

    def bind(self, program: Program) -> Any:
        """The function of `symbol_inputs` and then `inputs` that gives the results."""
        symbols, gpu, sizes = self.symbols, self.gpu, self.module.sizes
        layouts = [x.strides for x in self.module.arguments]
        masks = [get_fake(node).dtype == torch.bool for node in self.group.results]

        @functools.lru_cache(maxsize=256)
        def settle(values: Sequence[int]) -> tuple[list[Numbers], NamedSizes]:
            names = [name for name in program.signature.size_names if name in sizes]
            return (
                [tuple(evaluate(s, symbols, values) for s in own) for own in layouts],
                tuple((name, evaluate(sizes[name], symbols, values)) for name in names),
            )

        def run(*operands: Any) -> list[Any]:
            strides, named = settle(operands[: len(symbols)])
            # One of PyTorch's own ops may give other strides than tracing foresaw.
            tensors = [
                x
                if is_laid_out(x.shape, x.stride(), own)
                and not (x.data_ptr() % _ALIGNMENT or x.is_neg())
                else _copy(x, own)
                for x, own in zip(operands[len(symbols) :], strides, strict=True)
            ]
            given = tuple(map(PYTORCH.get_layout, tensors))
            results = program.run(Arguments(tensors, given, PYTORCH, gpu), named)
            return [
                x.view(torch.bool) if is_mask else x
                for x, is_mask in zip(results, masks, strict=True)
            ]

        run.__name__ = run.__qualname__ = f"pumice_{self.name}"
        return run
