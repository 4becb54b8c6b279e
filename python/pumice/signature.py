# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Holds the arrays of a call against a kernel's launch file."""

import functools
import json
import operator
from typing import Any, NamedTuple

from pumice import _core
from pumice.arrays import Layout, Numbers
from pumice.errors import InvalidError

NamedSizes = tuple[tuple[str, int], ...]


class Buffer(NamedTuple):
    layout: Layout
    size: int


class Launch(NamedTuple):
    sizes: list[int]
    inputs: list[Buffer]
    results: list[Buffer]


def is_laid_out(shape: Numbers, strides: Numbers, wanted: Numbers) -> bool:
    """No stride matters along an axis of one element, or in an empty array."""
    return 0 in shape or all(
        n == 1 or x == y for n, x, y in zip(shape, strides, wanted, strict=True)
    )


def _check(index: int, given: Layout, wanted: Layout) -> None:
    is_mask = given.dtype == "bool" and wanted.dtype in ("int8", "uint8")
    if given.dtype != wanted.dtype and not is_mask:
        fault = f"type {given.dtype}, but must have {wanted.dtype}; convert it"
    elif given.shape != wanted.shape:
        fault = f"shape {given.shape}, but must have {wanted.shape}"
    elif not is_laid_out(given.shape, given.strides, wanted.strides):
        fault = (
            f"strides {given.strides} in elements, but must have {wanted.strides}; "
            "copy it to that layout, or give the module its strides or '?'"
        )
    else:
        return
    raise InvalidError(f"argument {index} has the {fault}")


class Signature:
    def __init__(self, launch_file: str) -> None:
        self.file: dict[str, Any] = json.loads(launch_file)
        self._rules = _core.Sizes(launch_file)
        self._buffers = [x for x in self.file["args"] if x["role"] != "scalar"]
        self.num_inputs = sum(x["role"] == "input" for x in self._buffers)
        self._dynamic = self.file.get("dynamic", {"sizes": [], "buffers": []})
        self.size_names: list[str] = [x["name"] for x in self._dynamic["sizes"]]
        # A model calls its kernels with the same few layouts again and again.
        self.bind = functools.lru_cache(maxsize=256)(self._bind)

    def _bind(self, layouts: tuple[Layout, ...], named: NamedSizes) -> Launch:
        if len(layouts) != self.num_inputs:
            raise InvalidError(
                f"the kernel takes {self.num_inputs} arguments, but got {len(layouts)}"
            )
        values = self._rules.settle(self._read_sizes(layouts, named))
        buffers = [self._get_buffer(i, values) for i in range(len(self._buffers))]
        for index, (given, wanted) in enumerate(zip(layouts, buffers, strict=False)):
            _check(index, given, wanted.layout)
        return Launch(values, buffers[: self.num_inputs], buffers[self.num_inputs :])

    def _read_sizes(self, layouts: tuple[Layout, ...], named: NamedSizes) -> list[int]:
        """The first array that shows a size gives it; `_check` tests the others."""
        found = {name: operator.index(value) for name, value in named}
        for name, value in found.items():
            if name not in self.size_names or not 0 <= value < 2**63:
                raise InvalidError(
                    f"{name}={value} is no size; the kernel takes whole numbers "
                    f"from 0 for: {', '.join(self.size_names) or 'nothing'}"
                )
        for index, (given, rule) in enumerate(
            zip(layouts, self._dynamic["buffers"], strict=False)
        ):
            if "dtype" not in self._buffers[index]:
                continue
            if len(given.shape) != len(rule["lengths"]):
                raise InvalidError(
                    f"argument {index} has the shape {given.shape}, but must have "
                    f"({', '.join(rule['lengths'])})"
                )
            for axis, length in enumerate(given.shape):
                found.setdefault(rule["lengths"][axis], length)
                if length > 1 and 0 not in given.shape and given.strides[axis] >= 0:
                    found.setdefault(rule["strides"][axis], given.strides[axis])
        for size in self._dynamic["sizes"]:
            if size["name"] not in found and "packed" not in size:
                raise InvalidError(
                    f"no argument shows the size '{size['name']}'; pass "
                    f"{size['name']}=N, or give it and an argument's length one name"
                )
        return [found.get(name, _core.DEFAULT_SIZE) for name in self.size_names]

    def _get_buffer(self, index: int, values: list[int]) -> Buffer:
        entry = self._buffers[index]
        shape, strides, size = entry.get("shape"), entry.get("strides"), entry["bytes"]
        if self.size_names:
            shape, strides, size = self._rules.get_layout(values, index)
        if "dtype" not in entry:
            # No array has elements of 4 bits, so those come as their bytes.
            return Buffer(Layout("uint8", (size,), (1,)), size)
        return Buffer(
            Layout(entry["dtype"], tuple(shape or ()), tuple(strides or ())), size
        )
