"""Proofs of the simplest shape: a box for each state of the automaton and each recent past."""

from collections.abc import Iterator
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray

from statewise.verification.budget import Budget
from statewise.verification.check.checker import Proof
from statewise.verification.check.specification import NONE, Duties
from statewise.verification.prove.boxes import LEAST_LIMIT, Numbers, held_in
from statewise.verification.prove.intervals import OUTWARD, Intervals

FINE_EDGES, MOST_EDGES = 200, 4096
ROUNDS, FIRST_GRID, COARSENING = 400, 2.0**-13, 1.025
CLEARANCES = 1e-5, 2e-4, 2e-3  # for the rounding that the intervals leave out


class Unfolding:
    """The duties, with each state split into regions. No edge leads back to region 0."""

    def __init__(self, duties: Duties, duty: Numbers, successors: Numbers) -> None:
        """Regions out of reach are dropped."""
        order, numbers = [0], {0: 0, NONE: NONE}
        for region in order:
            for found in successors[region].tolist():
                if numbers.setdefault(found, len(order)) == len(order):
                    order.append(found)
        renumbered = np.full(len(duty) + 1, NONE)
        renumbered[order] = np.arange(len(order))
        self.duties, self.duty, self.successors = duties, duty[order], renumbered[successors[order]]
        self.sources, self.tokens = map(torch.from_numpy, np.nonzero(self.successors != NONE))
        self.targets = torch.from_numpy(self.successors)[self.sources, self.tokens]
        self.kinds = torch.from_numpy(duties.kinds[self.duty])

    @property
    def sinks(self) -> NDArray[np.bool_]:
        """The regions whose state no string leaves, unless by its end."""
        absent = self.successors == NONE
        staying = self.duty[self.successors] == self.duty[:, None]
        return np.asarray((absent | absent.all(axis=1)[self.successors] | staying).all(axis=1))

    def _split(self, by: Numbers) -> Self:
        """Edges into a region go on sharing it only if they have the same number in `by`."""
        keys, places = np.unique([self.targets.numpy(), by], axis=1, return_inverse=True)
        successors = self.successors.copy()
        successors[successors != NONE] = 1 + places
        origins = np.append(0, keys[0])
        return type(self)(self.duties, self.duty[origins], successors[origins])

    @classmethod
    def ladder(cls, duties: Duties) -> Iterator[Self]:
        """By the last token, and then by ever more of the last edges, while they are few."""
        plain = cls(duties, np.arange(len(duties.moves)), duties.moves)
        found = plain._split(plain.tokens.numpy())
        yield found if len(found.tokens) <= MOST_EDGES else plain
        while len(found.tokens) <= FINE_EDGES:
            finer = found._split(np.arange(len(found.tokens)))
            if len(found.tokens) == len(finer.tokens) or len(finer.tokens) > 2 * FINE_EDGES:
                return
            yield (found := finer)

    @torch.no_grad()
    def close(
        self, intervals: Intervals, budget: Budget, clearance: float = CLEARANCES[0]
    ) -> Proof | None:
        """Grow each box to hold its images, until none grows or an answer may be wrong.

        Ends move to a grid that gets coarser, or a slow drift would take forever to close.
        """
        graph, count = intervals.graph, len(self.duty)
        held = torch.from_numpy(held_in(graph))
        ends = intervals.start.new_full((2, count, len(held)), -torch.inf)  # the lower is negated
        ends[:, :1] = intervals.start * OUTWARD
        grown = torch.arange(count) == 0
        for number in range(ROUNDS):
            if not len(edges := grown[self.sources].nonzero()[:, 0]):
                low, high = (ends * OUTWARD).double().numpy()
                low[0], high[0] = graph.start - graph.start_error, graph.start + graph.start_error
                trees = [row[row != NONE].tolist() for row in self.successors]
                return Proof(self.duty, low, high, trees)
            budget.spend(100 + intervals.price(len(edges)))
            targets, boxes = self.targets[edges], ends[:, self.sources[edges]] * OUTWARD
            images, margins = intervals.step(boxes, self.tokens[edges], self.kinds[targets])
            if not (margins.min() > 1e-3 and images.isfinite().all()):
                break
            exact = held | (images.abs() >= LEAST_LIMIT)
            images = images * OUTWARD + clearance * (1 + images.abs()) * ~exact
            hull = ends.scatter_reduce(1, targets[:, None].expand_as(images), images, "amax")
            scale = (hull / 2).clamp(min=1, max=2**12).square() * FIRST_GRID * COARSENING**number
            grid = scale.minimum(hull.abs() + 1).log2().floor().exp2()
            grown = (moved := hull > ends).any(2).any(0)
            ends = torch.where(moved, (hull / grid).ceil() * grid, ends)
        return None
