"""What the experiments on small networks share: a block of seeds, trained together."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from statewise.experiments.results import Columns, Run
from statewise.languages.language import Language
from statewise.networks.classifier import Classifier
from statewise.networks.examples import Examples
from statewise.networks.model_file import write_model
from statewise.networks.population import History, Optimiser, PlainPopulation, Population
from statewise.study.base import Engine
from statewise.study.jobs import Block
from statewise.study.strings import Optimising, Training
from statewise.support.progress import progress

CURVE_POINTS = 50
STEPS_AT_ONCE = 250


def populate(networks: Sequence[Classifier], settings: Optimising, engine: Engine) -> Population:
    """`auto` means the kernels: on networks this small they beat a GPU too."""
    optimiser = Optimiser(settings.weight_decay, settings.clip)
    if engine == "plain":
        return PlainPopulation(networks, optimiser)
    from statewise.networks.fast_population import FastPopulation  # Numba is slow to import

    return FastPopulation(networks, optimiser)


class Shuffler:
    """Endless batches, from one shuffle after another. Every seed gets the same ones."""

    def __init__(self, strings: int, batch_size: int) -> None:
        self._strings, self._batch_size = strings, batch_size
        self._rng = np.random.default_rng(0)
        self._queue = np.empty(0, np.int32)

    def take(self, steps: int) -> NDArray[np.int32]:
        needed = steps * self._batch_size
        shuffles = -(-(needed - len(self._queue)) // self._strings)
        more = (self._rng.permutation(self._strings) for _ in range(shuffles))
        queue = np.concatenate([self._queue, *more], dtype=np.int32)
        self._queue = queue[needed:]
        return queue[:needed].reshape(steps, -1)


def fit(population: Population, examples: Examples, training: Training, label: str) -> History:
    rates = np.full(training.steps, training.learning_rate, np.float32)
    if training.schedule == "cosine":
        rates *= (1 + np.cos(np.pi * np.arange(training.steps) / training.steps)) / 2
    everything = np.arange(examples.size, dtype=np.int32)[None]
    shuffler = Shuffler(examples.size, training.batch_size) if training.batch_size else None
    histories = []
    for start in progress(range(0, training.steps, STEPS_AT_ONCE), label, "round"):
        some = rates[start : start + STEPS_AT_ONCE]
        batches = shuffler.take(len(some)) if shuffler else everything
        histories.append(population.train(examples, batches, some))
    return History(*(np.concatenate(parts, axis=1) for parts in zip(*histories, strict=True)))


def accepts(population: Population, examples: Examples) -> NDArray[np.bool_]:
    """[network, answer]"""
    logits = population.logits(examples)
    return logits[..., 1] > logits[..., 0]


def epochs_of(training: Training, strings: int) -> float:
    if training.batch_size is None:
        return training.steps
    return round(training.steps * training.batch_size / strings, 2)


def training_curve(history: History, index: int) -> Columns:
    """Means over windows that lengthen as training goes on, each named by its last step."""
    steps = history.loss.shape[1]
    ends = np.unique(np.geomspace(1, steps, CURVE_POINTS).round().astype(int))
    starts = np.append(0, ends[:-1])
    loss, accuracy = (np.add.reduceat(row[index], starts) / (ends - starts) for row in history)
    return {"step": ends.tolist(), "train_loss": loss.tolist(), "train_accuracy": accuracy.tolist()}


def saved_run(
    out: Path, job: Block, index: int, network: Classifier, language: Language, **fields: Any
) -> Run:
    """Write the model file of the block's network number `index`, and describe its run."""
    seed = job.seeds[index]
    model = f"seed-{seed}.safetensors"
    write_model(out / model, network, language.name, language.automaton.alphabet)
    parameters = list(network.parameters())
    run = Run(model=model, cell=job.cell, hidden=job.hidden, seed=seed, **fields)
    run.diverged = not all(bool(parameter.isfinite().all()) for parameter in parameters)
    run.metrics["weights"] = sum(parameter.numel() for parameter in parameters)
    return run
