"""Learn the automaton or the Moore machine that a network behaves as.

AALpy's Kearns-Vazirani learner proposes automata. The search for counterexamples, pointed at
each proposal in place of the language, finds where the recogniser departs from it.
"""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from aalpy.base import SUL, Oracle
from aalpy.learning_algs import run_KV

from statewise.languages.automaton import Automaton, String
from statewise.languages.automaton_files import from_aalpy
from statewise.languages.paths import shortest_difference
from statewise.networks.arithmetic import fixed_arithmetic
from statewise.support.errors import InputError
from statewise.verification.budget import Budget, OutOfBudgetError
from statewise.verification.decision import FIRST_TURN, GROWTH, SHRINKING
from statewise.verification.refute.refuters import Refuter, refuter_of
from statewise.verification.subject import NoAnswerError, Subject

LONGEST_DEPARTURE = 1000  # to fit a longer one would take a state for nearly every symbol
EFFORTS = 4


class Extraction(NamedTuple):
    automaton: Automaton  # the last one proposed
    fits: bool  # the search found no string on which the recogniser departs from it
    departure: String | None  # such a string, if one is known
    difference: String | None  # the shortest on which the automaton and the language differ


class _NoFitError(Exception):
    pass


class _Queries(SUL):  # type: ignore[misc]
    """The learner reads only the last answer of a query, so one pass gives it."""

    def __init__(self, answers: Callable[[String], int | None], empty: int, budget: Budget) -> None:
        super().__init__()

        @functools.cache
        def answer(string: String) -> int:
            budget.spend(80 + 5 * len(string))
            if (found := answers(string) if string else empty) is None:  # NaN, or a tie
                raise _NoFitError
            return found

        self._answer = answer

    def query(self, word: String) -> list[int]:
        return [self._answer(tuple(word))]

    def pre(self) -> None:
        self._read: String = ()

    def step(self, letter: int) -> int:
        self._read += (letter,)
        return self._answer(self._read)

    def post(self) -> None:
        self.pre()


class _Departures(Oracle):  # type: ignore[misc]
    def __init__(
        self,
        language: Automaton,
        queries: SUL,
        refuter_of: Callable[[Automaton], Refuter],
        limit: int,
        budget: Budget,
    ) -> None:
        super().__init__(list(range(len(language.alphabet))), queries)
        self._language = language
        self._refuter_of = refuter_of
        self._limit = limit
        self._budget = budget
        self.proposal = language
        self.departure: String | None = None

    def _find(self, refuter: Refuter) -> String | None:
        # A recogniser that is nearly right departs from a poor proposal where the language does.
        hint = shortest_difference(refuter.spec.automaton, self._language)
        if hint and refuter.replays(hint):
            return hint
        for effort in range(EFFORTS):
            turn = self._budget.part(FIRST_TURN * GROWTH**effort, share=0.5 if effort else 1)
            if string := refuter.search(effort, turn):
                return refuter.shrink(string, self._budget.part(SHRINKING, share=0.5))
            if not effort:  # a proposal stands only if at least this search was not cut short
                self._budget.spend(FIRST_TURN / 10)
        return refuter.last_resort()

    def find_cex(self, hypothesis: Any) -> String | None:
        if hypothesis.size > self._limit:
            raise _NoFitError
        self.proposal = from_aalpy(hypothesis, self._language).minimal()
        self.departure = None
        self.departure = self._find(self._refuter_of(self.proposal))
        if self.departure and len(self.departure) > LONGEST_DEPARTURE:
            raise _NoFitError
        return self.departure


@fixed_arithmetic()
@np.errstate(all="ignore")
def extract(subject: Subject, budget: Budget, most_states: int) -> Extraction:
    """The empty string is outside every verdict, so it takes the language's answer."""
    spec, language = subject.spec, subject.spec.automaton
    if spec.predicts:
        raise InputError("extract learns a recogniser or a machine, and not a language model")
    _ = language.transitions  # which a language without an automaton refuses
    with budget.paused():
        refuter_of(subject, spec)

    def against(proposal: Automaton) -> Refuter:
        return refuter_of(subject, dataclasses.replace(spec, automaton=proposal))

    queries = _Queries(
        lambda string: spec.answer(subject.after(string)), language.labels[0], budget
    )
    oracle = _Departures(language, queries, against, most_states, budget)
    try:
        run_KV(
            oracle.alphabet, queries, oracle, "moore", cache_and_non_det_check=False, print_level=0
        )
        fits = True
    except (NoAnswerError, OutOfBudgetError, _NoFitError):
        fits = False
    return Extraction(
        oracle.proposal, fits, oracle.departure, shortest_difference(oracle.proposal, language)
    )
