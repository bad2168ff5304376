"""Search the product of a network and an automaton for a string that the network gets wrong."""

import itertools
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from statewise.languages.automaton import String
from statewise.languages.sampling import legal_next
from statewise.training.kernels.lanes import LANES, Matrix
from statewise.verification.budget import Budget, OutOfBudgetError
from statewise.verification.check.specification import Specification
from statewise.verification.refute import probes
from statewise.verification.refute.evaluator import Evaluator
from statewise.verification.refute.query_search import CLEAR

Integers = NDArray[np.int64]
STATE_VALUES_AT_ONCE = 2_000_000
LONGEST = 4_000_000
ROAMERS = 128
PERIOD = 120  # most short cycles, of the automaton and of the network, divide it


class Walkers(NamedTuple):
    """Some strings, as the network's and the automaton's states after each."""

    states: Matrix
    at: Integers
    string: Callable[[int], String]


class Searcher:
    """Its searches yield suspects: strings that looked wrong, and have yet to be replayed."""

    def __init__(self, spec: Specification, runner: Evaluator) -> None:
        self.spec, self._runner, self._tokens = spec, runner, spec.symbol_tokens
        self._transitions = np.array(spec.automaton.transitions)
        # Nothing is asked of a language model once its string can be no member.
        self._judged = ~(np.array(spec.automaton.dead) & spec.predicts)
        self._rng = np.random.default_rng(0)
        self._hashing = self._rng.integers(2**62, size=runner.start.size) | 1
        self._start = runner.run(np.array(spec.frame[0], int)[:, None], runner.start)[1]
        self.marginal: String | None = None  # wrong, but not clearly

    def _read(self, symbols: Integers, states: Matrix, budget: Budget) -> tuple[Matrix, Matrix]:
        """The logits after each of [position, string]. With an end token, only after the last."""
        blocks = -(-symbols.shape[1] // LANES)
        budget.spend(70 + len(symbols) * blocks * self._runner.price + 0.03 * symbols.size)
        logits, states = self._runner.run(self._tokens[symbols], states)
        for token in self.spec.frame[1]:
            logits = self._runner.run(np.full((1, len(states)), token), states)[0]
        return logits, states

    def _suspect(
        self, logits: Matrix, visited: Integers, string: Callable[[int, int], String]
    ) -> Generator[String, None, Matrix]:
        """The earliest clear error. `string` gives a walker's string up to a position.

        Returns the last position's margins.
        """
        skipped = len(visited) - len(logits)
        margins = self.spec.margins(logits, visited[skipped:])
        if (wrong := margins <= 0).any():
            clear = margins < -CLEAR
            position, walker = np.argwhere(clear if clear.any() else wrong)[0]
            if clear.any():
                yield string(walker, skipped + position + 1)
            elif self.marginal is None:
                self.marginal = string(walker, skipped + position + 1)
        last: Matrix = margins[-1]
        return last

    def margins(self, strings: Sequence[String], budget: Budget) -> NDArray[Any]:
        """After each whole string. They are all of one length."""
        symbols, states = np.array(strings).T, self._start.repeat(len(strings), 0)
        size = max(1, STATE_VALUES_AT_ONCE // max(states.size, len(strings) * self.spec.outputs))
        for first in range(0, len(symbols), size):
            logits, states = self._read(symbols[first : first + size], states, budget)
        return self.spec.margins(logits[-1], list(map(self.spec.automaton.state_after, strings)))

    def from_start(self) -> Walkers:
        return Walkers(self._start, np.zeros(1, np.int64), lambda _: ())

    def explore(
        self, roots: Walkers, spacing: float, width: int, budget: Budget
    ) -> Iterator[String]:
        """Breadth first, passing over states that round to one already seen at `spacing`.

        A level wider than `width` keeps its least confident states, and others at random.
        """
        seen: set[int] = set()
        levels: list[Integers] = []  # for each kept walker, parent * symbols + symbol
        count = len(self._tokens)

        def string(child: int, _: int) -> String:
            tail = []
            for level in reversed(levels):
                tail.append(child % count)
                child = level[child // count]
            return (*roots.string(child // count), int(child % count), *map(int, reversed(tail)))

        states, at = roots.states, roots.at
        width = max(1, min(width, STATE_VALUES_AT_ONCE // (count * states.shape[1])))
        while len(at):
            symbols = np.tile(np.arange(count), len(at))[None]
            budget.spend(60 + 0.3 * symbols.size)
            logits, states = self._read(symbols, states.repeat(count, 0), budget)
            at = self._transitions[at].ravel()
            margins = yield from self._suspect(logits, at[None], string)
            rounded = (
                np.nan_to_num(np.arcsinh(states) / spacing, posinf=0, neginf=0).round().astype(int)
            )
            keys, first = np.unique(rounded @ self._hashing + at, return_index=True)
            fresh = np.sort(first[[key not in seen for key in keys.tolist()]])
            fresh = fresh[self._judged[at[fresh]]]
            seen.update(keys.tolist())
            if len(fresh) > width:
                doubt = abs(margins[fresh]).argsort(kind="stable")
                others = self._rng.permutation(doubt[width // 2 :])[: width - width // 2]
                fresh = np.sort(fresh[np.append(doubt[: width // 2], others)])
            levels.append(fresh)
            states, at = states[fresh], at[fresh]

    def sample(self, length: int, count: int, budget: Budget) -> Iterator[String]:
        """Every prefix of some drawn strings."""
        count = max(3, min(count, STATE_VALUES_AT_ONCE // (length * self._start.shape[1])))
        budget.spend(length * (40 + 0.15 * count * len(self._tokens) + self._transitions.size / 30))
        strings = probes.drawn(self.spec.automaton, length, count, self._rng)
        for size in sorted(set(map(len, strings))):
            alike = [string for string in strings if len(string) == size]
            symbols = np.array(alike).T
            logits, _ = self._read(symbols, self._start.repeat(len(alike), 0), budget)
            visited = probes.states_along(self._transitions, symbols)
            yield from self._suspect(logits, visited, lambda row, end: alike[row][:end])  # noqa: B023

    def pump(self, cycles_a_state: int, spacing: float, budget: Budget) -> Iterator[String]:
        """Repeat cycles of the automaton for as long as the network's state still drifts.

        Each time that the length doubles, explore from the states reached: a drift often shows
        only in what the network makes of the next few symbols.
        """
        automaton = self.spec.automaton
        budget.spend(200 * min(len(automaton.accepting), 100))
        loops = probes.loops(automaton, cycles_a_state, live_only=self.spec.predicts)
        if not loops:
            return
        entered: dict[String, Matrix] = {(): self._start}
        for way_in, _ in loops:
            if way_in not in entered:
                entered[way_in] = self._read(np.array([way_in]).T, self._start, budget)[1]
        states = np.concatenate([entered[way_in] for way_in, _ in loops])
        periods = np.array([len(cycle) for _, cycle in loops])
        symbol_at, state_after = np.zeros((2, len(loops), periods.max()), np.int64)
        for row, (way_in, cycle) in enumerate(loops):
            symbol_at[row, : len(cycle)] = cycle
            state_after[row, : len(cycle)] = automaton.states_along(way_in + cycle)[len(way_in) :]

        def string(row: int, more: int = 0) -> String:
            way_in, cycle = loops[int(live[row])]
            return way_in + (cycle * ((done + more) // len(cycle) + 1))[: done + more]

        live, done, explored = np.arange(len(loops)), 0, 0
        while len(live) and done < LONGEST:
            fits = STATE_VALUES_AT_ONCE // max(states.size, len(live) * self.spec.outputs)
            count = PERIOD * max(1, min(done, fits, 10_000) // PERIOD)
            phases = (done + np.arange(count))[:, None] % periods[live]
            before, visited = states, state_after[live, phases]
            logits, states = self._read(symbol_at[live, phases], states, budget)
            yield from self._suspect(logits, visited, string)
            done += count
            # The longer the strings, the fewer go on: those that move most, short of saturation.
            moved = abs(np.tanh(states / 3) - np.tanh(before / 3)).max(axis=1)
            drifting = abs(states - before).max(axis=1) > 2e-6
            drifting[np.argsort(-moved, kind="stable")[max(8, 100_000 // done) :]] = False
            ends = np.arange(len(live)) if done >= 2 * explored else np.flatnonzero(~drifting)
            if len(ends):
                explored = done if len(ends) == len(live) else explored
                roots = Walkers(states[ends], visited[-1, ends], lambda row: string(ends[row]))  # noqa: B023
                with suppress(OutOfBudgetError):
                    yield from self.explore(roots, spacing, 200, budget.part(share=0.15))
            live, states = live[drifting], states[drifting]

    def _wander(self, at: Integers, count: int) -> tuple[Integers, Integers]:
        """[position, walker]: symbols and states. Most walkers repeat a pattern of live choices."""
        rng, states = self._rng, len(self._transitions)
        live = legal_next(self.spec.automaton)
        live = np.vstack([live | ~live.any(axis=1, keepdims=True), np.ones_like(live)])
        options, sizes = np.argsort(~live, axis=1, kind="stable"), live.sum(axis=1)
        reckless = states * (rng.random(len(at)) < 0.3 * (not self.spec.predicts))
        periods = rng.choice([1, 1, 2, 3, 4, 5, 6, 8, count], len(at))
        draws = rng.random((count, len(at)))[
            np.arange(count)[:, None] % periods, np.arange(len(at))
        ]
        chosen, visited = np.empty((2, count, len(at)), np.int64)
        for position, draw in enumerate(draws):
            rows = at + reckless
            chosen[position] = options[rows, (draw * sizes[rows]).astype(int)]
            at = visited[position] = self._transitions[at, chosen[position]]
        return chosen, visited

    def roam(self, budget: Budget) -> Iterator[String]:
        """Wander on from the most extreme states found so far, to follow drifts that take turns."""
        rng, size = self._rng, self._start.shape[1]
        directions = np.hstack([np.eye(size)[:, :32], rng.normal(size=(size, 16))])
        directions = np.hstack([directions, -directions]).astype(np.float32)
        states, at, doubt = self._start, np.zeros(1, np.int64), np.full(1, -np.inf, np.float32)
        trails: list[Any] = [None]  # each is the trail before it, and the symbols since

        def string(walker: int, end: int) -> String:
            pieces, trail = [symbols[:end, walker]], trails[parents[walker]]
            while trail:
                trail, piece = trail
                pieces.append(piece)
            return tuple(np.concatenate(pieces[::-1]).tolist())

        for count in itertools.cycle((1, 4, 16, 2, 64, 1, 8, 3, 256)):
            parents = rng.integers(len(at), size=ROAMERS)
            budget.spend(500 + 10 * count + size * (ROAMERS + len(at)) / 20)
            symbols, visited = self._wander(at[parents], count)
            logits, reached = self._read(symbols, states[parents], budget)
            margins = yield from self._suspect(logits, visited, string)
            states, at = np.concatenate([states, reached]), np.append(at, visited[-1])
            doubt = np.append(doubt, -abs(margins))
            trails += [
                (trails[parent], piece)
                for parent, piece in zip(parents, symbols.T.astype(np.uint8), strict=True)
            ]
            # Rounding lets the older, shorter string win unless the new one has really moved.
            heights = np.column_stack([np.arcsinh(states) @ directions, doubt]).round(4)
            groups = (np.flatnonzero(at == state) for state in np.unique(at))
            kept = np.unique(
                np.concatenate([rows[heights[rows].argmax(axis=0)] for rows in groups])
            )
            states = states[kept]
            at = at[kept]
            doubt = doubt[kept]
            trails = [trails[row] for row in kept]
