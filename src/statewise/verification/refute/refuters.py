"""Find a short string that a recogniser gets wrong, and replay it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from statewise.languages.automaton import Automaton, String
from statewise.support.errors import InputError
from statewise.verification.budget import Budget, OutOfBudgetError
from statewise.verification.check.specification import Specification
from statewise.verification.refute import probes
from statewise.verification.refute.state_search import CLEAR, LONGEST, Searcher

CUTS_AT_ONCE = 48
Accepts = Callable[[String], bool | None]  # None is NaN


class NoAnswerError(InputError):
    """The user's network raised an error on a string."""


class Original(NamedTuple):
    """The user's own module, beside our reading of its weights."""

    accepts: Accepts
    doubt: str | None = None  # why a proof about the reading would not be one about the module
    lengths: Sequence[int] = ()  # near which the two may part


class Refuter(ABC):
    def __init__(self, automaton: Automaton, accepts: Accepts) -> None:
        self.automaton, self.accepts = automaton, accepts
        self.unanswered: str | None = None

    @abstractmethod
    def _suspects(self, effort: int, budget: Budget) -> Iterator[String]: ...

    @abstractmethod
    def _look_wrong(self, strings: Sequence[String], budget: Budget) -> NDArray[np.bool_]:
        """For strings of one length."""

    def replays(self, string: String) -> bool:
        try:
            return self.accepts(string) != self.automaton.accepts(string)
        except NoAnswerError as error:
            self.unanswered = self.unanswered or str(error)
            return False

    def search(self, effort: int, budget: Budget) -> String | None:
        """Each `effort`, counted from 0, looks further than the last."""
        with suppress(OutOfBudgetError):
            return next(filter(self.replays, self._suspects(effort, budget)), None)
        return None

    def last_resort(self) -> String | None:
        """A counterexample that `search` held back in the hope of a clearer one."""
        return None

    def shrink(self, string: String, budget: Budget) -> String:
        """Cut out ever smaller pieces while the string stays wrong."""
        size = len(string) // 2
        with suppress(OutOfBudgetError):
            while size:
                places = np.linspace(0, len(string) - size, CUTS_AT_ONCE).astype(int)
                budget.spend(0.1 * CUTS_AT_ONCE * len(string))
                cut = list(dict.fromkeys(string[:at] + string[at + size :] for at in places))
                wrong = (
                    one
                    for one, looks in zip(cut, self._look_wrong(cut, budget), strict=True)
                    if looks
                )
                if shorter := next(filter(self.replays, wrong), None):
                    string, size = shorter, min(size, len(shorter) - 1)
                else:
                    size = size - 1 if size <= 6 else size // 2
        return string


class StateRefuter(Refuter):
    """For a network whose states can be seen."""

    def __init__(self, spec: Specification, accepts: Accepts | None = None) -> None:
        super().__init__(spec.automaton, accepts or spec.accepts)
        self._searcher, self._accept_class = Searcher(spec), spec.conventions.accept_class

    def _suspects(self, effort: int, budget: Budget) -> Iterator[String]:
        searcher, start, spacing = self._searcher, self._searcher.from_start(), 0.03 / 3**effort
        searches: list[tuple[float, Callable[[Budget], Iterator[String]]]] = [
            # Each has this share of what those before it left. The first is wide, the second deep.
            (0.25, lambda part: searcher.explore(start, 1 / (1 + effort), 300 * 3**effort, part)),
            (0.25, lambda part: searcher.explore(start, spacing, 200 * 2**effort, part)),
            (0.2, lambda part: searcher.sample(min(64 * 2**effort, 2048), 96, part)),
            (0.6, lambda part: searcher.pump(6 * 2**effort, 3 * spacing, part)),
            (1, searcher.roam),
        ]
        for share, search in searches:
            with suppress(OutOfBudgetError):
                yield from search(budget.part(share=share))

    def _look_wrong(self, strings: Sequence[String], budget: Budget) -> NDArray[np.bool_]:
        scores = self._searcher.scores(strings, budget)
        members = np.array([self.automaton.accepts(string) for string in strings])
        wrong: NDArray[np.bool_] = ((scores > 0) == self._accept_class) != members
        return (wrong & (abs(scores) > CLEAR)) | np.isnan(scores)

    def last_resort(self) -> String | None:
        string = self._searcher.marginal
        return string if string and self.replays(string) else None


class QueryRefuter(Refuter):
    """For anything that answers yes or no."""

    def _candidates(self, effort: int) -> Iterator[String]:
        automaton, rng = self.automaton, np.random.default_rng(effort)
        yield from probes.all_short(automaton, 100 * 3**effort)
        for length in 8 << effort, 24 << effort:
            yield from probes.drawn(automaton, min(length, 2048), 30, rng)
        endings = probes.endings(automaton)
        for way_in, cycle in probes.loops(automaton, 3 + effort):
            for ending in endings:
                yield way_in + cycle * min(32 * 4**effort, 100_000 // len(cycle)) + ending

    def _suspects(self, effort: int, budget: Budget) -> Iterator[String]:
        for string in self._candidates(effort):
            budget.spend(10 + len(string))
            yield string

    def _look_wrong(self, strings: Sequence[String], budget: Budget) -> NDArray[np.bool_]:
        for index, string in enumerate(strings):
            budget.spend(10 + len(string))
            if self.replays(string):
                return np.array([place == index for place in range(len(strings))])
        return np.zeros(len(strings), bool)


class ModuleRefuter(QueryRefuter):
    """For a module that may depart from our reading of its weights, most likely on long strings."""

    def __init__(self, spec: Specification, original: Original) -> None:
        super().__init__(spec.automaton, original.accepts)
        self._reading = StateRefuter(spec, original.accepts)
        self._lengths = [length for length in original.lengths if 1 < length <= LONGEST]

    def _candidates(self, effort: int) -> Iterator[String]:
        rng = np.random.default_rng(effort)
        near = [length + more for length in self._lengths for more in (0, 1, 2, 1 + length // 8)]
        for length in *near, min(1500 * 4**effort + effort, LONGEST):
            yield from probes.long_strings(self.automaton, length, rng)
        yield from super()._candidates(effort)

    def _suspects(self, effort: int, budget: Budget) -> Iterator[String]:
        yield from self._reading._suspects(effort, budget.part(share=0.3))
        yield from super()._suspects(effort, budget)

    def last_resort(self) -> String | None:
        return self._reading.last_resort()
