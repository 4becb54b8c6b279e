# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Merges equal nodes, such as the mask that each layer prepares again.

PyTorch's own pass also merges some random draws, and takes -0.0 for 0.0.
"""

import operator

import torch
from torch.fx import Graph, Node

from pumice.torch.lowering.rules import get_call, has_rule


def is_alias(node: Node) -> bool:
    target = get_call(node).target
    is_view = getattr(target, "is_view", False)
    return bool(is_view or target == torch.ops.aten._unsafe_view.default)


def merge_duplicates(graph: Graph) -> None:
    # The caller may change one result and expect another to stay.
    returned = set()
    for node in reversed(graph.nodes):
        is_part = node.target is operator.getitem
        if node.op == "output" or (node in returned and (is_part or is_alias(node))):
            returned.update(node.all_input_nodes)
    known: dict[str, Node] = {}
    for node in list(graph.nodes):
        if node in returned or not has_rule(node):
            continue
        if torch.Tag.nondeterministic_seeded in get_call(node).target.tags:
            continue
        first = known.setdefault(repr((node.target, node.args, node.kwargs)), node)
        if first is not node:
            node.replace_all_uses_with(first)
            graph.erase_node(node)
