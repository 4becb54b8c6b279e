# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Rewrites a module as people write it by hand, with the same meaning."""

from collections.abc import Sequence

from choices import Choices
from graph import Value, in_order, row_major

NOT_ELEMENTWISE = """
    reshape transpose slice broadcast multibroadcast unpack softmax dot quant_dot
    convolution quant_convolution backwards_data_convolution reduce_sum reduce_max
    reduce_mean concat gather deref
""".split()


def _leave_broadcasts_implicit(c: Choices, x: Value) -> None:
    x.operands = [
        operand.operands[0]
        if operand.op == "multibroadcast" and c.chance("implicit-broadcasts", 0.6)
        else operand
        for operand in x.operands
    ]


def _broadcast_by_strides(c: Choices, x: Value) -> None:
    """Lets zero strides stand for a broadcast's axis, or for a reshape before it."""
    source = x.operands[0]
    new_axes = len(x.shape) - len(source.shape)
    first = x.attributes.get("axis", new_axes)
    assert isinstance(first, int)
    kept = [1] * first + source.shape + [1] * (new_axes - first)
    if source.op == "reshape":
        source = source.operands[0]
    if len(source.shape) < len(x.shape) and c.chance("broadcasts-by-strides", 0.6):
        x.op, x.operands, x.attributes = (
            "multibroadcast",
            [source],
            {"out_lens": x.shape},
        )
        x.strides = [s * (n > 1) for n, s in zip(kept, row_major(kept), strict=True)]


def respell(c: Choices, results: Sequence[Value]) -> None:
    values = in_order(results)
    for x in values:
        if x.op not in NOT_ELEMENTWISE:
            _leave_broadcasts_implicit(c, x)
    for x in values:
        # The strides of a result are those of its buffer.
        if x.op.endswith("broadcast") and x not in results:
            _broadcast_by_strides(c, x)
        for name in ("out_lens", "dims"):
            if name in x.attributes and c.chance("stale-attributes", 0.2):
                x.attributes[name] = [n + 1 for n in x.shape]
