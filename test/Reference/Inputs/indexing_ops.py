"""Concat and gather, on given and on seeded inputs."""

import numpy as np
from builders import argument, text_of
from compare import bounds_for, run_reference
from graph import apply, concat, convert, gather, swap_last


def check(result, arrays, expected):
    low, high, nan = np.moveaxis(bounds_for(text_of(result), *arrays), -1, 0)
    assert low.tolist() == high.tolist() == expected and not nan.any(), low


a, b = argument([2, 1], "f16"), argument([2, 2], "f16")
arrays = [[[1], [2]], [[3, 4], [5, 6]]]
check(concat([a, swap_last(b), a], -1), arrays, [[1, 3, 5, 1], [2, 4, 6, 2]])
check(concat([swap_last(a), b], 0), arrays, [[1, 2], [3, 4], [5, 6]])

data, table = argument([2, 3], "f32"), [[1, 2, 3], [4, 5, np.nan]]
picks = argument([2, 2], "si32")
check(
    gather(data, picks, 1),
    [table, [[-3, 1], [3, -4]]],
    [[[1, 2], [0, 0]], [[4, 5], [0, 0]]],
)
check(gather(data, argument([2], "ui8"), 0), [table, [255, 0]], [[0, 0, 0], [1, 2, 3]])
row = gather(data, argument([1], "si64"), 0)
row.shape, row.strides = [3], [1]
check(row, [table, [-2]], [1, 2, 3])

# An index that a division leaves open may pick either element.
quotient = apply("div", argument([2], "f32"), argument([2], "f32"))
text = text_of(gather(argument([3], "f32"), convert(quotient, "si32"), 0))
assert bounds_for(text, [10, 20, 30], [6, 9], [3, 3]).tolist() == [
    [20, 30, 0],
    [0, 30, 0],
]

# Seeded indices reach every element from either end, and a few miss.
text = text_of(gather(argument([20, 2], "f32"), argument([2000], "si32"), 0))
indices = run_reference(text)[0][1]
assert set(indices.tolist()) == set(range(-22, 22))
assert 0.02 < np.mean((indices < -20) | (indices >= 20)) < 0.1
assert np.mean(indices >= 0) > 0.7
