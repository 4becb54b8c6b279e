# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""The strides of the values that kernels store.

Convolutions are fastest with their channels innermost, so a value that only kernels
read keeps that order from one to the next. Whatever PyTorch or the caller sees has the
strides that eager mode would give it.
"""

import torch
from torch.fx import Node

from pumice.torch.grouping import Plan
from pumice.torch.lowering import Kind, Op
from pumice.torch.module import Shape, pack
from pumice.torch.tensors import get_shape, get_strides

aten = torch.ops.aten


def _find_order(node: Node, op: Op, orders: dict[Node, list[int]]) -> list[int] | None:
    """The axes from the outermost, if a convolution has a wish for them."""
    rank = len(get_shape(node))
    if op.target == aten.convolution.default:
        return [0, *range(2, rank), 1]
    if op.target == aten.permute.default and op.operands[0] in orders:
        axes = [axis % rank for axis in node.args[1]]
        return [axes.index(axis) for axis in orders[op.operands[0]]]
    for x in op.operands:
        if x in orders and op.kind is not Kind.REARRANGE and len(orders[x]) == rank:
            return orders[x]
    return None


def choose_strides(ops: dict[Node, Op], plan: Plan) -> dict[Node, Shape]:
    orders: dict[Node, list[int]] = {}
    for node, op in ops.items():
        if order := _find_order(node, op, orders):
            orders[node] = order
    strides = {}
    for node in (node for group in plan.groups for node in group.results):
        is_private = node in orders and plan.left.isdisjoint(node.users)
        strides[node] = (
            pack(get_shape(node), orders[node]) if is_private else get_strides(node)
        )
    return strides
