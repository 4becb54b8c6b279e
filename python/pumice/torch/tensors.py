# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""What tracing has recorded of the tensor that a node gives."""

import math
from typing import Any

import torch
from torch.fx import Node

from pumice.errors import UnsupportedError
from pumice.torch.module import Length, Shape, simplify

ELEMENTS = {
    torch.float32: "f32",
    torch.float16: "f16",
    torch.bfloat16: "bf16",
    torch.bool: "si8",
}


def get_fake(node: Node) -> Any:
    return node.meta.get("val")


def _get_length(size: Any) -> Length:
    return size if isinstance(size, int) else simplify(size.node.expr)


def get_shape(node: Node) -> Shape:
    return tuple(map(_get_length, get_fake(node).shape))


def get_strides(node: Node) -> Shape:
    return tuple(map(_get_length, get_fake(node).stride()))


def count_elements(node: Node) -> Length:
    return math.prod(get_shape(node))


def get_element(node: Node) -> str:
    """Raises the reason why no kernel can hold this tensor, if there is one."""
    fake = get_fake(node)
    if not isinstance(fake, torch.Tensor) or fake.layout != torch.strided:
        raise UnsupportedError("it takes or gives something other than a dense tensor")
    if fake.dtype not in ELEMENTS:
        raise UnsupportedError(f"it takes or gives {fake.dtype}")
    if fake.device.type not in ("cpu", "cuda"):
        raise UnsupportedError(f"it is on the device {fake.device.type}")
    if 0 in get_shape(node):
        raise UnsupportedError("it takes or gives an empty tensor")
    return ELEMENTS[fake.dtype]
