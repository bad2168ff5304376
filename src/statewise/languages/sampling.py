"""Draw members and non-members of a language."""

import itertools
from collections.abc import Iterator, Sequence
from random import Random

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from statewise.languages.automaton import Automaton, String
from statewise.languages.predicate import Predicate

EDIT_ATTEMPTS = 20


class Sampler:
    """Uniform over the strings of a given length that the automaton accepts, or rejects."""

    def __init__(self, automaton: Automaton, accepted: bool, longest: int) -> None:
        self._transitions = np.array(automaton.transitions)
        # [symbols left, state]: the log of the number of ways to end well.
        self._ways = np.empty((longest + 1, len(automaton.accepting)))
        self._ways[0] = np.where(np.array(automaton.accepting) == accepted, 0, -np.inf)
        for left in range(longest):
            self._ways[left + 1] = np.logaddexp.reduce(self._ways[left][self._transitions], axis=1)

    def has(self, length: int) -> bool:
        return bool(self._ways[length, 0] > -np.inf)

    def draw(self, length: int, count: int, rng: Generator) -> list[String]:
        """With repeats. Empty if no string has this length."""
        if not self.has(length):
            return []
        states, strings = np.zeros(count, int), np.empty((count, length), int)
        for position in range(length):
            ways = self._ways[length - position - 1][self._transitions[states]]
            strings[:, position] = (ways + rng.gumbel(size=ways.shape)).argmax(axis=1)
            states = self._transitions[states, strings[:, position]]
        return list(map(tuple, strings.tolist()))


class _Tester:
    """A language's own sampler gives its members. Non-members are uniform among all strings."""

    def __init__(self, language: Predicate, accepted: bool) -> None:
        self._language, self._accepted = language, accepted

    def has(self, length: int) -> bool:
        return bool(self.draw(length, 8, np.random.default_rng(0)))

    def draw(self, length: int, count: int, rng: Generator) -> list[String]:
        """It may give fewer than `count`."""
        language, own = self._language, Random(int(rng.integers(2**63)))
        if self._accepted:
            drawn = (language.member(own, length) for _ in range(count))
            return [member for member in drawn if member is not None]
        strings = map(
            tuple, rng.integers(len(language.alphabet), size=(2 * count, length)).tolist()
        )
        return [*itertools.islice(itertools.filterfalse(language.accepts, strings), count)]


def sampler_of(automaton: Automaton, accepted: bool, longest: int) -> Sampler | _Tester:
    if isinstance(automaton, Predicate):
        return _Tester(automaton, accepted)
    return Sampler(automaton, accepted, longest)


def one_edit_away(automaton: Automaton, member: String, rng: Generator) -> String | None:
    """A non-member made by one replacement, insertion or deletion, if a few tries find one."""
    for _ in range(EDIT_ATTEMPTS):
        kind, place, symbol = rng.random(3)
        removed, added = ((1, 1), (0, 1), (1, 0))[int(kind * 3)]
        at = int(place * (len(member) + 1 - removed))
        inserted = (int(symbol * len(automaton.alphabet)),) * added
        edited = member[:at] + inserted + member[at + removed :]
        if edited and not automaton.accepts(edited):
            return edited
    return None


def wrong_endings(automaton: Automaton, members: Sequence[String], rng: Generator) -> list[String]:
    """Non-members made by giving a member the last symbol of another. Nothing earlier shows it."""
    spoiled = (
        member[:-1] + members[other][-1:]
        for member, other in zip(members, rng.permutation(len(members)), strict=True)
    )
    return [string for string in spoiled if not automaton.accepts(string)]


def walks(automaton: Automaton, rng: Generator) -> Iterator[String]:
    """Members of a grammar such as Reber's: each takes legal branches evenly until none is left."""
    legal = [np.flatnonzero(row).tolist() for row in legal_next(automaton)]
    while True:
        state, string = 0, []
        while legal[state]:
            string.append(legal[state][rng.integers(len(legal[state]))])
            state = automaton.transitions[state][string[-1]]
        yield tuple(string)


def legal_next(automaton: Automaton) -> NDArray[np.bool_]:
    """[state, symbol]: can a member still follow?"""
    legal: NDArray[np.bool_] = ~np.array(automaton.dead)[np.array(automaton.transitions)]
    return legal
