"""The part of NumPy's kernel that computes a softmax in one sweep.

It follows a module's ops, and keeps beside each part of a softmax the value
that no rounding has touched.
"""

from dataclasses import dataclass

import numpy as np

TILE = 16


@dataclass
class Probabilities:
    """`terms * weight`. Elements of one `row` share a maximum."""

    terms: np.ndarray
    weight: np.ndarray
    row: np.ndarray

    def map(self, f):
        return Probabilities(f(self.terms), f(self.weight), f(self.row))

    def times(self, factor):
        return Probabilities(self.terms, self.weight * factor, self.row)

    def lie_along(self, axis):
        return (np.ptp(self.row, axis) == 0).all()

    def get_running_maxima(self, axis, lag):
        """For each term, the term that its tile takes as the maximum."""
        terms = np.moveaxis(self.terms, axis, 0)
        maxima, top = np.empty(terms.shape), np.zeros(terms.shape[1:])
        for first in range(0, len(terms), TILE):
            greatest = terms[first : first + TILE].max(0)
            top = np.where(greatest <= top * lag, top, greatest)
            maxima[first : first + TILE] = np.where(top == 0, 1, top)
        return np.moveaxis(maxima, 0, axis)


def subtract_maximum(scores, top):
    return np.where((scores == -np.inf) & (top == -np.inf), scores, scores - top)


def invert_sum(total):
    return np.where(total == 0, 0, 1 / total)


def number_rows(top):
    return np.arange(top.size).reshape(top.shape)


def softmax(scores, axis):
    top = scores.max(axis, keepdims=True)
    terms = np.exp(subtract_maximum(scores, top))
    weight = invert_sum(terms.sum(axis, keepdims=True))
    return Probabilities(*np.broadcast_arrays(terms, weight, number_rows(top)))


class Follower:
    def __init__(self):
        self.constants = set()
        # By name: the row of a maximum, scores less it, a sum of exponentials
        # with its sinks, and the reciprocal of that.
        self.rows, self.differences, self.sums, self.inverses = {}, {}, {}, {}
        self.probabilities = {}

    def move(self, op, f):
        """Passes on what is known of a view's or a conversion's operand."""
        source = op.operands[0]
        for known in (self.rows, self.sums, self.inverses):
            if source in known:
                known[op.result] = f(known[source])
        for known in (self.differences, self.probabilities):
            if source in known:
                known[op.result] = known[source].map(f)
        if source in self.constants:
            self.constants.add(op.result)

    def follow(self, op, x, result):
        """`x` holds the operands as they are spelled."""

        def spread(array):
            return np.broadcast_to(array, op.shape)

        name, first, out = op.name, [*op.operands, None][0], op.result
        if name == "literal" and result.min() == result.max() > 0:
            self.constants.add(out)
        elif name == "softmax":
            self.probabilities[out] = softmax(x[0], op.attributes["axis"])
        elif name == "reduce_max":
            self.rows[out] = number_rows(result)
        elif name == "sub" and op.operands[1] in self.rows:
            row = spread(self.rows[op.operands[1]])
            self.differences[out] = Probabilities(subtract_maximum(*x), row, row)
        elif name == "exp" and first in self.differences:
            p = self.differences[first].map(spread)
            self.probabilities[out] = Probabilities(np.exp(p.terms), spread(1.0), p.row)
        elif name == "reduce_sum" and first in self.probabilities:
            if ((p := self.probabilities[first]).weight == 1).all():
                self.sums[out] = p.terms.sum(
                    tuple(op.attributes["axes"]), keepdims=True
                )
        elif name == "recip" and first in self.sums:
            self.inverses[out] = spread(invert_sum(self.sums[first]))
        elif name in ("div", "quantizelinear") and first in self.probabilities:
            p, divisor = self.probabilities[first].map(spread), op.operands[1]
            if name == "div" and divisor in self.sums:
                self.probabilities[out] = p.times(invert_sum(self.sums[divisor]))
            elif divisor in self.constants and len(x) == 2:
                self.probabilities[out] = p.times(1 / x[1])
        elif name in ("max", "add", "mul"):
            for one, other, value in zip(
                op.operands, op.operands[::-1], x[::-1], strict=True
            ):
                if name == "max" and one in self.rows:
                    self.rows[out] = spread(self.rows[one])
                if name == "add" and one in self.sums:
                    self.sums[out] = self.sums[one] + value
                if name == "mul" and one in self.probabilities:
                    p = self.probabilities[one].map(spread)
                    if other in self.inverses or other in self.constants:
                        self.probabilities[out] = p.times(
                            self.inverses.get(other, value)
                        )
