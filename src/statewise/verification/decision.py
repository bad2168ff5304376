"""Decide: let the searches for a counterexample and for a proof take turns."""

import itertools
from typing import NamedTuple

from statewise.languages.automaton import String
from statewise.verification.budget import Budget
from statewise.verification.check.checker import Proof
from statewise.verification.prove.prover import Prover
from statewise.verification.refute.refuters import Refuter

FIRST_TURN = 60_000  # steps
GROWTH = 2.5
LAST_EFFORT = 9
SHRINKING = 1_000_000


class Decision(NamedTuple):
    """With neither, the answer is unknown."""

    counterexample: String | None = None
    proof: Proof | None = None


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
