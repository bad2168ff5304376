"""Search for a proof: cover the reachable states with boxes until none has to grow.

Each box is pushed down the tree of inputs. A branch ends when its image lies in a box, or has
contracted enough to be filed under one, which grows to hold it and is pushed again. A box that
may give a wrong answer is emptied and its spacing cut, so the cover is fine only where it must be.
Nothing here has to be trusted, since the checker has the last word.
"""

from typing import Any

import numpy as np

from statewise.verification.budget import Budget
from statewise.verification.check.checker import Proof, rows_at_once
from statewise.verification.check.dynamics import Dynamics
from statewise.verification.check.enclosure import Enclosure
from statewise.verification.check.specification import NONE, Duties
from statewise.verification.prove.boxes import Boxes, Numbers
from statewise.verification.prove.influence import influences
from statewise.verification.prove.intervals import Intervals

MOST_NODES = 200  # of one box's tree, roughly: a thin tree may be deep, and a bushy one may not
REFINEMENT = 2.0
FINEST = 1e-5


class StuckError(Exception):
    """No finer cover would help."""


def step_price(dynamics: Dynamics, states: Enclosure) -> float:
    rows, _, terms = states.terms.shape
    return float(150 + 25 * dynamics.nodes + rows * dynamics.width * (0.11 + 0.0017 * terms))


class Cover:
    def __init__(self, dynamics: Dynamics, duties: Duties) -> None:
        self._dynamics, self._duties, self._boxes = (
            dynamics,
            duties,
            Boxes(dynamics, len(duties.moves)),
        )
        self._size = rows_at_once(dynamics, duties)
        self._trees: dict[int, list[Any]] = {}
        self._leaves: dict[int, set[int]] = {}  # the boxes that each tree names

    def weigh(self, budget: Budget) -> None:
        """Before the search: let boxes be wide in the numbers that matter little."""
        intervals = Intervals(self._dynamics.graph, self._duties.wanted)
        self._boxes.weights = influences(intervals, self._duties, self._boxes.warp, budget)

    @property
    def duty(self) -> Numbers:
        return self._boxes.duty

    @np.errstate(all="ignore")
    def close(self, budget: Budget) -> Proof:
        """Can be called again after the budget ran out."""
        boxes = self._boxes
        while stale := self._stale(budget):
            boxes.stale.update(stale)  # an emptied box may be filled again before they are pushed
            failed: list[int] = []
            try:
                for start in range(0, len(stale), self._size):
                    failed += self._push(stale[start : start + self._size], budget)
            finally:
                boxes.spacing[failed] /= REFINEMENT
                self._clear(failed)
            if 0 in failed or boxes.spacing.min() < FINEST:
                raise StuckError
        return self._proof()

    def _reached(self) -> list[int]:
        order, seen = [0], {0}
        for box in order:
            new = self._leaves.get(box, set()) - seen
            order += sorted(new)
            seen |= new
        return order

    def _clear(self, boxes: list[int]) -> None:
        self._boxes.empty(boxes)
        for box in boxes:
            self._leaves.pop(box, None)

    def _stale(self, budget: Budget) -> list[int]:
        """The boxes that grew, or that name an emptied one. Those out of reach are emptied."""
        boxes, reached = self._boxes, self._reached()
        budget.spend(len(reached) + len(boxes.duty) / 4)
        empty = set(np.flatnonzero(boxes.low[:, 0] > boxes.high[:, 0]).tolist())
        self._clear(sorted(set(range(len(boxes.duty))).difference(reached, empty)))
        return [
            box
            for box in reached
            if box not in empty and (box in boxes.stale or not empty.isdisjoint(self._leaves[box]))
        ]

    def _push(self, chosen: list[int], budget: Budget) -> list[int]:
        """Give each box a new tree, and return those that have none at their spacing."""
        boxes, dynamics, duties = self._boxes, self._dynamics, self._duties
        roots, count = np.array(chosen), len(chosen)
        trees: list[list[Any]] = [[] for _ in chosen]
        leaves: list[set[int]] = [set() for _ in chosen]
        used, failed = np.zeros(count, int), np.zeros(count, bool)
        low, high = boxes.low[roots], boxes.high[roots]
        pending = [(Enclosure.box(low, high), boxes.duty[roots], np.arange(count), trees)]
        while pending:
            states, at, owners, nodes = pending.pop()
            rows, tokens = np.nonzero(duties.moves[at] != NONE)
            if not len(rows):
                continue
            states, at, owners = states[rows], duties.moves[at[rows], tokens], owners[rows]
            budget.spend(step_price(dynamics, states) + len(rows) * len(boxes.duty) / 1000)
            states, right = dynamics.step(states, tokens, duties.kinds[at])
            failed[owners[~(right & np.isfinite(states.high - states.low).all(axis=1))]] = True
            if len(kept := np.flatnonzero(~failed[owners])) < len(rows):
                states, at, owners, rows = states[kept], at[kept], owners[kept], rows[kept]

            used += np.bincount(owners, minlength=count)
            last = used[owners] > MOST_NODES
            # Forcing an image on a finer box would only get that one refined, and not the culprit.
            targets = boxes.file(states, at, np.where(last, boxes.spacing[roots[owners]], np.inf))
            failed[owners[last & (targets == NONE)]] = True
            branches: list[Any] = [[] if target == NONE else target for target in targets.tolist()]
            for row, owner, branch in zip(rows.tolist(), owners.tolist(), branches, strict=True):
                nodes[row].append(branch)
                if branch != []:
                    leaves[owner].add(branch)
            deeper = np.flatnonzero((targets == NONE) & ~failed[owners])
            cuts = np.searchsorted(owners[deeper], owners[deeper][:: self._size])
            for part in np.split(deeper, np.unique(cuts))[1:]:  # each tree stays in one part
                pending.append((states[part], at[part], owners[part], [branches[i] for i in part]))

        self._trees.update(zip(chosen, trees, strict=True))
        self._leaves.update(zip(chosen, leaves, strict=True))
        as_pushed = ((boxes.low[roots] == low) & (boxes.high[roots] == high)).all(axis=1)
        boxes.stale.difference_update(roots[as_pushed].tolist())
        too_coarse: list[int] = roots[failed].tolist()
        return too_coarse

    def _proof(self) -> Proof:
        boxes, order = self._boxes, self._reached()
        numbers = {box: number for number, box in enumerate(order)}

        def renumbered(branch: Any) -> Any:
            return list(map(renumbered, branch)) if isinstance(branch, list) else numbers[branch]

        trees = [renumbered(self._trees[box]) for box in order]
        return Proof(boxes.duty[order], boxes.low[order], boxes.high[order], trees)
