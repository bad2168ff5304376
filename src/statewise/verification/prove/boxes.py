"""Boxes of network states that grow to hold what is filed under them.

Each has an anchor, and a spacing: it takes images that lie that near and are about that small.
An emptied box keeps both, and so marks a place where the cover has to be fine.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from statewise.verification.check.dynamics import Dynamics
from statewise.verification.check.enclosure import Enclosure, Floats
from statewise.verification.check.graph import Graph
from statewise.verification.check.specification import NONE

Numbers = NDArray[np.int64]
COARSEST = 1.0
GRADING = 0.5  # far from fine boxes, a new one's spacing is this share of the distance
DECIMALS = 1e6  # boxes are rounded outward, which keeps certificates short
CLEARANCE = 1e-9  # so that a check on another processor, which rounds differently, agrees
SATURATED = 3.0  # past this, tanh hardly tells cell states apart
OVERSHOOT, RUNAWAY = 0.05, 1.0  # shares of a box's width
LEAST_LIMIT = 2**24  # a cell state stops at a power of two, from here up
LEAST_OVERSHOOT = 0.05  # a share of the spacing


def _made_by(graph: Graph, *operators: str) -> NDArray[np.bool_]:
    makers = graph.owners[graph.following]
    return np.array([graph.nodes[one].operator in operators for one in makers])


def held_in(graph: Graph) -> NDArray[np.bool_]:
    """The parts of the state that can be kept as they were, with no rounding."""
    return _made_by(graph, "maximum", "state")


class Boxes:
    """Box 0 is the network's initial state."""

    def __init__(self, dynamics: Dynamics, duties: int) -> None:
        graph, start = dynamics.graph, dynamics.start[None]
        self._cells, self._held = _made_by(graph, "limit"), held_in(graph)  # an LSTM's cells count
        around, every = np.ones((graph.tokens, start.size)), np.arange(graph.tokens)
        with np.errstate(all="ignore"):
            images = dynamics.step(Enclosure.box(-around, around), every, 0 * every)[0]
        self._squashed = (images.size.max(axis=0) < 1.001) & ~self._cells
        self.duty, self.spacing = np.zeros(1, np.int64), np.full(1, COARSEST)
        self.low, self.high = start - graph.start_error, start + graph.start_error
        self._anchor = self.warp(start)
        self.weights = np.ones((duties, start.size))  # of distances; set before anything is filed
        self.stale = {0}  # those that must be pushed again

    def empty(self, boxes: Sequence[int]) -> None:
        self.low[boxes], self.high[boxes] = np.inf, -np.inf

    def warp(self, states: Floats) -> Floats:
        """Distances are taken here: far from zero, one cell state is much like another."""
        others = np.where(self._cells, SATURATED * np.tanh(states / SATURATED), np.arcsinh(states))
        return np.where(self._squashed, states, others)

    def _cleared(self, end: Floats) -> Floats:
        exact = self._held | (self._cells & (end >= LEAST_LIMIT) & (np.frexp(end)[0] == 0.5))
        return np.where(exact, end, end + CLEARANCE * (1 + abs(end)))

    def _nearest(self, points: Floats, at: Numbers) -> Numbers:
        nearest = np.full(len(points), NONE)
        for state in np.unique(at):
            rows, boxes = np.flatnonzero(at == state), np.flatnonzero(self.duty == state)
            if len(boxes):
                anchors = self._anchor[boxes]
                closeness = points[rows] @ anchors.T - (anchors**2).sum(axis=1) / 2
                nearest[rows] = boxes[closeness.argmax(axis=1)]
        return nearest

    def file(self, states: Enclosure, at: Numbers, forced_from: Floats) -> Numbers:
        """For each row, the box that now holds it, or NONE if it is too wide for that place.

        A place whose spacing is `forced_from` or more takes the row however wide it is.
        """
        low, high = -self._cleared(-states.low), self._cleared(states.high)
        below, above = self.warp(low) * self.weights[at], self.warp(high) * self.weights[at]
        points = (below + above) / 2
        targets = self._nearest(points, at)
        found = targets != NONE
        inside = found & ((self.low[targets] <= low) & (high <= self.high[targets])).all(axis=1)
        distance = np.where(found, abs(points - self._anchor[targets]).max(axis=1), np.inf)
        spacing = np.clip(GRADING * distance, self.spacing[targets], COARSEST)
        ripe = ~inside & (((above - below).max(axis=1) <= 2 * spacing) | (spacing >= forced_from))

        homeless = np.flatnonzero(ripe & (distance > self.spacing[targets]))
        founders: list[int] = []
        while len(homeless):
            first = homeless[0]
            close = abs(points[homeless] - points[first]).max(axis=1) <= spacing[first]
            close &= at[homeless] == at[first]
            targets[homeless[close]] = len(self.duty) + len(founders)
            founders.append(first)
            homeless = homeless[~close]
        if founders:
            self.duty = np.append(self.duty, at[founders])
            self.spacing = np.append(self.spacing, spacing[founders])
            self._anchor = np.vstack([self._anchor, points[founders]])
            self.low = np.vstack([self.low, np.full_like(low[founders], np.inf)])
            self.high = np.vstack([self.high, np.full_like(low[founders], -np.inf)])
        if ripe.any():
            self._grow(targets[ripe], low[ripe], high[ripe])
        return np.where(inside | ripe, targets, NONE)

    def _grow(self, targets: Numbers, low: Floats, high: Floats) -> None:
        """Overshoot on each side that moves, or a slow drift would take forever to close."""
        boxes, places = np.unique(targets, return_inverse=True)
        old_low, old_high = self.low[boxes], self.high[boxes]
        new_low, new_high = old_low.copy(), old_high.copy()
        np.minimum.at(new_low, places, low)
        np.maximum.at(new_high, places, high)
        sizes = new_high - new_low, self.spacing[boxes, None] / self.weights[self.duty[boxes]]
        self.low[boxes] = np.where(new_low < old_low, -self._overshot(-new_low, *sizes), old_low)
        self.high[boxes] = np.where(new_high > old_high, self._overshot(new_high, *sizes), old_high)
        self.stale.update(boxes.tolist())

    def _overshot(self, end: Floats, width: Floats, spacing: Floats) -> Floats:
        """A little above `end`, or far above for a cell state that is saturated anyway."""
        extra = np.where(
            end > SATURATED, RUNAWAY * width, OVERSHOOT * np.minimum(width, 2 * SATURATED)
        )
        extra += LEAST_OVERSHOOT * spacing
        raised = np.where(
            self._squashed, np.minimum(end + extra, np.maximum(end, 1) + 0.002), end + extra
        )
        limits = np.exp2(np.ceil(np.log2(np.maximum(end, LEAST_LIMIT))))
        raised = np.where(
            self._cells & (raised > LEAST_LIMIT), limits, np.ceil(raised * DECIMALS) / DECIMALS
        )
        # Boxes pass a held value round, so any overshoot would grow for ever. A grid has an end.
        grid = np.exp2(np.floor(np.log2(LEAST_OVERSHOOT * spacing)))
        return np.where(self._held, np.ceil(end / grid) * grid, raised)
