# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Arbitrary DAGs of contractions, reductions, views and elementwise ops.

Every value is a batch of matrices of one type, so that any two can be made to
meet. Only functions of small slope come between the stages, which keeps the
reference's intervals narrow.
"""

import graph
import layers
import norms
import softmaxes
from anchors import dot
from choices import Choices
from fusions import operand
from graph import Value, apply, constant, cut, reshape, spread
from indexing import indices

# A kernel may compute a heavy op, which is a contraction or a reduction, again
# for each of its uses, and so for each path from it to a result.
MAX_HEAVY, MAX_NESTING, MAX_PATHS = 12, 4, 48
MAX_LENGTH = 300


def _is_heavy(x: Value) -> bool:
    return x.is_contraction or x.op.startswith("reduce_") or x.op == "softmax"


def _is_cheap(values: list[Value]) -> bool:
    nesting: dict[Value, int] = {}
    paths: dict[Value, int] = {}
    for x in graph.in_order(values):
        nesting[x] = _is_heavy(x) + max((nesting[y] for y in x.operands), default=0)
        paths[x] = _is_heavy(x) + sum(paths[y] for y in set(x.operands))
    return sum(map(_is_heavy, nesting)) <= MAX_HEAVY and all(
        nesting[x] <= MAX_NESTING
        and paths[x] <= MAX_PATHS
        and max(x.shape) <= MAX_LENGTH
        for x in values
    )


def _fit(c: Choices, x: Value, axis: int, length: int) -> Value:
    """Gives an axis of `x` another length."""
    have = x.shape[axis]
    if have == length:
        return x
    if have > length:
        return cut(x, axis, c.number("start", have - length + 1), length)
    if have == 1:
        return spread(x, graph.with_length(x.shape, axis, length))
    if c.chance("by-gather", 0.3):
        return graph.gather(x, indices(c, [length], have), axis)
    rest = operand(c, graph.with_length(x.shape, axis, length - have), x.element, 0)
    return graph.concat([x, rest], axis)


def _view(c: Choices, x: Value) -> Value:
    *batch, rows, columns = x.shape
    form = c.pick("view", ["transpose", "slice", "reshape"])
    if form == "slice":
        axis = len(batch) + c.number("axis", 2)
        return _fit(c, x, axis, x.shape[axis] - c.number("dropped", x.shape[axis]) // 2)
    if form == "reshape":
        count = rows * columns
        rows = c.pick("rows", [n for n in range(1, count + 1) if count % n == 0])
        return reshape(x, [*batch, rows, count // rows])
    return graph.swap_last(x)


def _step(c: Choices, pool: list[Value]) -> Value:
    x = pool[-1 - c.number("from", len(pool), 0.45)]
    last = len(x.shape) - 1
    axis = last - c.chance("down", 0.3)

    def other(*shared: int) -> Value:
        """An earlier value that agrees with `x` on some axes."""
        y = c.pick("other", pool)
        y = graph.swap_last(y) if c.chance("swap", 0.25) else y
        for each in shared:
            y = _fit(c, y, each, x.shape[each])
        return y

    steps = ["linear", "linear", "linear", "product", "activation", "meet", "meet"]
    steps += ["reduce", "centre", "norm", "softmax", "view", "concat", "gather"]
    step = c.pick("step", steps)
    if step == "linear":
        return layers.linear(c, x, layers.length(c, "width"))
    if step == "product":
        y = dot(x, graph.swap_last(other(last)))
        return apply("mul", y, constant(x.shape[last] ** -0.75, y))
    if step == "activation":
        return layers.activation(c, x, 1)
    if step == "meet":
        return apply(
            c.pick("op", ["add", "mul", "sub", "max"]), x, other(last - 1, last)
        )
    if step in ("reduce", "centre"):
        op = c.pick("op", ["reduce_sum", "reduce_max", "reduce_mean"])
        y = layers.statistic(
            c, op, x, layers.any_axes(c, x) if step == "centre" else [axis]
        )
        if op == "reduce_sum":
            y = apply("mul", y, constant(0.125, y))
        return apply("sub", x, spread(y, x.shape)) if step == "centre" else y
    # A norm of a few numbers magnifies their errors without limit.
    if step == "norm" and x.shape[axis] >= 4:
        return norms.normalise(c, x, [axis])
    if step == "softmax":
        return softmaxes.probabilities(c, x, [axis])
    if step == "concat":
        return graph.concat([x, other(2 * last - 1 - axis)], axis)
    if step == "gather":
        picks = indices(c, [layers.length(c, "count")], x.shape[axis])
        return graph.gather(x, picks, axis)
    return _view(c, x)


def dag(c: Choices) -> list[Value]:
    element = c.pick("type", ["f32", "f16", "f32", "f16", "f32", "bf16"])
    batch = [c.pick("batch", [1, 2, 3])] if c.chance("batched", 0.3) else []
    pool = [
        operand(c, [*batch, layers.length(c, "m"), layers.length(c, "n")], element, 0)
        for _ in range(c.pick("inputs", [1, 2, 3], 0.5))
    ]
    for _ in range(2 + c.number("steps", 13)):
        with c.scope("step"):
            # A step that can be left out lets the shrinker drop any of them.
            if c.chance("taken", 0.95):
                x = _step(c, pool)
                pool += [x] if x not in pool and _is_cheap([*pool, x]) else []
    computed = [x for x in pool if x.op] or [apply("neg", pool[0])]
    used = {y for x in graph.in_order(computed) for y in x.operands}
    ends = [x for x in computed if x not in used][-4:]
    inner = [x for x in computed if x in used and c.chance("multi-output", 0.08)]
    return ends + inner[:2]
