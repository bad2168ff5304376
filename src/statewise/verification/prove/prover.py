"""Go on searching for a proof, a turn at a time."""

from statewise.verification.budget import Budget, OutOfBudgetError
from statewise.verification.check.checker import Proof, ProofError, check_proof
from statewise.verification.check.dynamics import Dynamics
from statewise.verification.check.graph import Graph
from statewise.verification.check.specification import Specification
from statewise.verification.prove.cover import Cover, StuckError, step_price


class Prover:
    """Returns a proof only after the checker has accepted it."""

    def __init__(self, spec: Specification, graph: Graph) -> None:
        self._dynamics, self._duties = Dynamics(graph, spec.duties.wanted), spec.duties
        self._cover: Cover | None = Cover(self._dynamics, self._duties)

    def advance(self, turn: Budget, whole: Budget) -> Proof | None:
        """Search within `turn`, going on from the last call. The check may use the `whole`."""
        if not self._cover:
            return None
        try:
            proof = self._cover.close(turn)
            check_proof(
                proof,
                self._dynamics,
                self._duties,
                lambda x: whole.spend(step_price(self._dynamics, x)),
            )
        except OutOfBudgetError:
            return None
        except (StuckError, ProofError):
            self._cover = None
            return None
        return proof
