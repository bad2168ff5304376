"""Search for a proof: cover the reachable states with boxes until none has to grow.

Each box is pushed down the tree of inputs. A branch ends when its image lies in a box, or has
contracted enough to be filed under the nearest one, which grows to hold it and is pushed again.
Nothing here has to be trusted, since the checker has the last word.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from statewise.verification.budget import Budget
from statewise.verification.checker import Proof, rows_at_once
from statewise.verification.dynamics import Dynamics
from statewise.verification.enclosure import Enclosure, Floats
from statewise.verification.question import NONE, Duties

DECIMALS = 1e6  # boxes are rounded outward, which keeps certificates short
CLEARANCE = 1e-9  # so that a check on another processor, which rounds differently, agrees
SATURATED = 3.0  # past this, tanh hardly tells cell states apart
OVERSHOOT, RUNAWAY = 0.1, 1.0  # shares of a box's width
GRU_CAUTION = 0.2  # its units move slowly, so an overshoot is slow to be taken back
LEAST_OVERSHOOT = 0.05  # a share of the spacing


class Grain(NamedTuple):
    spacing: float  # how far apart the boxes start
    depth: int  # the longest branch


class TooCoarseError(Exception):
    """Boxes of this grain grew until they held a wrong answer."""


def step_price(dynamics: Dynamics, rows: int) -> float:
    values = len(dynamics.start)
    return 500 + rows * (0.8 * values + 0.018 * values**2)


class Cover:
    def __init__(self, dynamics: Dynamics, duties: Duties, grain: Grain) -> None:
        self.dynamics, self.duties, self.grain = dynamics, duties, grain
        start = dynamics.start[None]
        self.duty = np.zeros(1, np.int64)
        self.low, self.high, self.anchor = start.copy(), start.copy(), self._warp(start)
        self.trees: list[list[Any]] = [[]]
        self.stale = {0: None}  # the boxes to push, in order

    def _warp(self, states: Floats) -> Floats:
        """Distances are taken here: far from zero, one cell state is much like another."""
        warped, units = states.copy(), self.dynamics.units
        warped[:, units:] = SATURATED * np.tanh(states[:, units:] / SATURATED)
        return np.arcsinh(warped) if self.dynamics.cell == "rnn_relu" else warped

    @np.errstate(all="ignore")
    def close(self, budget: Budget) -> Proof:
        """Can be called again after the budget ran out."""
        size = rows_at_once(self.dynamics, self.duties)
        while self.stale:
            boxes = [box for box, _ in zip(self.stale, range(size), strict=False)]
            for box in boxes:
                del self.stale[box]
            try:
                self._push(boxes, size, budget)
            except BaseException:
                self.stale |= dict.fromkeys(boxes)
                raise
        return self._reachable()

    def _push(self, boxes: list[int], size: int, budget: Budget) -> None:
        dynamics, duties = self.dynamics, self.duties
        roots: list[list[Any]] = [[] for _ in boxes]
        pending = [(Enclosure.box(self.low[boxes], self.high[boxes]), self.duty[boxes], roots, 1)]
        while pending:
            states, at, nodes, depth = pending.pop()
            rows, tokens = np.nonzero(duties.moves[at] != NONE)
            budget.spend(step_price(dynamics, len(rows)) + len(rows) * len(self.duty) / 1000)
            states, at = dynamics.step(states[rows], tokens), duties.moves[at[rows], tokens]
            if not dynamics.answers_rightly(states, duties.signs[at]).all():
                raise TooCoarseError
            if not np.isfinite(states.high - states.low).all():
                raise TooCoarseError
            targets = self._file(states, at, depth >= self.grain.depth)
            branches: list[Any] = [[] if target == NONE else target for target in targets.tolist()]
            for row, branch in zip(rows.tolist(), branches, strict=True):
                nodes[row].append(branch)
            deeper = np.flatnonzero(targets == NONE)
            for part in (deeper[start : start + size] for start in range(0, len(deeper), size)):
                pending.append((states[part], at[part], [branches[row] for row in part], depth + 1))
        for box, tree in zip(boxes, roots, strict=True):
            self.trees[box] = tree

    def _nearest(self, points: Floats, at: NDArray[np.int64]) -> NDArray[np.int64]:
        nearest = np.full(len(points), NONE)
        for state in np.unique(at):
            rows, boxes = np.flatnonzero(at == state), np.flatnonzero(self.duty == state)
            if len(boxes):
                anchors = self.anchor[boxes]
                closeness = points[rows] @ anchors.T - (anchors**2).sum(axis=1) / 2
                nearest[rows] = boxes[closeness.argmax(axis=1)]
        return nearest

    def _file(self, states: Enclosure, at: NDArray[np.int64], last: bool) -> NDArray[np.int64]:
        """For each row, the box that now holds it, or NONE if it should be pushed further."""
        spacing, bound = self.grain.spacing, self.dynamics.cell_bound
        low = np.maximum(states.low - CLEARANCE * (1 + abs(states.low)), -bound)
        high = np.minimum(states.high + CLEARANCE * (1 + abs(states.high)), bound)
        below, above = self._warp(low), self._warp(high)
        points = (below + above) / 2
        targets = self._nearest(points, at)
        inside = (targets != NONE) & (
            (self.low[targets] <= low) & (high <= self.high[targets])
        ).all(axis=1)
        ripe = ~inside & (last | ((above - below).max(axis=1) <= 2 * spacing))
        near = (targets != NONE) & (abs(points - self.anchor[targets]).max(axis=1) <= spacing)

        homeless = np.flatnonzero(ripe & ~near)
        founders: list[int] = []
        while len(homeless):
            first = homeless[0]
            close = abs(points[homeless] - points[first]).max(axis=1) <= spacing
            close &= at[homeless] == at[first]
            targets[homeless[close]] = len(self.duty) + len(founders)
            founders.append(first)
            homeless = homeless[~close]
        if founders:
            self.duty = np.append(self.duty, at[founders])
            self.anchor = np.vstack([self.anchor, points[founders]])
            self.low = np.vstack([self.low, np.full_like(low[founders], np.inf)])
            self.high = np.vstack([self.high, np.full_like(low[founders], -np.inf)])
            self.trees += [[] for _ in founders]
        if ripe.any():
            self._grow(targets[ripe], low[ripe], high[ripe])
        return np.where(inside | ripe, targets, NONE)

    def _grow(self, targets: NDArray[np.int64], low: Floats, high: Floats) -> None:
        """Overshoot on each side that moves, or a slow drift would take forever to close."""
        boxes, places = np.unique(targets, return_inverse=True)
        old_low, old_high = self.low[boxes], self.high[boxes]
        new_low, new_high = old_low.copy(), old_high.copy()
        np.minimum.at(new_low, places, low)
        np.maximum.at(new_high, places, high)
        width = new_high - new_low
        self.low[boxes] = np.where(new_low < old_low, -self._overshot(-new_low, width), old_low)
        self.high[boxes] = np.where(new_high > old_high, self._overshot(new_high, width), old_high)
        self.stale |= dict.fromkeys(boxes.tolist())

    def _overshot(self, end: Floats, width: Floats) -> Floats:
        """A little above `end`, or far above for a cell state that is saturated anyway."""
        extra = np.where(
            end > SATURATED, RUNAWAY * width, OVERSHOOT * np.minimum(width, 2 * SATURATED)
        )
        extra += LEAST_OVERSHOOT * self.grain.spacing
        caution = GRU_CAUTION if self.dynamics.cell == "gru" else 1
        raised = np.minimum(end + caution * extra, self.dynamics.cell_bound)
        if self.dynamics.cell != "rnn_relu":  # hidden states hardly pass 1
            hidden = np.s_[:, : self.dynamics.units]
            raised[hidden] = np.minimum(raised[hidden], np.maximum(end[hidden], 1) + 0.002)
        return np.ceil(raised * DECIMALS) / DECIMALS

    def _reachable(self) -> Proof:
        """Without the boxes that no tree names any more."""
        numbers = {0: 0}
        order = [0]

        def renumbered(branch: Any) -> Any:
            if isinstance(branch, list):
                return [renumbered(one) for one in branch]
            if branch not in numbers:
                numbers[branch] = len(order)
                order.append(branch)
            return numbers[branch]

        trees = [renumbered(self.trees[box]) for box in order]
        return Proof(self.duty[order], self.low[order], self.high[order], trees)
