"""Go on searching for a proof, a turn at a time."""

from contextlib import suppress
from functools import cached_property

import numpy as np

from statewise.verification.budget import Budget, OutOfBudgetError
from statewise.verification.check.checker import Proof, ProofError, check_proof
from statewise.verification.check.dynamics import Dynamics
from statewise.verification.check.graph import Graph
from statewise.verification.check.specification import Duties, Specification
from statewise.verification.prove.cover import Cover, StuckError, step_price
from statewise.verification.prove.intervals import Intervals
from statewise.verification.prove.threads import one_blas_thread
from statewise.verification.prove.unfolding import CLEARANCES, Unfolding

MOST_VALUES = 2**24  # in a step of all edges


def _checked(proof: Proof, dynamics: Dynamics, duties: Duties, budget: Budget) -> Proof:
    check_proof(proof, dynamics, duties, lambda x: budget.spend(step_price(dynamics, x)))
    return proof


def proof_on(regions: Unfolding, dynamics: Dynamics, budget: Budget) -> Proof:
    """With ever more room for rounding, until the checker accepts it. Raises ProofError."""
    intervals, failure = Intervals(dynamics.graph, regions.duties.wanted), "the boxes do not close"
    for clearance in CLEARANCES:
        if not (proof := regions.close(intervals, budget, clearance)):
            break
        try:
            return _checked(proof, dynamics, regions.duties, budget)
        except ProofError as error:
            failure = str(error)
    raise ProofError(failure)


class Prover:
    """Returns a proof only after the checker has accepted it."""

    def __init__(self, spec: Specification, graph: Graph) -> None:
        self._dynamics, self._duties = Dynamics(graph, spec.duties.wanted), spec.duties
        self._cover, self._stuck, self._turns = Cover(self._dynamics, self._duties), False, 0

    @cached_property
    def _untried(self) -> list[Unfolding]:
        """Those that a repair uses, so that what it writes is proved again."""
        if self._duties.moves.size * self._dynamics.width > MOST_VALUES:
            return []
        ladder = [*Unfolding.ladder(self._duties)]
        return [*dict.fromkeys([ladder[0], ladder[-1]])]

    @one_blas_thread()
    def advance(self, turn: Budget, whole: Budget) -> Proof | None:
        """Search within `turn`, going on from the last call. Checks may use the `whole`."""
        self._turns += 1
        dynamics, duties = self._dynamics, self._duties
        try:
            while self._turns > 1 and self._untried:
                with suppress(ProofError):
                    return proof_on(self._untried.pop(0), dynamics, whole)
            if self._turns == 2:  # most proofs are found before weighing would pay
                self._cover, self._stuck = Cover(dynamics, duties), False
                self._cover.weigh(whole)
            return (
                None if self._stuck else _checked(self._cover.close(turn), dynamics, duties, whole)
            )
        except OutOfBudgetError:
            return None
        except (StuckError, ProofError):
            self._stuck = True
            return None

    def obstacle(self) -> str:
        """Why there is no proof yet."""
        if self._stuck:
            return (
                "no regions close, however small: some state is held or amplified, with nothing "
                "to correct a rounding error"
            )
        counts = np.bincount(self._cover.duty)
        return (
            f"the budget ran out while {counts.sum():,} regions were still growing, "
            f"{counts.max() / counts.sum():.0%} of them for one state of the automaton"
        )
