"""The bounds admit the one-sweep forms of a variance and of a sum of
exponentials, on data far from 0 too, and exclude the loss of a tile."""

import itertools

import numpy as np
from builders import argument, dot, exponentials, text_of, with_rows, written_out
from compare import bounds_for, count_outside
from graph import apply, reduce

f32, LOG2E = np.float32, np.float32(np.log2(np.e))
random = np.random.default_rng(0)


def tiles(x, size, lost=None):
    return [x[:, i : i + size] for i in range(0, x.shape[1], size) if i != lost]


def merged_deviations(parts):
    """Chan's sum of squared deviations."""
    count, mean, total = f32(0), f32(0), f32(0)
    for part in parts:
        n, own = f32(part.shape[1]), part.mean(1, keepdims=True)
        step = own - mean
        total = total + ((part - own) ** 2).sum(1, keepdims=True)
        total = total + step * step * (count * n / (count + n))
        mean, count = mean + step * (n / (count + n)), count + n
    return total


def online_sum(parts):
    top, total = f32(-np.inf), f32(0)
    for part in parts:
        part = part * LOG2E
        new = np.maximum(top, part.max(1, keepdims=True))
        total = total * np.exp2(top - new) + np.exp2(part - new).sum(1, keepdims=True)
        top = new
    return total


for length, offset in itertools.product([8, 300, 4096], [0, 3, 100]):
    x = argument([6, length], "f32")
    data = (random.normal(size=x.shape) + offset).astype(f32)
    # A maximum that moves at every step is the worst for an online sum.
    data[0].sort()
    deviations = with_rows("sub", x, reduce("reduce_mean", x, 1))
    for terms, sweep in [
        (apply("mul", deviations, deviations), merged_deviations),
        (exponentials(x, 1), online_sum),
    ]:
        bounds = [bounds_for(text_of(reduce("reduce_sum", terms, 1)), data)]
        for size in (1, 7, 256):
            result = sweep(tiles(data, size))
            assert result.dtype == f32
            assert not count_outside([result], bounds), (sweep, length, offset, size)
        if length > 256 and offset < 100:
            assert count_outside([sweep(tiles(data, 64, 128))], bounds) == 6, sweep

# A sweep may skip the first maximum of softmax(s - max(s)), and then rounds at
# the size of s.
s, v = argument([40, 4], "f32"), argument([4, 4], "f32")
data = (random.normal(size=s.shape) + 3000).astype(f32)
terms = np.exp2(data * LOG2E - (data * LOG2E).max(1, keepdims=True))
skipped = [terms / terms.sum(1, keepdims=True)]
shifted = with_rows("sub", s, reduce("reduce_max", s, 1))
bounds = bounds_for(text_of(dot(written_out(shifted, 1), v)), data, np.eye(4))
assert not count_outside(skipped, [bounds])
text = text_of(dot(written_out(s, 1), v))
assert count_outside(skipped, [bounds_for(text, data - f32(3000), np.eye(4))])

# Beside a term of about 1, each of the others is near the rounding error of a sum
# of doubles. The bounds of the greatest probability must not cross.
s, v = argument([400, 256], "f32"), argument([256, 1], "f32")
data = np.zeros(s.shape, f32)
data[:, 0] = np.linspace(30, 40, len(data))
bounds = bounds_for(text_of(dot(written_out(s, 1), v)), data, np.ones(v.shape))
assert not count_outside([np.ones([len(data), 1], f32)], [bounds])
