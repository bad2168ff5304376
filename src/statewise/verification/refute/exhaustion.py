"""Run the user's own network on every string, a length at a time."""

from contextlib import suppress

import numpy as np

from statewise.languages.automaton import String
from statewise.languages.predicate import Predicate
from statewise.verification.budget import Budget, OutOfBudgetError
from statewise.verification.refute.query_search import CLEAR, SYMBOLS_AT_ONCE
from statewise.verification.subject import NoAnswerError, Subject

MOST_SYMBOLS, LONGEST = 2**27, 1000


def exhaust(subject: Subject, budget: Budget) -> tuple[int, String | None]:
    """The length up to which all were right, and a wrong one if that is what stopped it."""
    spec, automaton, done = subject.spec, subject.spec.automaton, 0
    tested, symbols = isinstance(automaton, Predicate), len(automaton.alphabet)
    transitions = np.zeros((1, symbols), int) if tested else np.array(automaton.transitions)
    judged = ~(np.array(automaton.dead) & spec.predicts)
    strings, at = np.zeros((1, 0), np.int16), np.zeros(1, int)
    with suppress(NoAnswerError, OutOfBudgetError):
        while done < LONGEST and (done + 1) * len(at) * symbols <= MOST_SYMBOLS:
            rows, last = np.nonzero(judged[transitions[at]])
            strings = np.column_stack([strings[rows], last.astype(np.int16)])
            at, size = transitions[at[rows], last], SYMBOLS_AT_ONCE // 8 // (done + 1)
            for some in (slice(first, first + size) for first in range(0, len(at), size)):
                budget.spend(100 + strings[some].size)
                states = [*map(automaton.state_after, strings[some])] if tested else at[some]
                margins = spec.margins(subject.logits(spec.tokens(strings[some]))[:, -1], states)
                for string in map(tuple, strings[some][margins < CLEAR].tolist()):
                    budget.spend(100 + 5 * len(string))
                    if subject.margin(string) <= 0:  # alone, it may round otherwise
                        return done, string
            done += 1
    return done, None
