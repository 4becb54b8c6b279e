# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Keeps the strides of tensors that are changed in place.

Tracing replaces `x.cumsum_(0)` by `x = x.cumsum(0)`, whose result is contiguous even if
`x` was not. A later `x.contiguous()` or `x.reshape(...)` would then be a view where
eager mode copies, or the reverse. `copy_` is traced with the strides intact.
"""

from typing import Any

import torch
from torch.fx import GraphModule, Node
from torch.fx.experimental.symbolic_shapes import statically_known_true


def _may_lose_strides(name: str) -> bool:
    packet = getattr(torch.ops.aten, name, None)
    if not name.endswith("_") or not packet or not hasattr(torch.Tensor, name[:-1]):
        return False
    tags = {tag for x in packet.overloads() for tag in getattr(packet, x).tags}
    if tags & {torch.Tag.inplace_view, torch.Tag.nondeterministic_seeded}:
        return False
    return torch.Tag.pointwise not in tags or name == "masked_fill_"


def _is_row_major(node: Node) -> bool:
    tensor, packed = node.meta["example_value"], 1
    for length, stride in zip(tensor.shape[::-1], tensor.stride()[::-1], strict=True):
        if not statically_known_true((length == 1) | (stride == packed)):
            return False
        packed *= length
    return True


def _assign(name: str, tensor: Any, *args: Any, **kwargs: Any) -> Any:
    return tensor.copy_(getattr(tensor, name)(*args, **kwargs))


def keep_strides(module: GraphModule) -> None:
    """In Dynamo's graph, before it is traced to ATen."""
    nodes = [
        node
        for node in module.graph.nodes
        if node.op == "call_method"
        and _may_lose_strides(node.target)
        and not _is_row_major(node.args[0])
    ]
    for node in nodes:
        with module.graph.inserting_before(node):
            arguments = (node.target[:-1], *node.args)
            assignment = module.graph.call_function(_assign, arguments, node.kwargs)
        node.replace_all_uses_with(assignment, propagate_meta=True)
        module.graph.erase_node(node)
    if nodes:
        module.recompile()
