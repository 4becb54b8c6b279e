# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Spells out the layers that PyTorch runs as one opaque op in inference."""

from typing import Any

import torch
import torch.nn.functional as F
from torch.fx import GraphModule

# The values of `mask_type` but this one broadcast to the scores as they are.
_KEY_PADDING = 1


def _encoder_layer(x: Any, width: int, heads: int, *rest: Any) -> Any:
    qkv, out, (is_gelu, norms_first, eps) = rest[0:2], rest[2:4], rest[4:7]
    norms, up, down = (rest[7:9], rest[9:11]), rest[11:13], rest[13:15]
    mask, mask_type = (*rest[15:], None, None)[:2]
    if mask is not None:
        # The op hides wherever the mask is not 0, whatever its type.
        mask = ~(mask[:, None, None] if mask_type == _KEY_PADDING else mask).bool()

    def attend(y: Any) -> Any:
        parts = F.linear(y, *qkv).view(*y.shape[:2], 3, heads, width // heads)
        y = F.scaled_dot_product_attention(*parts.permute(2, 0, 3, 1, 4), mask)
        return F.linear(y.transpose(1, 2).flatten(2), *out)

    def feed_forward(y: Any) -> Any:
        return F.linear((F.gelu if is_gelu else F.relu)(F.linear(y, *up)), *down)

    for block, norm in zip((attend, feed_forward), norms, strict=True):
        if norms_first:
            x = x + block(F.layer_norm(x, [width], *norm, eps))
        else:
            x = F.layer_norm(x + block(x), [width], *norm, eps)
    return x


def expand_fast_paths(module: GraphModule) -> None:
    """In Dynamo's graph, before it is traced to ATen."""
    target = torch._transformer_encoder_layer_fwd
    nodes = module.graph.find_nodes(op="call_function", target=target)
    for node in (node for node in nodes if not node.kwargs):
        with module.graph.inserting_before(node):
            spelt = module.graph.call_function(_encoder_layer, node.args)
        node.replace_all_uses_with(spelt, propagate_meta=True)
        module.graph.erase_node(node)
    if nodes:
        module.recompile()
