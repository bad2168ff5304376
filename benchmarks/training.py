"""CPU time of training, beside its baselines. Each repeat times both sides, one after the other."""

import copy
import importlib.util
from collections.abc import Callable, Sequence

import numpy as np

from benchmarks import baselines
from benchmarks.baselines import Work
from benchmarks.timing import cpu_seconds, header, row, spread
from statewise.experiments.experiment import BLOCK
from statewise.experiments.parity import run as parity
from statewise.experiments.parity.settings import ParityTraining
from statewise.experiments.recognition.settings import RecognitionStrings
from statewise.languages.catalogue import named
from statewise.languages.splits import recognition_splits
from statewise.networks.arithmetic import fixed_arithmetic
from statewise.networks.classifier import Classifier, seeded
from statewise.networks.examples import Examples
from statewise.support.errors import InputError
from statewise.tagging.corpora import udpos
from statewise.tagging.recipes import RECIPES, TaggerTraining
from statewise.tagging.trainer import Trainer
from statewise.training.curriculum import Curriculum
from statewise.training.engines import populate
from statewise.training.kernel_population import KernelPopulation
from statewise.training.loop import fit
from statewise.training.population import Optimiser
from statewise.training.recognisers import examples_of, initial_recognisers
from statewise.training.settings import Block, Training

Timer = Callable[[], float]
BASELINES = {
    "plain loop": baselines.plain_loop,
    "JAX": baselines.jax_scan,
    "torch.func.vmap": baselines.torch_vmap,
}
VECTORISED = ["JAX", "torch.func.vmap"] if importlib.util.find_spec("jax") else ["torch.func.vmap"]
CHECKED_STEPS = 5


def _ours(work: Work, training: Training) -> Timer:
    """The whole of the training, in blocks of 16 as a study runs it."""

    def train() -> None:
        for first in range(0, len(work.networks), BLOCK):
            population = populate(work.networks[first : first + BLOCK], training, "fast")
            fit(population, Curriculum(work.examples, training), training, "")

    return lambda: cpu_seconds(train)


def _theirs(name: str, work: Work, steps: int) -> Timer:
    """Its few steps, scaled to all. The first call warms it up, and checks it against ours."""
    train = BASELINES[name](work)
    population = KernelPopulation(copy.deepcopy(work.networks[:1]), Optimiser(work.weight_decay))
    rates = np.full(CHECKED_STEPS, work.rate, np.float32)
    expected = population.train(work.examples, work.batches, rates).loss[0]
    np.testing.assert_allclose(train()[:CHECKED_STEPS], expected, rtol=0.02, err_msg=name)
    scale = steps / len(work.batches) * (len(work.networks) if name == "plain loop" else 1)
    return lambda: scale * cpu_seconds(train)


def _compare(
    label: str, ours: Sequence[Timer], theirs: dict[str, list[Timer]], repeats: int
) -> None:
    """Against the fastest of the baselines given."""
    sides = {"": ours, **theirs}
    rounds = [
        {name: sum(timer() for timer in side) for name, side in sides.items()}
        for _ in range(repeats)
    ]
    best = min(theirs, key=lambda name: sum(one[name] for one in rounds))
    before, after = ([one[name] for one in rounds] for name in (best, ""))
    ratios = [slow / fast for slow, fast in zip(before, after, strict=True)]
    row(
        label,
        best,
        f"{np.median(before):,.2f} s",
        f"{np.median(after):,.2f} s",
        spread(ratios, "×"),
    )


def _measure(
    label: str, works: list[Work], training: Training, rivals: list[str], repeats: int
) -> None:
    theirs = {name: [_theirs(name, work, training.steps) for work in works] for name in rivals}
    _compare(label, [_ours(work, training) for work in works], theirs, repeats)


def parity_networks(cell: str, hidden: int, seeds: int) -> list[Classifier]:
    block = Block(cell=cell, hidden=hidden, first_seed=0, seed_count=seeds, engine="fast")
    return initial_recognisers(block, ParityTraining(), 2)


def _parity(
    cell: str, sizes: list[int], seeds: int, steps: int, rivals: list[str], repeats: int
) -> None:
    strings, training = parity.short_strings(5), ParityTraining()
    examples = Examples.labelled(strings, [sum(string) % 2 for string in strings])
    batches = np.tile(np.arange(len(strings), dtype=np.int32), (steps, 1))
    works = [
        Work(
            parity_networks(cell, hidden, seeds),
            examples,
            batches,
            training.learning_rate,
            training.weight_decay,
        )
        for hidden in sizes
    ]
    label = f"parity, {cell}, {seeds} seeds × hidden {', '.join(map(str, sizes))}"
    _measure(label, works, training, rivals, repeats)


def _reber(repeats: int) -> None:
    settings, training = (
        RecognitionStrings(),
        Training(steps=500, clip=0, label_smoothing=0, curriculum=0, final_rate=1),
    )
    lengths = settings.train_length, settings.train_length + 1
    splits = recognition_splits(named("embedded-reber"), lengths, (settings.train_per_length, 1), 0)
    examples = examples_of(splits.train)
    batches = Curriculum(examples, training).batches(range(20))
    for cell in "rnn", "gru", "lstm":
        for hidden in 4, 32:
            networks = [seeded(seed, cell, 7, hidden, 2) for seed in range(BLOCK)]
            work = Work(networks, examples, batches, training.learning_rate, training.weight_decay)
            label = (
                f"embedded Reber, {cell}, {BLOCK} seeds × hidden {hidden}, {training.steps} steps"
            )
            _measure(label, [work], training, VECTORISED, repeats)


def _tagger(repeats: int) -> None:
    try:
        sentences = udpos.read_archive(udpos.find_archive()).train
    except InputError as error:
        print(f"\nThe tagger was not measured. {error}")
        return
    trainer = Trainer(sentences, RECIPES["historical"], TaggerTraining(), 256, 0, "fast")
    batches = trainer.shuffled_batches()
    plain = baselines.packed_tagger(trainer.network, trainer.sentences, batches)
    trainer.train(batches[:2])
    ours = [lambda: cpu_seconds(lambda: trainer.train(batches))]
    _compare(
        "one epoch of the tagger", ours, {"packed nn.LSTM": [lambda: cpu_seconds(plain)]}, repeats
    )


@fixed_arithmetic()
def main(repeats: int) -> None:
    header("work", "baseline", "its time", "statewise", "ratio (least–greatest)")
    small = [1, 2, 4, 8, 16]
    _parity("lstm", small, 64, 200, ["plain loop"], repeats)
    for cell in "lstm", "gru", "rnn":
        _parity(cell, small, 64, 100, VECTORISED, repeats)
    for hidden in 32, 64, 128, 256:
        _parity("lstm", [hidden], 4, 200, ["plain loop"], repeats)
    _reber(repeats)
    _tagger(repeats)
