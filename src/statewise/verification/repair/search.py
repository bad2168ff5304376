"""Close first, in ever bolder attempts. Then pull the weights back while a proof still holds."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import torch
from torch import Tensor

from statewise.verification.budget import Budget, OutOfBudgetError
from statewise.verification.prove.unfolding import Unfolding
from statewise.verification.repair.learner import Aims, Learner, Walk
from statewise.verification.repair.weights import Weights

Say = Callable[[str], None]
MARGIN, PULLING_STEPS, BETWEEN_TRIES = 0.02, 800, 25
HOPELESS = 0.85  # with fewer of the states told apart, no regions close


class Attempt(NamedTuple):
    walk: Walk
    fits: int
    kept: float = 1  # of each weight, at the start
    coarse: bool = False
    leak: float = 0.05
    holding: float = 2


class Closed(NamedTuple):
    weights: Tensor
    regions: Unfolding


def _attempts() -> Iterator[Attempt]:
    yield Attempt(Walk(200, 200, noise=0.1, rate=0.5, nearness=1), 600, holding=0.2)
    yield Attempt(Walk(500, 1500), 1200)
    for number in itertools.count():
        # Much noise makes the states robust. A table, such as of products, is learned with less.
        quiet = Walk(500, 3000 + 1000 * number, noise=0.15, pull=0.02, rate=3, leak=0.05)
        yield Attempt(quiet, 4000, kept=0.1 if number else 1, coarse=number % 2 == 1)
        for coarse, leak in (False, 0.03), (True, 0.15):
            yield Attempt(Walk(500, 2000), 1500, (0.5, 0.1)[number % 2], coarse, leak)


class Search:
    def __init__(self, weights: Weights, ladder: list[Unfolding], budget: Budget, say: Say) -> None:
        self._weights, self._ladder, self._budget, self._say = weights, ladder, budget, say
        self.attempts, self.told_apart, self.rejected = 0, 0.0, ""

    def _close(self, learner: Learner, attempt: Attempt) -> Closed | None:
        learner.begin(0.9, attempt.leak)
        for step in range(1, attempt.fits + 1):
            rate = min(1, step / 50) * (1 - 0.5 * step / attempt.fits)
            learner.fit(Aims(rate, MARGIN, attempt.walk.nearness / 10, 0.5, attempt.holding))
            if step % BETWEEN_TRIES == 0 and learner.closes():
                return Closed(learner.weights, learner.regions)
        return None

    def _pull_back(self, learner: Learner) -> Iterator[Closed]:
        """The pull grows while the boxes close, and eases when they do not."""
        learner.begin(0.99)
        nearness = 0.3 / max(1, self._weights.moved(learner.weights)) ** 2
        for step in range(1, PULLING_STEPS + 1):
            done = step / PULLING_STEPS
            learner.fit(Aims(min(1, step / 20) * 0.05**done / 2, MARGIN * 0.1**done, nearness))
            if step % (2 * BETWEEN_TRIES) == 0:
                nearness *= 1.3 if (closes := learner.closes()) else 0.6
                if closes:
                    yield Closed(learner.weights, learner.regions)

    def __iter__(self) -> Iterator[Closed]:
        """For each attempt that closes, all that it found, from the least moved up."""
        for attempt in _attempts():
            regions, found = self._ladder[0 if attempt.coarse else -1], []
            self.attempts += 1
            with suppress(OutOfBudgetError), torch.enable_grad():
                learner = Learner(self._weights, regions, self._budget, self.attempts)
                self._say(f"attempt {self.attempts}: telling the automaton's states apart")
                if attempt.kept < 1:
                    learner.shake(attempt.kept)
                share = learner.walk(attempt.walk)
                self.told_apart = max(self.told_apart, share)
                if share < HOPELESS:
                    continue
                self._say(f"attempt {self.attempts}: closing {len(regions.duty):,} regions")
                if not (first := self._close(learner, attempt)):
                    continue
                found.append(first)
                moved = self._weights.moved(first.weights)
                self._say(f"closed with the weights moved by {moved:.0%}: pulling them back")
                for one in self._pull_back(learner):
                    found.append(one)
            if not found:
                return
            yield from sorted(found, key=lambda one: self._weights.moved(one.weights))
