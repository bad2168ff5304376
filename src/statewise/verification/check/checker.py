"""Check a proof, with no search.

A proof is a list of regions: boxes of network states, each tied to a state of the duties. Region
0 holds the start. Each region has a tree with a branch for every token that can come next. The
checker pushes the box down its tree, requires the right answer at every node, and requires each
leaf to lie inside the region that it names. By induction on the length of a string, every run of
the network stays on these trees, and so answers rightly.

To audit a proof, read this file, dynamics.py, bounds.py, enclosure.py and specification.py.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from statewise.verification.check.dynamics import Dynamics
from statewise.verification.check.enclosure import Enclosure, Floats
from statewise.verification.check.specification import NONE, Duties

TERMS_AT_ONCE = 100_000


class Proof(NamedTuple):
    duty: NDArray[np.int64]  # [region]
    low: Floats  # [region, state value]
    high: Floats
    # A tree lists a branch for each token that can come. A branch is a region's number or a tree.
    trees: Sequence[list[Any]]


class ProofError(Exception):
    """The proof does not hold. The message says where."""


def _require(holds: Any, otherwise: str) -> None:
    if not np.all(holds):  # comparisons with NaN are false, so NaN fails
        raise ProofError(otherwise)


def rows_at_once(dynamics: Dynamics, duties: Duties) -> int:
    """As many as keep a step's arrays in the processor's cache."""
    return max(
        1,
        TERMS_AT_ONCE
        // (
            max(len(dynamics.start), 12)
            * max(len(dynamics.start), dynamics.width // 7, 12)
            * duties.moves.shape[1]
        ),
    )


@np.errstate(all="ignore")
def check_proof(
    proof: Proof,
    dynamics: Dynamics,
    duties: Duties,
    spend: Callable[[Enclosure], None] = lambda _: None,
) -> None:
    """Return if the proof holds, and raise ProofError if not. `spend` hears of the work."""
    duty, low, high, trees = proof
    count = len(trees)
    _require(
        low.shape == high.shape == (count, len(dynamics.start)), "the regions have the wrong size"
    )
    _require(count > 0 and duty.shape == (count,), "there is no region")
    _require((duty >= 0) & (duty < len(duties.kinds)), "a region names no state of the automaton")
    _require((low <= high) & np.isfinite(high - low), "a region is empty or unbounded")
    doubt = dynamics.graph.start_error
    at_start = (low[0] <= dynamics.start - doubt) & (dynamics.start + doubt <= high[0])
    _require(at_start & (duty[0] == 0), "region 0 does not hold the start")

    size = rows_at_once(dynamics, duties)
    for first in range(0, count, size):
        some = slice(first, first + size)
        pending = [(Enclosure.box(low[some], high[some]), duty[some], trees[some])]
        while pending:
            states, at, nodes = pending.pop()
            possible = duties.moves[at] != NONE
            _require(possible.sum(axis=1) == list(map(len, nodes)), "a tree lacks a branch")
            rows, tokens = np.nonzero(possible)
            if not len(rows):
                continue
            spend(states := states[rows])
            at = duties.moves[at[rows], tokens]
            states, right = dynamics.step(states, tokens, duties.kinds[at])
            _require(right, "an answer may be wrong")

            branches = [branch for node in nodes for branch in node]
            inner = np.array([isinstance(branch, list) for branch in branches], bool)
            named = [branch for branch in branches if not isinstance(branch, list)]
            _require(
                [type(one) is int and 0 <= one < count for one in named], "a region is missing"
            )
            _require(duty[named] == at[~inner], "a leaf names a region of another automaton state")
            inside = (low[named] <= states.low[~inner]) & (states.high[~inner] <= high[named])
            _require(inside, "a leaf is not inside the region that it names")
            deeper = np.flatnonzero(inner)
            for part in (deeper[start : start + size] for start in range(0, len(deeper), size)):
                pending.append((states[part], at[part], [branches[row] for row in part]))
