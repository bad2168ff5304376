"""Trained networks of every language and cell, for the benchmarks of proofs and repairs."""

import itertools
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas

from benchmarks.verifying import trained
from statewise.languages.catalogue import CATALOGUE

# The searches were tuned on the seeds before this one, and past 16 units on seed 0 alone.
SEED = int(os.environ.get("STOCK_SEED", "2"))
CELLS, SIZES = ["rnn", "gru", "lstm"], [4, 8, 16, 32, 64, 128]
STRINGS = {"train_length": 30, "train_per_length": 200, "test_length": 200, "test_per_length": 12}
RECIPES: dict[str, dict[str, Any]] = {
    "default": {},
    "plain Adam": {"learning_rate": 0.01, "clip": 1}
    | dict.fromkeys(("weight_decay", "label_smoothing", "forget_bias"), 0),
}


@contextmanager
def kept_folder() -> Iterator[Path]:
    """STOCK_FOLDER keeps the networks from one benchmark to the next."""
    with tempfile.TemporaryDirectory() as scratch:
        yield Path(os.environ.get("STOCK_FOLDER", scratch))


def stock(folder: Path) -> pandas.DataFrame:
    """One seed of each language, cell and size, after 2,500 steps. The recipes take turns."""
    tables = []
    for (turn, language), (number, name) in itertools.product(
        enumerate(CATALOGUE), enumerate(RECIPES)
    ):
        sizes = {size: SEED - (size > 16) for size in SIZES[(turn + number) % 2 :: 2]}
        grids = {
            f"h{size}": {"cells": CELLS, "hidden": [size], "seeds": seed + 1}
            for size, seed in sizes.items()
        }
        training = {"steps": 2500, **RECIPES[name]}
        section = {"grids": grids, "training": training, "strings": STRINGS}
        runs = trained(folder / f"{language}-{number}", {"recognition": {language: section}})
        tables.append(runs[runs.seed == runs.hidden.map(sizes)].assign(recipe=name))
    return pandas.concat(tables, ignore_index=True)
