"""Strings of symbol indices, with the class that a network should give at some positions."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

NO_TARGET = -1
Integers = Sequence[int] | NDArray[np.integer]


class Examples(NamedTuple):
    """String s is symbols[starts[s] : starts[s + 1]]. None is empty."""

    symbols: NDArray[np.int32]
    starts: NDArray[np.int32]
    targets: NDArray[np.int32]

    @classmethod
    def of(cls, strings: Sequence[Integers], targets: Sequence[Integers]) -> Self:
        """With a target, or NO_TARGET, for every position."""
        starts = np.cumsum([0, *map(len, strings)], dtype=np.int32)
        if not np.diff(starts).all():
            raise ValueError("a network gives no answer on the empty string")
        symbols, classes = (np.concatenate(part).astype(np.int32) for part in (strings, targets))
        return cls(symbols, starts, classes)

    @classmethod
    def labelled(cls, strings: Sequence[Integers], labels: Integers) -> Self:
        """With one target a string, due after its last symbol."""
        examples = cls.of(strings, [[NO_TARGET]])
        targets = np.full_like(examples.symbols, NO_TARGET)
        targets[examples.starts[1:] - 1] = labels
        return examples._replace(targets=targets)

    @property
    def size(self) -> int:
        return len(self.starts) - 1

    @property
    def lengths(self) -> NDArray[np.int32]:
        return np.diff(self.starts)

    @property
    def answers(self) -> NDArray[np.int32]:
        """The targets that are due, in order."""
        due: NDArray[np.int32] = self.targets[self.targets != NO_TARGET]
        return due
