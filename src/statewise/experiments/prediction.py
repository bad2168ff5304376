"""How soon does a network predict embedded Reber's next symbol, by the criterion of 1997?

A trial succeeds when the legal next symbols are the most active outputs at every position of
the training and test strings (Hochreiter and Schmidhuber, 1997).
"""

import copy
import itertools
from collections import Counter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from statewise.experiments import blocks
from statewise.experiments.results import Results
from statewise.languages.automaton import Automaton, String
from statewise.languages.reber import GRAMMAR, embedded_reber
from statewise.languages.sampling import legal_next, walks
from statewise.languages.splits import MEMBER, Item
from statewise.languages.string_files import read_items, write_items
from statewise.networks.arithmetic import fixed_arithmetic
from statewise.networks.classifier import Classifier, seeded
from statewise.networks.examples import NO_TARGET, Examples
from statewise.networks.population import Population
from statewise.study.jobs import PredictionJob, PredictionStringsJob
from statewise.support.progress import progress

TASK = "embedded-reber-next-symbol"


def prepare(job: PredictionStringsJob, out: Path) -> dict[str, str]:
    automaton = embedded_reber().automaton
    strings = walks(automaton, np.random.default_rng(job.strings.seed))
    train = list(itertools.islice(strings, job.strings.count))
    unseen = itertools.filterfalse(set(train).__contains__, strings)
    for split, chosen in ("train", train), ("test", itertools.islice(unseen, job.strings.count)):
        items = (Item(string, 1, MEMBER, len(string)) for string in chosen)
        write_items(out / f"{split}.tsv", automaton, items)
    return {}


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


class Criterion:
    """Asks once about each distinct prefix of some strings."""

    def __init__(self, automaton: Automaton, strings: list[String]) -> None:
        counts = Counter(string[:end] for string in strings for end in range(1, len(string)))
        read = [string[:-1] for string in sorted(set(strings))]
        targets = []
        states: list[int] = []
        self._counts: list[int] = []
        for string in read:
            repeats = [counts.pop(string[:end], 0) for end in range(1, len(string) + 1)]
            targets.append([0 if count else NO_TARGET for count in repeats])
            states += itertools.compress(automaton.states_along(string), repeats)
            self._counts += filter(None, repeats)
        self._examples = Examples.of(read, targets)
        self._legal = legal_next(automaton)[states]

    def accuracy(self, population: Population) -> NDArray[np.float64]:
        """For each network, the share of positions where all legal symbols beat all others."""
        by_symbol = np.moveaxis(population.logits(self._examples), 2, 0).copy()
        legal = self._legal.T[:, None]
        weakest = np.where(legal, by_symbol, np.inf).min(axis=0)
        met = weakest > np.where(legal, -np.inf, by_symbol).max(axis=0)
        shares: NDArray[np.float64] = met @ np.array(self._counts) / sum(self._counts)
        return shares


@fixed_arithmetic()
def run(job: PredictionJob, data: Path, out: Path) -> Results:
    language, training = embedded_reber(), job.training
    automaton, symbols = language.automaton, len(language.automaton.alphabet)
    train, test = (
        [item.string for item in read_items(data / f"{split}.tsv", automaton)]
        for split in ("train", "test")
    )
    examples = Examples.of([one[:-1] for one in train], [one[1:] for one in train])
    criteria = [Criterion(automaton, strings) for strings in (train, test)]
    networks = [
        seeded(seed, job.cell, symbols, job.hidden, symbols, training.forget_bias)
        for seed in job.seeds
    ]
    population = blocks.populate(networks, training, job.engine)
    shuffler = Shuffler(len(train), training.batch_size)

    # A trial ends at its first success, so nothing that is kept depends on the other seeds.
    finished: dict[int, Classifier] = {}
    checks: list[list[tuple[int, float, float, float]]] = [[] for _ in networks]
    steps = -(-training.sequences // training.batch_size)
    starts = range(0, steps, training.steps_between_checks)
    for start in progress(starts, f"next symbol, {job.cell}, hidden {job.hidden}", "check"):
        count = min(training.steps_between_checks, steps - start)
        rates = np.full(count, training.learning_rate, np.float32)
        loss = population.train(examples, shuffler.take(count), rates).loss.mean(axis=1)
        on_train, on_test = (criterion.accuracy(population) for criterion in criteria)
        seen = (start + count) * training.batch_size
        for index in set(range(len(networks))) - set(finished):
            checks[index].append((seen, loss[index], on_train[index], on_test[index]))
            if on_train[index] == on_test[index] == 1:
                finished[index] = copy.deepcopy(population.networks()[index])
        if len(finished) == len(networks):
            break

    grammar = [[state, *edge] for state, row in GRAMMAR.items() for edge in row.items()]
    results = Results(details={"grammar": grammar}, device=population.device)
    for index, network in enumerate(population.networks()):
        seen, last_loss, train_accuracy, test_accuracy = checks[index][-1]
        metrics = {
            "test_accuracy": test_accuracy,
            "train_accuracy": train_accuracy,
            "train_loss": last_loss,
            "sequences_to_success": seen if index in finished else None,
        }
        names = "sequences", "train_loss", "train_accuracy", "test_accuracy"
        curve = dict(zip(names, map(list, zip(*checks[index], strict=True)), strict=True))
        results.runs.append(
            blocks.saved_run(
                out, job, index, finished.get(index, network), language,
                task=TASK,
                recipe="next-symbol",
                epochs=round(seen / len(train), 2),
                metrics=metrics,
                curves={"training": curve},
            )
        )  # fmt: skip
    return results
