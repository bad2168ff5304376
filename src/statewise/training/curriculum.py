"""Batches of labelled strings, from the shortest up."""

import numpy as np
from numpy.typing import NDArray

from statewise.networks.examples import Examples
from statewise.training.settings import Training

FIRST_SHARE = 0.05  # of the strings, with which a curriculum starts


def reach_at(steps: NDArray[np.integer], training: Training) -> NDArray[np.float64]:
    """The share of the strings, from the shortest up, that a curriculum has come to."""
    ramp = training.curriculum * training.steps
    return np.minimum(FIRST_SHARE + steps / ramp, 1) if ramp else np.ones(steps.shape)


class Curriculum:
    """Batches that are half members, from the shortest strings at first and from all later.

    Counting languages such as parity give almost no gradient on long strings until the short
    ones are learned. Every seed gets the same batches.
    """

    def __init__(self, examples: Examples, training: Training, balanced: bool = True) -> None:
        """A machine's strings have no two classes to be `balanced` between."""
        order = np.argsort(examples.lengths, kind="stable").astype(np.int32)
        labels = examples.answers[order] if balanced else np.zeros_like(order)
        self._order, self._sizes = order[np.argsort(labels, kind="stable")], np.bincount(labels)
        self._examples, self._training, self._rng = examples, training, np.random.default_rng(0)

    def __call__(self, steps: range) -> tuple[Examples, NDArray[np.int32]]:
        return self._examples, self.batches(steps)

    def batches(self, steps: range) -> NDArray[np.int32]:
        training, step = self._training, np.array(steps)[:, None]
        if training.batch_size is None:
            return np.arange(len(self._order), dtype=np.int32)[None]
        reach = reach_at(step, training)
        labels = (step + np.arange(training.batch_size)) % len(self._sizes)
        places = self._rng.random(labels.shape) * reach * self._sizes[labels]
        chosen: NDArray[np.int32] = self._order[labels * self._sizes[0] + places.astype(int)]
        return chosen
