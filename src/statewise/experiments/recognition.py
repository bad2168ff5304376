"""Can a network tell a language's members from near misses, well past its training lengths?"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from statewise.experiments import blocks
from statewise.experiments.results import Columns, Results
from statewise.languages.catalogue import named
from statewise.languages.splits import Item, Splits, recognition_splits
from statewise.languages.string_files import read_items, write_items
from statewise.networks.arithmetic import fixed_arithmetic
from statewise.networks.classifier import seeded
from statewise.networks.examples import Examples
from statewise.networks.population import Population
from statewise.study.jobs import RecognitionJob, RecognitionStringsJob


def prepare(job: RecognitionStringsJob, out: Path) -> dict[str, str]:
    language, settings = named(job.language), job.strings
    splits = recognition_splits(
        language,
        (settings.train_length, settings.test_length),
        (settings.train_per_length, settings.test_per_length),
        settings.seed,
    )
    for split, items in splits._asdict().items():
        write_items(out / f"{split}.tsv", language.automaton, items)
    return {}


def examples_of(items: list[Item]) -> Examples:
    return Examples.labelled([item.string for item in items], [item.label for item in items])


class _Scores:
    """Every network's answers on one split."""

    def __init__(self, population: Population, items: list[Item]) -> None:
        _, *columns = zip(*items, strict=True)
        self.labels, self.kinds, self.lengths = map(np.array, columns)
        self.right = blocks.accepts(population, examples_of(items)) == self.labels

    def accuracy(self, chosen: NDArray[np.bool_] | bool = True) -> list[float | None]:
        """For each network, the mean of its accuracies on the classes among the chosen strings."""
        sides = [side for label in (0, 1) if (side := chosen & (self.labels == label)).any()]
        if not sides:
            return [None] * len(self.right)
        means: list[float | None] = np.mean(
            [self.right[:, side].mean(axis=1) for side in sides], axis=0
        ).tolist()
        return means


@fixed_arithmetic()
def run(job: RecognitionJob, data: Path, out: Path) -> Results:
    language = named(job.language)
    automaton = language.automaton
    splits = Splits(*(read_items(data / f"{split}.tsv", automaton) for split in Splits._fields))
    networks = [
        seeded(seed, job.cell, len(automaton.alphabet), job.hidden, 2, job.training.forget_bias)
        for seed in job.seeds
    ]
    population = blocks.populate(networks, job.training, job.engine)
    label = f"{language.name}, {job.cell}, hidden {job.hidden}"
    history = blocks.fit(population, examples_of(splits.train), job.training, label)

    train, validation, test = (_Scores(population, items) for items in splits)
    train_length = int(train.lengths.max())
    kinds, lengths = sorted(set(test.kinds.tolist())), sorted(set(test.lengths.tolist()))
    metrics = {
        "test_accuracy": test.accuracy(),
        "long_test_accuracy": test.accuracy(test.lengths > train_length),
        **{f"test_{kind}_accuracy": test.accuracy(test.kinds == kind) for kind in kinds},
        "validation_accuracy": validation.accuracy(),
        "train_accuracy": train.accuracy(),
    }
    parts = {"accuracy": np.full(len(test.kinds), True)}
    parts |= {f"{kind}_accuracy": test.kinds == kind for kind in kinds}
    by_length = {
        f"{name}_at_length": [test.accuracy(chosen & (test.lengths == n)) for n in lengths]
        for name, chosen in parts.items()
    }

    details = {"train_length": train_length, "frame": language.frame, "kinds": kinds}
    results = Results(details=details, device=population.device)
    for index, network in enumerate(population.networks()):
        curve: Columns = {"length": lengths}
        curve |= {name: [row[index] for row in rows] for name, rows in by_length.items()}
        results.runs.append(
            blocks.saved_run(
                out, job, index, network, language,
                task=language.name,
                recipe="recognition",
                epochs=blocks.epochs_of(job.training, len(splits.train)),
                metrics={name: values[index] for name, values in metrics.items()},
                curves={"training": blocks.training_curve(history, index), "lengths": curve},
            )
        )  # fmt: skip
    return results
