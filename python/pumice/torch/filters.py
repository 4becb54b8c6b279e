# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Copies filters to the order in which NVIDIA's copy engine can fetch them.

PyTorch keeps a filter's taps innermost, and the engine needs its channels there. The
copy is made anew in each run: a captured graph could not notice that a weight had
changed.
"""

import math

import torch
from torch.fx import Graph, Node

from pumice.torch.module import is_static
from pumice.torch.tensors import get_fake, get_shape, get_strides

aten = torch.ops.aten

# With fewer, the copy takes longer than it saves.
_MIN_CHANNELS, _MIN_PIXELS = 16, 512


def _gains_by_copy(conv: Node) -> bool:
    _, weight, *_, is_transposed, _, groups = conv.args
    shape, (batch, _, *image) = get_shape(weight), get_shape(conv)
    pixels = math.prod([batch, *image])
    return bool(
        get_fake(weight).is_cuda
        and not (torch.version.hip or is_transposed)
        and get_fake(weight).itemsize == 2
        and all(map(is_static, shape))
        and groups == 1
        and shape[1] >= _MIN_CHANNELS
        and get_strides(weight)[1] != 1
        and (not is_static(pixels) or pixels >= _MIN_PIXELS)
    )


def stage_filters(graph: Graph) -> set[Node]:
    """Returns the clones that it has put between weights and their convolutions."""
    clones = set()
    for conv in graph.find_nodes(op="call_function", target=aten.convolution.default):
        if not _gains_by_copy(conv):
            continue
        weight = conv.args[1]
        rank = len(get_shape(weight))
        with graph.inserting_before(conv), get_fake(weight).fake_mode:
            for target, *arguments in [
                (aten.permute.default, [0, *range(2, rank), 1]),
                (aten.clone.default,),
                (aten.permute.default, [0, rank - 1, *range(1, rank - 1)]),
            ]:
                flags = {} if arguments else {"memory_format": torch.contiguous_format}
                value = target(get_fake(weight), *arguments, **flags)
                weight = graph.call_function(target, (weight, *arguments), flags)
                weight.meta["val"] = value
        clones.add(weight.args[0])
        conv.update_arg(1, weight)
    return clones
