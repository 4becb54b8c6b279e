# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""The decisions that make up a random case.

Every decision is a small number with a name, and 0 is always the simplest
outcome. Any set of numbers gives a valid module, so a shrinker can lower them
one at a time without knowing what they mean.
"""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

Decisions = dict[str, int]


class Choices:
    """Draws decisions from a seed, or replays given ones."""

    def __init__(self, source: int | Decisions, without: frozenset[str]) -> None:
        self._random = random.Random(source) if isinstance(source, int) else None
        self._given = {} if isinstance(source, int) else source
        self._without = without
        self._scope = ""
        self._uses: Counter[str] = Counter()
        self.made: Decisions = {}

    def _name(self, label: str) -> str:
        name = f"{self._scope}/{label}"
        self._uses[name] += 1
        return f"{name}.{self._uses[name]}"

    @contextmanager
    def scope(self, label: str) -> Iterator[None]:
        """Keeps the names inside apart, so that they shift no others."""
        outer = self._scope
        self._scope = self._name(label)
        yield
        self._scope = outer

    def allows(self, feature: str) -> bool:
        return feature not in self._without

    def leave_out(self, *features: str) -> None:
        self._without |= set(features)

    def number(self, label: str, count: int, odds: float | None = None) -> int:
        """A number below `count`; `odds` are those of its not being 0."""
        name = self._name(label)
        if self._random is None or count == 1:
            value = min(self._given.get(name, 0), count - 1)
        elif odds is None:
            value = self._random.randrange(count)
        else:
            is_zero = self._random.random() >= odds
            value = 0 if is_zero else self._random.randrange(1, count)
        if value:
            self.made[name] = value
        return value

    def pick(self, label: str, options: Sequence[T], odds: float | None = None) -> T:
        return options[self.number(label, len(options), odds)]

    def chance(self, label: str, odds: float = 0.5) -> bool:
        """Never true if `label` is a feature that is left out."""
        return self.allows(label) and self.number(label, 2, odds) == 1

    def permutation(self, label: str, count: int) -> list[int]:
        left = list(range(count))
        return [left.pop(self.number(label, len(left))) for _ in range(count)]
