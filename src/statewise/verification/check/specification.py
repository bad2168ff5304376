"""What is asked of a network: a language, and the conventions that weights do not show."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from statewise.languages.automaton import Automaton
from statewise.networks.recogniser import Recogniser
from statewise.networks.state_dicts import read_network
from statewise.verification.check.conventions import Conventions

NONE = -1


class Duties(NamedTuple):
    """An automaton over the network's own tokens, which starts in state 0."""

    moves: NDArray[np.int64]  # [state, token]: the next state, or NONE if the token cannot come
    signs: NDArray[np.int64]  # the score must be above zero at 1, and must not be at -1; 0 is free


def answer_of(score: float, accept_class: int) -> bool | None:
    """Does it accept? NaN neither accepts nor rejects, so it is wrong on every string."""
    return None if math.isnan(score) else (score > 0) == accept_class


@dataclass(frozen=True)
class Specification:
    network: Recogniser
    automaton: Automaton
    conventions: Conventions
    encoding: str
    layout: Sequence[str]  # in words, what was read from the tensors
    guesses: Sequence[str]  # and what tensors alone cannot show
    summary: str
    margin: float = 0.0  # by which a proof must keep every score away from zero

    @cached_property
    def _numbers(self) -> dict[str, int]:
        names = self.conventions.inputs or self.automaton.alphabet
        return {name: number for number, name in enumerate(names)}

    @cached_property
    def symbol_tokens(self) -> list[int]:
        return [self._numbers[symbol] for symbol in self.automaton.alphabet]

    @cached_property
    def frame(self) -> tuple[list[int], list[int]]:
        """The tokens read before and after each string."""
        start, end = self.conventions.start, self.conventions.end
        return [self._numbers[start]] if start else [], [self._numbers[end]] if end else []

    def tokens(self, string: Sequence[int]) -> list[int]:
        return [*self.frame[0], *map(self.symbol_tokens.__getitem__, string), *self.frame[1]]

    def accepts(self, string: Sequence[int]) -> bool | None:
        return answer_of(self.network.score(self.tokens(string)), self.conventions.accept_class)

    @cached_property
    def signs(self) -> NDArray[np.int64]:
        """The sign that the score should have in each state of the language's automaton."""
        return np.where(np.array(self.automaton.accepting) == self.conventions.accept_class, 1, -1)

    @cached_property
    def duties(self) -> Duties:
        """The states: before the start token, the empty string, the language's, and two ends."""
        (before, after), first = self.frame, len(self.frame[0])
        transitions = np.array(self.automaton.transitions) + first + 1
        own = slice(first + 1, first + 1 + len(transitions))
        moves = np.full((own.stop + 2, len(self._numbers)), NONE)
        signs = np.zeros(len(moves), np.int64)
        moves[0, before] = 1
        moves[first, self.symbol_tokens] = transitions[0]
        moves[own, self.symbol_tokens] = transitions
        if after:
            moves[own, after[0]] = own.stop + (self.signs > 0)
            signs[own.stop :] = -1, 1
        else:
            signs[own] = self.signs
        return Duties(moves, signs)

    @property
    def as_read(self) -> str:
        return f"the network as read ({self.summary})"

    def assumptions(self) -> list[str]:
        conventions = self.conventions
        mapping = ", ".join(f"{name} → {number}" for name, number in self._numbers.items())
        one_logit, first = self.network.head.out_features == 1, conventions.accept_class == 0
        rule = "the logit is {}above 0" if one_logit else "logit 1 is {}above logit 0"
        return [
            *self.layout,
            *self.guesses,
            f"{self.encoding} inputs: {mapping}",
            f"start symbol {conventions.start}" if conventions.start else "no start symbol",
            f"end symbol {conventions.end}" if conventions.end else "no end symbol",
            "it accepts when " + rule.format("not " * first),
        ]


def specify(
    tensors: Mapping[str, Tensor], automaton: Automaton, conventions: Conventions
) -> Specification:
    conventions.check(automaton.alphabet)
    tokens = len(conventions.inputs or automaton.alphabet)
    reading = read_network(tensors, tokens, conventions.nonlinearity)
    return Specification(reading.network, automaton, conventions, *reading[1:])
