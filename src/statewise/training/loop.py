"""The one loop for small networks. Experiments differ in their batches, and in when they stop."""

import copy
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from statewise.networks.classifier import Classifier
from statewise.networks.examples import Examples
from statewise.support.progress import progress
from statewise.training.population import History, Population
from statewise.training.settings import Training, TrainingToSuccess

Batches = Callable[[range], tuple[Examples, NDArray[np.int32]]]  # a row of strings for each step
# From the networks that are still waiting, to each one's scores. All at 1 is success.
Check = Callable[[list[int]], dict[str, NDArray[np.float64]]]


class Trial(NamedTuple):
    network: Classifier
    curve: dict[str, list[Any]]  # a row a check
    sequences_to_success: int | None


def _rounds(
    population: Population, batches: Batches, training: Training | TrainingToSuccess, label: str
) -> Iterator[tuple[int, History]]:
    """The steps taken so far, and the last round's history. The rate falls along a cosine."""
    for start in progress(range(0, training.steps, training.steps_at_once), label, "round"):
        steps = range(start, min(start + training.steps_at_once, training.steps))
        falling = (1 + np.cos(np.pi * np.array(steps) / training.steps)) / 2
        shares = training.final_rate + (1 - training.final_rate) * falling
        rates = (training.learning_rate * shares).astype(np.float32)
        yield steps.stop, population.train(*batches(steps), rates)


def fit(population: Population, batches: Batches, training: Training, label: str) -> History:
    histories = [history for _, history in _rounds(population, batches, training, label)]
    return History(*(np.concatenate(parts, axis=1) for parts in zip(*histories, strict=True)))


def fit_to_success(
    population: Population, batches: Batches, check: Check, training: TrainingToSuccess, label: str
) -> list[Trial]:
    """A trial ends at its first success, so nothing that is kept depends on the other seeds."""
    waiting = list(range(len(population.networks())))
    curves: list[dict[str, list[Any]]] = [{} for _ in waiting]
    finished: dict[int, Trial] = {}
    for steps, history in _rounds(population, batches, training, label):
        seen, loss, scores = steps * training.batch_size, history.loss.mean(axis=1), check(waiting)
        for index in waiting:
            own = {name: values[index] for name, values in scores.items()}
            for name, value in {"sequences": seen, "train_loss": loss[index], **own}.items():
                curves[index].setdefault(name, []).append(value)
            if all(value == 1 for value in own.values()):
                network = copy.deepcopy(population.networks()[index])
                finished[index] = Trial(network, curves[index], seen)
        if not (waiting := [index for index in waiting if index not in finished]):
            break
    return [
        finished.get(index) or Trial(network, curves[index], None)
        for index, network in enumerate(population.networks())
    ]
