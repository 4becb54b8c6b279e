# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""What follows a contraction: views, elementwise ops, reductions and results."""

import math

import graph
from choices import Choices
from fusions import MAX_RANK, TYPES, elementwise, regroup
from graph import Value

REDUCTIONS = ["reduce_sum", "reduce_max", "reduce_mean", "reduce_sum"]


def output_view(c: Choices, x: Value) -> Value:
    steps = ["none"]
    if c.allows("output-views"):
        steps += ["transpose", "reshape"] * 2
        steps += ["slice", "broadcast"] if c.allows("output-slices") else []
    with c.scope("view"):
        step = c.pick("step", steps, 0.25)
        if step == "transpose":
            return graph.transpose(x, c.permutation("order", len(x.shape)))
        if step == "reshape":
            return graph.reshape(x, regroup(c, x.shape))
        if step == "slice":
            axis = c.number("axis", len(x.shape))
            start = c.number("start", x.shape[axis])
            left = x.shape[axis] - start
            return graph.cut(x, axis, start, left - c.number("dropped", left))
        if step == "broadcast" and len(x.shape) < MAX_RANK:
            return graph.spread(x, [c.pick("repeats", [2, 3]), *x.shape])
        return x


def _reduce_adjacent_axes(c: Choices, op: str, x: Value) -> Value:
    """One axis between reshapes, as MIGraphX writes it."""
    end = len(x.shape) - c.number("after", len(x.shape))
    axis = end - 1 - c.number("axes", end)
    before, after = x.shape[:axis], x.shape[end:]
    merged = graph.reshape(x, [*before, math.prod(x.shape[axis:end]), *after])
    return graph.reshape(
        graph.reduce(op, merged, axis), [*before, *[1] * (end - axis), *after]
    )


def _reduce_any_axes(c: Choices, op: str, x: Value) -> Value:
    rank = len(x.shape)
    axes = [axis for axis in range(rank) if c.chance("axis")] or [rank - 1]
    return graph.reduce_axes(op, x, axes)


def reduction(c: Choices, x: Value) -> Value:
    """A reduction of `x`, or a chain of two."""
    with c.scope("reduction"):
        if c.chance("groups", 0.3):
            x = graph.reshape(x, regroup(c, x.shape))
        for _ in range(2 if c.chance("chained-reductions", 0.1) else 1):
            form = c.pick("form", [_reduce_adjacent_axes, _reduce_any_axes], 0.2)
            x = form(c, c.pick("op", REDUCTIONS), x)
            if c.chance("ops-after-reduction", 0.2):
                x = elementwise(c, x, 2, 0.7)[-1]
        return x


def _follows_softmax(x: Value) -> bool:
    return any(v.op in ("softmax", "reduce_sum") for v in graph.in_order([x]))


def _may_be_returned(x: Value) -> bool:
    """Other kinds return probabilities, and the narrowest types are only read."""
    return (
        x.element in TYPES and x.op not in ("", "literal") and not _follows_softmax(x)
    )


def maybe_epilogue(c: Choices, x: Value) -> list[Value]:
    return epilogue(c, x) if c.chance("epilogue", 0.4) else [x]


def epilogue(c: Choices, x: Value, reduces: bool = False) -> list[Value]:
    """The results that come of a contraction's result `x`."""
    with c.scope("epilogue"):
        reduces = reduces or c.chance("any-reduction", 0.1)
        # An operand is a result where MIGraphX has other uses for it.
        seen = [x, *(value for value in x.operands[:1] if _may_be_returned(value))]
        for _ in range(2):
            x = output_view(c, x)
            if c.allows("output-ops"):
                seen += elementwise(c, x, 3, 0.35)
                x = seen[-1]
        results = [reduction(c, x) if reduces else output_view(c, x)]
        for _ in range(2):
            with c.scope("extra"):
                if not c.chance("multi-output", 0.4 if reduces else 0.15):
                    continue
                extra = c.pick("which", seen)
                if reduces and c.chance("reduced"):
                    extra = reduction(c, extra)
                if extra not in results:
                    results.append(extra)
        return results
