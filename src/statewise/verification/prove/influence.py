"""How much each number of the state matters, in each state of the duties.

A box may be wide in a unit that hardly moves the others, such as one that only counts.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from statewise.verification.budget import Budget
from statewise.verification.check.enclosure import Floats
from statewise.verification.check.specification import NONE, Duties
from statewise.verification.prove.boxes import Numbers
from statewise.verification.prove.intervals import Intervals

WALKERS, LENGTH, SAMPLES, HORIZON, NUDGE = 64, 40, 48, 3, 0.01
LEAST, MOST_STEPS = 0.04, 1_000_000


class _Walks:
    def __init__(self, intervals: Intervals, duties: Duties) -> None:
        self._intervals, self._duties, self.rng = intervals, duties, np.random.default_rng(0)
        self._sinks = (duties.moves == np.arange(len(duties.moves))[:, None]).all(axis=1)

    def step(self, states: Tensor, at: Numbers, liking: Floats) -> tuple[Tensor, Tensor, Numbers]:
        """Of [walker, twin, number]. Twins read the same token. One whose string ended stays."""
        moves, twins = self._duties.moves[at], states.shape[1]
        scores = self.rng.gumbel(size=moves.shape) + liking * self._sinks[moves]
        tokens = np.where(moves == NONE, -np.inf, scores).argmax(axis=1)
        to = moves[np.arange(len(at)), tokens]
        each = (torch.from_numpy(one.repeat(twins)) for one in (tokens, self._duties.kinds[to]))
        reached, margins = self._intervals.step(states.flatten(0, 1)[None], *each)
        ended = torch.from_numpy(to == NONE)[:, None, None]
        reached = torch.where(ended, states, reached.reshape(states.shape))
        return reached, margins.view(-1, twins), np.where(to == NONE, at, to)


@torch.no_grad()
def influences(
    intervals: Intervals, duties: Duties, warp: Callable[[Floats], Floats], budget: Budget
) -> Floats:
    """[state, number], at most 1: how far a nudge to it moves the others and the answer."""
    walks, size = _Walks(intervals, duties), len(intervals.start)
    found = np.ones((len(duties.moves), size))
    price = HORIZON * len(found) * (intervals.price(size) + 0.02 * size**2)
    if not (count := min(SAMPLES, int(MOST_STEPS // price))):
        return found
    budget.spend(LENGTH * intervals.price(WALKERS) + count * price / 2)
    states, at, trail = intervals.start.expand(WALKERS, 1, -1), np.zeros(WALKERS, int), []
    shunning = walks.rng.choice([0, -3.0, -6.0], (WALKERS, 1))  # or most would sit in a sink
    for _ in range(LENGTH):
        states, _, at = walks.step(states, at, shunning)
        trail.append((states, at))
    seen, visited = torch.cat([one for one, _ in trail]), np.concatenate([one for _, one in trail])
    nudges = NUDGE * torch.eye(size + 1, dtype=torch.float32)[:, 1:]
    for duty in np.unique(visited):
        states = seen[walks.rng.choice(np.flatnonzero(visited == duty), count)] + nudges
        warped, at, effects = warp(states.numpy()), np.full(count, duty), []
        moved = np.maximum((warped[:, 1:] - warped[:, :1]).max(axis=2), 0.05 * NUDGE)
        for _ in range(HORIZON):
            states, margins, at = walks.step(states, at, np.zeros(1))
            warped = warp(states.numpy())
            others = (abs(warped[:, 1:] - warped[:, :1]) * (1 - np.eye(size))).sum(axis=2)
            answer = (margins[:, 1:] - margins[:, :1]).abs() / margins[:, :1].abs().clamp(min=1)
            effects.append(np.nan_to_num((others + answer.nan_to_num(0).numpy()) / moved))
        usual = np.quantile(np.max(effects, axis=0), 0.8, axis=0)
        found[duty] = np.maximum(usual / usual.max(), LEAST) if usual.max() > 0 else 1
    return found
