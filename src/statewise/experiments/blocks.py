"""What the experiments on small networks share: a block of seeds, trained together."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from statewise.experiments.results import Columns, Run
from statewise.networks.classifier import LAYERS, Classifier, classes_of, seeded
from statewise.networks.examples import Examples
from statewise.networks.model_file import write_model
from statewise.networks.population import History, Optimiser, PlainPopulation, Population
from statewise.study.base import Engine
from statewise.study.jobs import Block
from statewise.study.strings import Optimising, Training
from statewise.support.progress import progress

CURVE_POINTS = 50
STEPS_AT_ONCE = 250
FIRST_SHARE = 0.05  # of the strings, with which a curriculum starts


def initial_networks(
    job: Block, inputs: int, classes: int, settings: Optimising
) -> list[Classifier]:
    sizes = inputs, job.hidden, classes
    return [seeded(seed, job.cell, *sizes, settings.biases) for seed in job.seeds]


def _fits_the_kernels(network: Classifier) -> bool:
    """Is it, in all that could change a step, the reference network of its sizes?"""
    layers = dict(network.named_modules())
    if layers.keys() != {"", "rnn", "head"} or type(network.rnn) is not LAYERS[network.cell]:
        return False
    sizes = (
        network.rnn.input_size,
        network.rnn.hidden_size,
        getattr(network.head, "out_features", 1),
    )
    with torch.device("meta"):
        reference = Classifier(network.cell, *sizes).float()

    def traits(one: Classifier) -> list[object]:
        methods = ("__call__", "forward", "encode", "parameters")
        return [
            *(getattr(type(one), name) for name in methods),
            *(name in vars(layer) for layer in one.modules() for name in methods),
            *(type(one.head), repr(one.rnn), one.rnn.mode),
            *(hooks for layer in one.modules() for hooks in _hooks_of(layer)),
            *(
                (name, own.shape, own.dtype, own.requires_grad, *_hooks_of(own))
                for name, own in one.named_parameters()
            ),
        ]

    return traits(network) == traits(reference)


def _hooks_of(part: nn.Module | Tensor) -> list[bool]:
    names = ("_forward_pre_hooks", "_forward_hooks", "_backward_pre_hooks", "_backward_hooks")
    return [bool(getattr(part, name, None)) for name in (*names, "_post_accumulate_grad_hooks")]


def populate(networks: Sequence[Classifier], settings: Optimising, engine: Engine) -> Population:
    """`auto` means the kernels even beside a GPU, which would train one tiny network at a time."""
    optimiser = Optimiser(settings.weight_decay, settings.clip, settings.label_smoothing)
    if engine == "plain" or not _fits_the_kernels(networks[0]):
        return PlainPopulation(networks, optimiser)
    from statewise.networks.fast_population import FastPopulation  # Numba is slow to import

    return FastPopulation(networks, optimiser)


def reach_at(steps: NDArray[np.integer], training: Training) -> NDArray[np.float64]:
    """The share of the strings, from the shortest up, that a curriculum has come to."""
    ramp = training.curriculum * training.steps
    return np.minimum(FIRST_SHARE + steps / ramp, 1) if ramp else np.ones(steps.shape)


class Curriculum:
    """Batches that are half members, from the shortest strings at first and from all later.

    Counting languages such as parity give almost no gradient on long strings until the short
    ones are learned. Every seed gets the same batches.
    """

    def __init__(self, examples: Examples, training: Training) -> None:
        order = np.argsort(examples.lengths, kind="stable").astype(np.int32)
        labels = examples.answers[order]
        self._order, self._sizes = order[np.argsort(labels, kind="stable")], np.bincount(labels)
        self._training, self._rng = training, np.random.default_rng(0)

    def batches(self, steps: range) -> NDArray[np.int32]:
        training, step = self._training, np.array(steps)[:, None]
        if training.batch_size is None:
            return np.arange(len(self._order), dtype=np.int32)[None]
        reach = reach_at(step, training)
        labels = (step + np.arange(training.batch_size)) % 2
        places = self._rng.random(labels.shape) * reach * self._sizes[labels]
        chosen: NDArray[np.int32] = self._order[labels * self._sizes[0] + places.astype(int)]
        return chosen


def fit(population: Population, examples: Examples, training: Training, label: str) -> History:
    curriculum = Curriculum(examples, training)
    return fit_on(population, lambda steps: (examples, curriculum.batches(steps)), training, label)


def fit_on(
    population: Population,
    batches: Callable[[range], tuple[Examples, NDArray[np.int32]]],
    training: Training,
    label: str,
) -> History:
    falling = (1 + np.cos(np.pi * np.arange(training.steps) / training.steps)) / 2
    shares = training.final_rate + (1 - training.final_rate) * falling
    rates = (training.learning_rate * shares).astype(np.float32)
    histories = []
    for start in progress(range(0, training.steps, STEPS_AT_ONCE), label, "round"):
        steps = range(start, min(start + STEPS_AT_ONCE, training.steps))
        histories.append(population.train(*batches(steps), rates[steps]))
    return History(*(np.concatenate(parts, axis=1) for parts in zip(*histories, strict=True)))


def answers(population: Population, examples: Examples) -> NDArray[np.int64]:
    """[network, answer]"""
    return classes_of(torch.from_numpy(population.logits(examples))).numpy()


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


def diverged(network: Classifier) -> bool:
    return not all(bool(parameter.isfinite().all()) for parameter in network.parameters())


def weights_in(network: Classifier) -> int:
    return sum(parameter.numel() for parameter in network.parameters())


def saved_run(
    out: Path,
    job: Block,
    index: int,
    network: Classifier,
    reads: tuple[str, Sequence[str]],
    **fields: Any,
) -> Run:
    """Write the block's network number `index`, with the name and symbols of what it `reads`."""
    seed = job.seeds[index]
    model = "-".join(filter(None, [fields.get("part"), f"seed-{seed}.safetensors"]))
    write_model(out / model, network, *reads)
    run = Run(model=model, cell=job.cell, hidden=job.hidden, seed=seed, **fields)
    run.diverged, run.metrics["weights"] = diverged(network), weights_in(network)
    return run
