"""Search for a string that a network gets wrong, by calling it on batches. It needs no state."""

import itertools
import time
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from statewise.languages.automaton import String
from statewise.languages.paths import shortest_paths
from statewise.languages.sampling import legal_next
from statewise.verification.budget import Budget, OutOfBudgetError
from statewise.verification.check.specification import Specification
from statewise.verification.refute import probes
from statewise.verification.subject import NoAnswerError, Subject

Batch = NDArray[np.int64]  # [string, position]
CLEAR = 1e-3  # a string that is wrong by less might be right on another processor
LONGEST, LONGEST_QUADRATIC = 2_000_000, 4096
SYMBOLS_AT_ONCE, PAIRS_AT_ONCE = 65_536, 2**23
FIRST_ROUND = 256  # symbols, for each kind of string. Each round doubles them.
CLIMBERS = 6


class QuerySearch:
    """`suspects` goes on where its last call stopped."""

    def __init__(self, spec: Specification, subject: Subject) -> None:
        self._spec, self._subject, automaton = spec, subject, spec.automaton
        self._rng = np.random.default_rng(0)
        self._symbols = len(automaton.alphabet)
        self.longest = LONGEST_QUADRATIC if subject.quadratic else LONGEST
        self.limit: str | None = None  # why it takes no longer strings
        self.marginal: String | None = None  # wrong, but not clearly
        self._weakest: dict[int, tuple[float, Batch]] = {}  # for each power of two of the length
        self._pace = 0, 0.0  # the greatest length yet, and the seconds that a call took there
        self._urgent: deque[Batch] = deque()
        self._batches = self._rounds()

    @cached_property
    def _transitions(self) -> NDArray[np.int64]:
        return np.array(self._spec.automaton.transitions)

    def _visited(self, strings: Batch) -> Batch:
        """The automaton's states, at each position or only at the last."""
        return probes.states_along(self._transitions, strings.T).T

    def _around(self, length: int) -> list[Batch]:
        return [self._pumped(length, 12), self._walks(length, 6)]

    def margins(self, strings: Batch, budget: Budget) -> NDArray[Any]:
        """[string, position], for the last position or for each. Where it gives no answer, inf."""
        (count, length), spec, parts = strings.shape, self._spec, []
        size = max(
            1,
            min(SYMBOLS_AT_ONCE, PAIRS_AT_ONCE // length if self._subject.quadratic else 2**30)
            // length,
        )
        for first in range(0, count, size):
            some, started = strings[first : first + size], time.monotonic()
            budget.spend(50 + some.size)
            try:
                logits = self._subject.logits(spec.tokens(some))
            except NoAnswerError as error:
                self._find_limit(some[0], str(error), budget)
                return np.full((count, 1), np.inf)
            if length > self._pace[0]:
                self._pace = length, (time.monotonic() - started) / min(len(some), 4)
            # Earlier outputs only raise a suspicion, since they may have seen what came later.
            visited = self._visited(some)
            logits = logits[:, -1:] if spec.frame[1] else logits[:, -visited.shape[1] :]
            parts.append(spec.margins(logits, visited[:, -logits.shape[1] :]))
        return np.concatenate(parts)

    def _find_limit(self, string: Batch, failure: str, budget: Budget) -> None:
        """A model with a table of positions takes strings up to some length, and none past it."""
        self.limit = self.limit or failure
        if not self._pace[0]:  # it has answered nothing yet, so this string may be too short
            return
        works, fails = min(self._pace[0], len(string)), len(string)
        while fails - works > 1:
            budget.spend(50 + (middle := (works + fails) // 2))
            try:
                self._subject.logits(self._spec.tokens(string[None, :middle]))
                works = middle
            except NoAnswerError:
                fails = middle
        if works < fails:
            self.longest, self.limit = (
                works,
                f"it takes strings of at most {works:,} symbols ({failure})",
            )
            self.visit([works])

    def visit(self, lengths: Iterable[int]) -> None:
        """Look first at strings of about those lengths."""
        for length in (one for one in lengths if 1 < one <= self.longest):
            for near in dict.fromkeys(
                min(length + more, self.longest) for more in (0, 1, 2, 1 + length // 8)
            ):
                self._urgent += self._around(near)

    def suspects(self, budget: Budget) -> Iterator[String]:
        while True:
            if not self._urgent:
                self._urgent.append(next(self._batches))
            strings = self._urgent[0][:, : self.longest]
            growth = (strings.shape[1] / max(self._pace[0], 1)) ** (1 + self._subject.quadratic)
            if self._pace[0] > 100 and growth * self._pace[1] > budget.whole.seconds_left / 2:
                budget.spend(100)
                self._urgent.popleft()
                continue
            if budget.steps_left < strings.size + 50 * len(strings):  # it waits for a longer turn
                raise OutOfBudgetError
            self._urgent.popleft()
            margins = self.margins(strings, budget)
            yield from self._wrong_among(strings, margins)

    def _wrong_among(self, strings: Batch, margins: NDArray[Any]) -> Iterator[String]:
        skipped = strings.shape[1] - margins.shape[1]
        for columns in dict.fromkeys([0, margins.shape[1] - 1]):  # a prefix, or else a whole string
            ends, rows = np.nonzero(margins[:, columns:].T < -CLEAR)
            if len(rows):
                yield tuple(strings[rows[0], : skipped + columns + ends[0] + 1].tolist())
        row, end = np.unravel_index(margins.argmin(), margins.shape)
        least, string = float(margins[row, end]), strings[row, : skipped + end + 1]
        if -CLEAR <= least <= 0 and self.marginal is None:
            self.marginal = tuple(string.tolist())
        if 0 < least < self._weakest.get(band := len(string).bit_length(), [np.inf])[0]:
            self._weakest[band] = least, string

    def _rounds(self) -> Iterator[Batch]:
        short, suite = self._every_string(), self._suite()
        for number in itertools.count():
            work = FIRST_ROUND << min(number, 9)
            yield from up_to(short, work)
            # A round's long strings start at 24 symbols, and double as long as they are affordable.
            longest = min(24 * 2 ** min(number, 17) + number, self.longest)
            yield self._pumped(longest, int(np.clip(2 * work // longest, 8, 256)))
            for length in {
                min(one, longest) for one in (6 + number, 16 + 4 * number, 12 << number % 7)
            }:
                yield self._walks(length, max(8, work // length))
            yield from up_to(suite, work)
            for _ in range(
                min(number, 8) if len({least for least, _ in self._weakest.values()}) > 1 else 0
            ):
                for _, string in sorted(self._weakest.values(), key=lambda one: one[0])[:CLIMBERS]:
                    yield self._mutants(string, max(4, min(48, work // 16 // len(string))))

    def _every_string(self) -> Iterator[Batch]:
        for length in range(1, int(40 / np.log2(self._symbols + 1)) + 1):
            places = self._symbols ** np.arange(length)[::-1]
            for first in range(0, self._symbols**length, 512):
                numbers = np.arange(first, min(first + 512, self._symbols**length))
                yield numbers[:, None] // places % self._symbols

    def _suite(self) -> Iterator[Batch]:
        """The W-method: into each state, on by ever more symbols, and to a telling end."""
        ways, (_, endings) = shortest_paths(self._spec.automaton).values(), self._pieces
        for depth in range(1, 30):
            middles = itertools.product(range(self._symbols), repeat=depth)
            every = (way + middle + end for middle in middles for way in ways for end in endings)
            while some := list(itertools.islice(every, 512)):
                by_length = defaultdict(list)
                for string in some:
                    by_length[len(string)].append(string)
                yield from map(np.array, by_length.values())

    def _walks(self, length: int, count: int) -> Batch:
        """Each favours its own symbols, and most keep to what a member could be: near misses."""
        rng, live = self._rng, legal_next(self._spec.automaton)
        leanings = (
            np.log(rng.dirichlet([1.0] * self._symbols, count) + 1e-9)
            * (np.arange(count) % 2)[:, None]
        )
        draws = (
            rng.gumbel(size=(length, count, self._symbols)) + leanings
            if length * count * self._symbols < 2**22
            else None
        )
        if draws is None:
            return rng.integers(self._symbols, size=(count, length))
        if live.all():
            return np.asarray(draws.argmax(axis=2).T)
        slips = rng.random((length, count, 1)) < (not self._spec.predicts) * 0.7 / length
        strings, at = np.empty((length, count), int), np.zeros(count, int)
        for position in range(length):
            strings[position] = (draws[position] + 99 * (live[at] != slips[position])).argmax(
                axis=1
            )
            at = self._transitions[at, strings[position]]
        return strings.T

    @cached_property
    def _pieces(self) -> tuple[list[tuple[String, String]], list[String]]:
        loops = probes.loops(self._spec.automaton, 6, live_only=self._spec.predicts)
        return loops or [((), (0,))], probes.endings(self._spec.automaton)

    def _pumped(self, length: int, count: int) -> Batch:
        """Into a state, round one of its cycles, and to an end."""
        rng, (loops, endings), strings = self._rng, self._pieces, np.empty((count, length), int)
        chosen = np.resize(rng.permutation(len(loops)), count)
        for row, (way_in, cycle) in enumerate(loops[one] for one in chosen):
            ending = (
                endings[rng.integers(len(endings))]
                if row % 2
                else tuple(rng.integers(self._symbols, size=row % 3))
            )
            turns = max(0, length - len(way_in) - len(ending)) // len(cycle)
            # What the cycle leaves over comes after the ending, so that the ending fits its state.
            parts = way_in, np.tile(cycle, turns), ending, np.resize(cycle, len(cycle) + 1)
            strings[row] = np.resize(np.concatenate(parts), length)
        return strings

    def _mutants(self, string: Batch, count: int) -> Batch:
        """Of one new length: with a piece repeated, and a few symbols changed."""
        rng, size = self._rng, len(string)
        more = min(int(rng.choice([0, 1, 2, 1 + size // 4, size])), max(0, self.longest - size))
        strings = np.empty((count, size + more), int)
        for row in range(count):
            at = int(rng.integers(size))
            piece = string[at : at + int(rng.choice([1, 2, 3, 1 + size // 3]))]
            strings[row] = np.concatenate([string[:at], np.resize(piece, more), string[at:]])
            changed = rng.integers(size + more, size=rng.integers(not more, 3))
            strings[row, changed] = rng.integers(self._symbols, size=len(changed))
        return strings


def up_to(batches: Iterator[Batch], symbols: int) -> Iterator[Batch]:
    while symbols > 0 and (batch := next(batches, None)) is not None:
        symbols -= batch.size + 32  # a call costs about as much as so many more
        yield batch
