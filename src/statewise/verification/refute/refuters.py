"""Find a short string that a network gets wrong, and replay it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from statewise.languages.automaton import String
from statewise.verification.budget import Budget, OutOfBudgetError
from statewise.verification.check.specification import Specification
from statewise.verification.refute.query_search import CLEAR, QuerySearch
from statewise.verification.refute.sample_search import query_search_of
from statewise.verification.subject import NoAnswerError, Subject

if TYPE_CHECKING:
    from statewise.verification.refute.evaluator import Evaluator
    from statewise.verification.refute.state_search import Searcher

CUTS_AT_ONCE = 48


class Refuter:
    """With a `runner` it searches a graph's states, and with `queries` it calls the network."""

    def __init__(
        self,
        subject: Subject,
        spec: Specification,
        runner: "Evaluator | None",
        queries: QuerySearch | None,
    ) -> None:
        self.subject, self.spec, self.queries = subject, spec, queries
        self._states: Searcher | None = None
        if runner:
            from statewise.verification.refute import state_search  # Numba is slow to import

            self._states = state_search.Searcher(spec, runner)

    def replays(self, string: String) -> bool:
        """Is the user's own network wrong on it?"""
        try:
            return self.subject.margin(string, self.spec) <= 0
        except NoAnswerError:
            return False

    def _suspects(self, effort: int, budget: Budget) -> Iterator[String]:
        if searcher := self._states:
            start, spacing = searcher.from_start(), 0.03 / 3**effort
            own = budget.part(share=0.3 if self.queries else 1)
            searches: list[tuple[float, Callable[[Budget], Iterator[String]]]] = [
                # Each has this share of what those before it left. First wide, then deep.
                (
                    0.25,
                    lambda part: searcher.explore(start, 1 / (1 + effort), 300 * 3**effort, part),
                ),
                (0.25, lambda part: searcher.explore(start, spacing, 200 * 2**effort, part)),
                (0.2, lambda part: searcher.sample(min(64 * 2**effort, 2048), 96, part)),
                (0.6, lambda part: searcher.pump(6 * 2**effort, 3 * spacing, part)),
                (1, searcher.roam),
            ]
            for share, search in searches:
                with suppress(OutOfBudgetError):
                    yield from search(own.part(share=share))
        if self.queries:
            yield from self.queries.suspects(budget)

    def search(self, effort: int, budget: Budget) -> String | None:
        """Each `effort`, counted from 0, looks further than the last."""
        with suppress(OutOfBudgetError):
            return next(filter(self.replays, self._suspects(effort, budget)), None)
        return None

    def last_resort(self) -> String | None:
        """A counterexample that `search` held back in the hope of a clearer one."""
        held = (one.marginal for one in (self._states, self.queries) if one and one.marginal)
        return next(filter(self.replays, held), None)

    def _margins(self, strings: Sequence[String], budget: Budget) -> NDArray[Any]:
        if self.queries:
            return self.queries.margins(np.array(strings), budget)[:, -1]
        assert self._states
        return self._states.margins(strings, budget)

    def shrink(self, string: String, budget: Budget) -> String:
        """Cut out ever smaller pieces while the string stays wrong."""
        size = len(string) // 2
        with suppress(OutOfBudgetError):
            while size:
                count = int(
                    np.clip(20_000 // len(string), 4, CUTS_AT_ONCE)
                    if self.queries
                    else CUTS_AT_ONCE
                )
                places = np.linspace(0, len(string) - size, count).astype(int)
                budget.spend(0.1 * count * len(string))
                cut = list(dict.fromkeys(string[:at] + string[at + size :] for at in places))
                wrong = (cut[row] for row in np.flatnonzero(self._margins(cut, budget) < -CLEAR))
                if shorter := next(filter(self.replays, wrong), None):
                    string, size = shorter, min(size, len(shorter) - 1)
                else:
                    size = size - 1 if size <= 6 else size // 2
        return string


def refuter_of(
    subject: Subject, spec: Specification, queries: QuerySearch | None = None
) -> Refuter:
    """Code that could not be read is called, and `queries` is a search of it that has begun."""
    runner = None
    if subject.graph:
        from statewise.verification.refute.evaluator import evaluator_of

        runner = evaluator_of(subject.graph)
    if not subject.reading.doubt:
        return Refuter(subject, spec, runner, None)
    queries = queries or query_search_of(spec, subject)
    queries.visit(subject.reading.lengths)
    return Refuter(subject, spec, runner, queries)
