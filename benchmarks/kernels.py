"""How near the kernels come to the processor's limit, and where their two layouts cross over."""

from unittest import mock

import numba

from benchmarks.timing import cpu_seconds, header, row
from benchmarks.training import parity_networks
from statewise.experiments.parity import run as parity
from statewise.experiments.parity.settings import ParityTraining
from statewise.networks.arithmetic import fixed_arithmetic
from statewise.networks.examples import Examples
from statewise.tagging.corpora import udpos
from statewise.tagging.recipes import RECIPES, TaggerTraining
from statewise.tagging.trainer import Trainer
from statewise.training import kernel_population
from statewise.training.curriculum import Curriculum
from statewise.training.engines import populate
from statewise.training.kernels import layout, matrices
from statewise.training.loop import fit

STRINGS = parity.short_strings(5)
PREFIXES_WITH_CHILDREN = len({string[:-1] for string in STRINGS})


def _peak() -> float:
    """Operations a second in a product that stays in the first cache."""

    @numba.njit
    def repeat(out, left, right, count):
        for _ in range(count):
            matrices.multiply(out, left, right, 1, range(12), 64, 4)

    operands = [layout.matrix(64, 64, 1) for _ in range(3)]
    repeat(*operands, 1)
    return 2 * 12 * 64 * 64 * 10**6 / cpu_seconds(lambda: repeat(*operands, 10**6))


def _parity_seconds(hidden: int, training: ParityTraining) -> float:
    examples = Examples.labelled(STRINGS, [sum(string) % 2 for string in STRINGS])
    networks = parity_networks("lstm", hidden, 16)
    population = populate(networks, training, "fast")
    return cpu_seconds(lambda: fit(population, Curriculum(examples, training), training, ""))


def _product_operations(rows: int, inputs: int, hidden: int) -> int:
    """An LSTM's product forward, and the two that it needs backward."""
    return 3 * 2 * rows * inputs * 4 * hidden


def _tagger() -> tuple[int, float]:
    sentences, training = udpos.read_archive(udpos.find_archive()).train, TaggerTraining()
    trainer = Trainer(sentences, RECIPES["historical"], training, 256, 0, "fast")
    batches, operations = trainer.shuffled_batches(), 0
    for batch in batches:
        read = [tuple(trainer.sentences.words[index][:, 0].tolist()) for index in batch]
        for strings in read, [words[::-1] for words in read]:
            prefixes = {words[:end] for words in strings for end in range(len(words))}
            operations += _product_operations(len(prefixes), 256, 256)
            operations += _product_operations(len(set().union(*read)), training.embedding, 256)
    trainer.train(batches[:2])
    return operations, cpu_seconds(lambda: trainer.train(batches))


@fixed_arithmetic()
def main(repeats: int) -> None:
    training, peak = ParityTraining(steps=500), max(_peak() for _ in range(repeats))
    _parity_seconds(1, training)
    costs = {
        f"parity, 16 seeds × hidden {hidden}, {training.steps} steps": (
            16 * training.steps * _product_operations(PREFIXES_WITH_CHILDREN, hidden, hidden),
            _parity_seconds(hidden, training),
        )
        for hidden in (4, 16, 64, 256)
    }
    header("work", f"its products at {peak / 1e9:.0f} GFLOP/s", "measured", "distance")
    for label, (operations, seconds) in (costs | {"one epoch of the tagger": _tagger()}).items():
        row(
            label,
            f"{operations / peak:.2g} s",
            f"{seconds:.2g} s",
            f"{seconds * peak / operations:.1f}×",
        )

    print()
    sizes = 8, 16, 24, 32, 48, 64
    header("hidden", *map(str, sizes))
    times = []
    for threshold in max(sizes) + 1, 1:
        with mock.patch.object(kernel_population, "UNITS_IN_LANES_FROM", threshold):
            times.append([_parity_seconds(hidden, training) for hidden in sizes])
    row("time with seeds ÷ time with units", *(f"{a / b:.2f}" for a, b in zip(*times, strict=True)))
