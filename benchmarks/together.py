"""Mixers and users' classes: 16 seeds trained together, against a plain loop over them."""

import numpy as np

from benchmarks.timing import cpu_seconds, header, row, spread
from statewise.networks.arithmetic import fixed_arithmetic
from statewise.networks.building import build_model
from statewise.networks.examples import Examples
from statewise.support.settings import Engine
from statewise.training.engines import populate
from statewise.training.settings import Training

SEEDS, STEPS = 16, 10
MODELS = ("mingru", "diagonal", "deltanet", "transformer", "examples/models.py:Elman")
SIZES = {
    "8 units, 8 strings of up to 10": (8, 8, 10),
    "16 units, 64 strings of up to 40": (16, 64, 40),
}


def _seconds(model: str, engine: Engine, hidden: int, count: int, longest: int) -> float:
    rng = np.random.default_rng(0)
    strings = [rng.integers(2, size=size) for size in rng.integers(1, longest + 1, STEPS * count)]
    examples = Examples.labelled(strings, [one.sum() % 2 for one in strings])
    batches = np.arange(STEPS * count, dtype=np.int32).reshape(STEPS, count)
    networks = [build_model(seed, model, (2, hidden, 2)) for seed in range(SEEDS)]
    population, rates = populate(networks, Training(), engine), np.full(STEPS, 0.003, np.float32)
    population.train(examples, batches, rates[:1])
    return cpu_seconds(lambda: population.train(examples, batches, rates))


@fixed_arithmetic()
def main(repeats: int) -> None:
    header("model", *SIZES)
    for model in MODELS:
        gains = (
            [
                _seconds(model, "plain", *size) / _seconds(model, "auto", *size)
                for _ in range(repeats)
            ]
            for size in SIZES.values()
        )
        row(model, *(spread(one, "×") for one in gains))
