"""Train a network's weights, and a box for each region of an unfolding, together.

States are compared after asinh, since a cell state or a ReLU can grow large. A probe learns to
name the automaton's state from the network's, or all boxes would collapse into one.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from statewise.verification.budget import Budget
from statewise.verification.check.specification import NONE
from statewise.verification.prove.boxes import held_in
from statewise.verification.prove.intervals import OPERATORS, OUTWARD, Intervals, affine
from statewise.verification.prove.unfolding import Unfolding
from statewise.verification.repair import gradients
from statewise.verification.repair.weights import Weights

RATE, BOX_RATE, PROBE_RATE = 0.02, 0.02, 0.03
WALKERS, STRIDE, PROBE_FIRST, TOLD_APART = 96, 4, 20, 0.99
EASY = 0.1  # the odds of an edge that walkers get right, against 1.1 for one that they do not
STIFFNESS, PRESSURE_RATE, LOGIT_SCALE = 6, 0.02, 0.2
SHARPEST = 30  # the probe's weights add up to at most this, so it needs a gap between the boxes
BACKWARD = 3.5  # a step with gradients costs as much as so many without


class Walk(NamedTuple):
    least: int  # steps
    most: int
    noise: float = 0.3
    pull: float = 0.07
    rate: float = 1
    leak: float = 0
    nearness: float = 0


class Aims(NamedTuple):
    """Of one step on the boxes."""

    rate: float  # a share of the usual one
    margin: float  # by which each image should lie inside its box
    nearness: float  # the weight of the change in the weights
    naming: float = 0  # the weight of the probe's loss
    holding: float = 0  # the weight of the gates that keep the state


class Learner:
    def __init__(self, weights: Weights, regions: Unfolding, budget: Budget, seed: int) -> None:
        self._weights, self.regions, self._budget = weights, regions, budget
        self._rng, self._noise = np.random.default_rng(seed), torch.Generator().manual_seed(seed)
        graph, self._kept = weights.graph, list[Tensor]()
        self._intervals = Intervals(graph, regions.duties.wanted)
        self._free = torch.from_numpy(~held_in(graph)).float()
        self._classes = torch.from_numpy(np.unique(regions.duty, return_inverse=True)[1])
        units = np.bincount(graph.owners[graph.following]).max()
        self._rate = RATE * min(1, 16 / units) ** 0.7
        self._change = torch.zeros_like(weights.old, requires_grad=True)
        self._size = weights.old.square().sum().clamp(min=1)
        self._probe = weights.old.new_zeros(int(self._classes.max()) + 1, len(graph.start) + 1)
        self._centres = weights.old.new_zeros(len(regions.duty), len(graph.start))
        self._radii = torch.full_like(self._centres, 0.02)
        self._pressures = [weights.old.new_zeros(())] * 2
        self._optimiser = torch.optim.Adam([self._change], PROBE_RATE, fused=True)
        boxes = [self._probe.requires_grad_(), self._centres, self._radii]
        self._optimiser.add_param_group({"params": boxes})

    @property
    def weights(self) -> Tensor:
        return self._weights.old + self._change.detach()

    def _normal(self, shape: torch.Size) -> Tensor:
        return torch.randn(shape, generator=self._noise, dtype=torch.float32)

    def shake(self, kept: float) -> None:
        """Keep only that share of each weight. The noise also wakes units that decay has killed."""
        noise = 3 * self._rate * self._normal(self._change.shape)
        self._change.data = (kept - 1) * self._weights.old + noise

    def begin(self, memory: float, leak: float = 0) -> None:
        """A phase, whose gradients are of another size than the last one's."""
        self._optimiser.state.clear()
        for group in self._optimiser.param_groups:
            group["betas"] = 0.9, memory
        self._intervals.operators = gradients.leaking(leak, self._kept) if leak else OPERATORS

    def _load(self) -> None:
        self._kept.clear()
        self._intervals.constants = self._weights.constants(self._weights.old + self._change)

    def _descend(self, loss: Tensor, nearness: float, rate: float) -> None:
        self._optimiser.param_groups[0]["lr"] = rate * self._rate
        self._optimiser.zero_grad()
        (loss + nearness * self._change.square().sum() / self._size).backward()
        self._optimiser.step()

    def walk(self, walk: Walk) -> float:
        """Follow the automaton with noise on the states, and pull those of a region together.

        Returns the share of states that are told apart.
        """
        regions, rng, start = self.regions, self._rng, self._intervals.start
        successors, duty = regions.successors, regions.duty
        possible = successors != NONE
        ended, sink = ~possible.any(axis=1), regions.sinks
        # Most strings soon end in a sink, so walkers shun it.
        liking = possible * np.where(sink[successors] & ~sink[:, None], 0.15 / len(possible.T), 1)
        errors = np.zeros(possible.shape)  # of each edge, lately; walkers seek them out
        state, at = start.expand(1, WALKERS, -1), np.zeros(WALKERS, int)
        lost, seen, told_apart = np.zeros(WALKERS, bool), start.new_zeros(len(duty), 1), 0.0
        self.begin(0.99, walk.leak)
        for step in range(walk.most):
            self._budget.spend(700 + STRIDE * BACKWARD * self._intervals.price(WALKERS // 2))
            self._load()
            state, trail, ramp = state.detach(), [], min(1, step / walk.least)
            odds = (liking * (EASY + errors)).cumsum(axis=1)
            fresh = rng.random(WALKERS) < np.where(sink[at], 0.3, 0.05) + 0.5 * lost
            for _ in range(STRIDE):
                if (fresh := fresh | ended[at]).any():
                    at, state = at * ~fresh, torch.where(torch.tensor(fresh)[:, None], start, state)
                tokens = (rng.random((WALKERS, 1)) * odds[at, -1:] >= odds[at]).sum(axis=1)
                edges = torch.from_numpy(at * len(possible.T) + tokens)
                at, fresh = successors[at, tokens], np.zeros(WALKERS, bool)
                jolt = self._normal(state.shape) * self._free
                state, margins = self._intervals.step(
                    state + walk.noise * min(1, 2 * ramp) * jolt,
                    torch.from_numpy(tokens),
                    regions.kinds[at],
                )
                trail.append((state[0].asinh(), margins, torch.from_numpy(at), edges))
            states, margins, places, edges = map(torch.cat, zip(*trail, strict=True))
            away, classes = states - self._centres[places], self._classes[places]
            seen = 0.9 * seen + places.bincount(minlength=len(duty))[:, None]
            self._centres.index_add_(0, places, away.detach() / seen[places])
            names = functional.linear(states, self._probe[:, :-1], self._probe[:, -1])
            loss = functional.cross_entropy(names, classes) + functional.softplus(-margins).mean()
            loss = loss + ramp * walk.pull * away.square().sum(1).mean()
            self._descend(loss, walk.nearness, walk.rate * (step >= PROBE_FIRST))
            right = (names.argmax(1) == classes) & (margins > 0)
            errors.flat[edges.numpy()] += 0.1 * (~right.numpy() - errors.flat[edges.numpy()])
            lost = ~right[-WALKERS:].numpy()
            told_apart += 0.1 * (float(right.float().mean()) - told_apart)
            if ramp == 1 and told_apart > TOLD_APART:
                break
        self._centres.requires_grad_()
        self._radii.requires_grad_()
        return told_apart

    def _naming(self, ends: Tensor) -> Tensor:
        weight, classes = self._probe[:, :-1], self._classes[1:]
        weight = weight / (weight.abs().sum(1, keepdim=True) / SHARPEST).clamp(min=1)
        low, high = affine(ends, weight, self._probe[None, :, -1])
        worst = torch.where(functional.one_hot(classes, len(weight)).bool(), low, high)
        return (functional.cross_entropy(worst, classes) - 0.05).relu()

    def fit(self, aims: Aims) -> None:
        """A step of an augmented Lagrangian: what stays outside is pressed ever harder."""
        regions, intervals = self.regions, self._intervals
        self._budget.spend(700 + BACKWARD * intervals.price(len(regions.tokens)))
        self._load()
        boxes = self._centres[1:] + OUTWARD * (self._radii[1:].abs() + aims.margin)
        ends = torch.cat([intervals.start.asinh().expand(2, 1, -1), boxes], 1)
        images, margins = intervals.step(
            ends.sinh().index_select(1, regions.sources),
            regions.tokens,
            regions.kinds[regions.targets],
        )
        outside = (images.asinh() - ends.index_select(1, regions.targets)) * OUTWARD
        wrong = -LOGIT_SCALE * margins.clamp(max=50)
        loss = aims.holding * gradients.holding(self._kept) + wrong.new_zeros(())
        rooms = aims.margin * self._free, wrong.new_tensor(2 * aims.margin)
        for number, (excess, room) in enumerate(zip((outside, wrong), rooms, strict=True)):
            push = (self._pressures[number] + excess.detach() + room).relu()
            self._pressures[number] = self._pressures[number].lerp(push, PRESSURE_RATE)
            loss = loss + STIFFNESS * (push * excess).sum() / len(margins)
        if aims.naming:
            loss = loss + aims.naming * self._naming(boxes)
        self._optimiser.param_groups[1]["lr"] = aims.rate * BOX_RATE
        self._descend(loss, aims.nearness, aims.rate)

    @torch.no_grad()
    def closes(self) -> bool:
        """The learned boxes only guide the weights. The least ones may close before they do."""
        self._load()
        return bool(self.regions.close(self._intervals, self._budget))
