"""Decide a question: let the searches for a counterexample and for a proof take turns."""

import itertools
from typing import NamedTuple

from statewise.languages.automaton import String
from statewise.verification import dynamics
from statewise.verification.budget import Budget, OutOfBudgetError
from statewise.verification.checker import Proof, ProofError, check_proof
from statewise.verification.cover import Cover, StuckError, step_price
from statewise.verification.question import Question
from statewise.verification.refuting import Refuter

FIRST_TURN = 60_000  # steps
GROWTH = 2.5
LAST_EFFORT = 9
SHRINKING = 1_000_000


class Decision(NamedTuple):
    """With neither, the answer is unknown."""

    counterexample: String | None = None
    proof: Proof | None = None


class Prover:
    """Returns a proof only after the checker has accepted it."""

    def __init__(self, question: Question) -> None:
        self._dynamics = dynamics.Dynamics(question.network, margin=question.margin)
        self._duties = question.duties
        self._cover: Cover | None = Cover(self._dynamics, self._duties)

    def advance(self, turn: Budget, whole: Budget) -> Proof | None:
        """Search within `turn`, going on from the last call. The check may use the `whole`."""
        if not self._cover:
            return None
        try:
            proof = self._cover.close(turn)
            check_proof(proof, self._dynamics, self._duties, lambda x: whole.spend(step_price(x)))
        except OutOfBudgetError:
            return None
        except (StuckError, ProofError):
            self._cover = None
            return None
        return proof


def decide(refuter: Refuter, prover: Prover | None, budget: Budget) -> Decision:
    """Without a prover, the verdict is refuted or unknown."""
    for effort in itertools.count():
        steps = FIRST_TURN * GROWTH**effort
        searching = budget.part(steps, share=0.4 if prover else 1)
        if string := refuter.search(min(effort, LAST_EFFORT), searching):
            return Decision(refuter.shrink(string, budget.part(SHRINKING)))
        if prover and (proof := prover.advance(budget.part(3 * steps), budget)):
            return Decision(proof=proof)
        if effort and (string := refuter.last_resort()):
            return Decision(string)
        if budget.steps_left < FIRST_TURN or budget.seconds_left <= 0 or effort > 2 * LAST_EFFORT:
            break
    return Decision(refuter.last_resort())
