"""How much work a search may do."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from statewise.support.errors import InputError

SECONDS, REPAIR_SECONDS = 10, 120
SEARCH_SHARE = 0.9  # of the time limit; the rest is for replaying and writing


class OutOfBudgetError(Exception):
    pass


class Budget:
    """A number of steps, which no load on the machine changes; a time; or both.

    Searches price their work so that a million steps take about a second.
    """

    def __init__(self, steps: float = math.inf, seconds: float = math.inf) -> None:
        self.steps, self.spent = steps, 0.0
        self.deadline = time.monotonic() + seconds
        self._parent: Budget | None = None

    def spend(self, steps: float) -> None:
        """Call before the work. Raises if it does not fit."""
        if self.spent + steps > self.steps or time.monotonic() > self.deadline:
            raise OutOfBudgetError
        if self._parent:
            self._parent.spend(steps)
        self.spent += steps

    def part(self, steps: float = math.inf, share: float = 1.0) -> "Budget":
        """At most `steps`, and at most a `share` of what is left. Spending it spends this too."""
        part = Budget(min(steps, share * self.steps_left), share * self.seconds_left)
        part._parent = self
        return part

    @contextmanager
    def paused(self) -> Iterator[None]:
        started = time.monotonic()
        yield
        self.deadline += time.monotonic() - started

    @property
    def whole(self) -> "Budget":
        return self._parent.whole if self._parent else self

    @property
    def steps_left(self) -> float:
        return self.steps - self.spent

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()


def budget_of(seconds: float | None, steps: int | None, usual: float = SECONDS) -> Budget:
    """With neither limit, it has the `usual` seconds."""
    if seconds is not None and not 0 < seconds < 1e7:
        raise InputError(f"the time limit must be a positive number of seconds, not {seconds}")
    if steps is not None and not 0 < steps <= 1e13:
        raise InputError(f"--steps must be a positive number, such as 10000000, and not {steps}")
    return Budget(steps or math.inf, SEARCH_SHARE * (seconds or (math.inf if steps else usual)))
