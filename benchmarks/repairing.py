"""How many networks `repair` proves, how soon, and how far it moves their weights."""

import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas
import torch
from safetensors.torch import load_file, save_file

import statewise
from benchmarks.stock import CELLS, SEED, STRINGS, kept_folder, stock
from benchmarks.timing import header, row
from benchmarks.verifying import trained
from benchmarks.zoo.animals import Trained
from benchmarks.zoo.models import Model
from benchmarks.zoo.rivals import random_testing
from statewise.languages.catalogue import CATALOGUE
from statewise.languages.resolver import resolve
from statewise.networks.classifier import Classifier, seeded
from statewise.verification.budget import Budget
from statewise.verification.check.conventions import Conventions
from statewise.verification.subject import subject_of_file
from statewise.verification.verdict import examine

EVERY, SEARCH_STEPS, RANDOM_SECONDS = 2, 4_000_000, 1
REBER_SEEDS = 2  # of each cell, at 32 and at 64 units
Case = tuple[str, str, str, int]  # a file, its language, its cell and its units


class _Plain(Model, Classifier):  # type: ignore[misc]
    pass


def _found_wrong(path: Path, language: str, cell: str, hidden: int) -> bool:
    """By the search for a counterexample, and by random strings in plain PyTorch."""
    tensors, automaton = load_file(path), resolve(language).automaton
    module = _Plain(cell, len(automaton.alphabet), hidden, len(tensors["head.bias"]))
    module.load_state_dict(tensors)
    subject = subject_of_file(path, automaton, Conventions())
    refuted = examine(subject, Budget(SEARCH_STEPS), prove=False)[0].verdict == "refuted"
    return refuted or random_testing(Trained(module, language, False), RANDOM_SECONDS)


def _repaired(cases: Iterable[Case], out: Path) -> pandas.DataFrame:
    """Those that need no repair are left out."""
    results = []
    for model, language, cell, hidden in cases:
        started = time.perf_counter()
        done = statewise.repair(model, language, out=out)
        found: dict[str, Any] = {"language": language, "cell": cell, "hidden": hidden}
        found |= {"before": done.before.verdict, "proved": done.verdict == "proved"}
        found |= {"seconds": round(time.perf_counter() - started, 1), "moved": done.moved}
        if done.moved and done.model:
            found["again"] = statewise.verify(done.model, language, out=out).verdict == "proved"
            found["wrong"] = _found_wrong(done.model, language, cell, hidden)
        if done.moved != 0:
            results.append(found)
            row(*found.values(), done.reason or "")
    return pandas.DataFrame(results)


def _s3(folder: Path) -> Case:
    """A network that is not trained."""
    save_file(seeded(SEED, "gru", 6, 32, 6).state_dict(), path := folder / "s3.safetensors")
    return str(path), "s3", "gru", 32


def _cases(runs: pandas.DataFrame) -> list[Case]:
    return [*zip(runs.model, runs.task, runs.cell, runs.hidden, strict=True)]


def main(repeats: int) -> None:
    torch.set_num_threads(1)
    with kept_folder() as folder:
        runs, tables = stock(folder), {}
        fitting = runs[runs.train_accuracy == 1]
        tables["fit their data"] = _repaired(
            _cases(fitting.sample(frac=1 / EVERY, random_state=0)), folder
        )
        grid = {"cells": CELLS, "hidden": [32, 64], "seeds": SEED + REBER_SEEDS}
        section = {"grids": {"all": grid}, "training": {"steps": 5000}, "strings": STRINGS}
        reber = trained(folder / "reber-grid", {"recognition": {"embedded-reber": section}})
        tables["embedded Reber"] = _repaired(_cases(reber[reber.seed >= SEED]), folder)
        done = {one for table in tables.values() for one in table[table.proved].language}
        rest = runs[
            runs.task.isin({*CATALOGUE} - done) & (runs.cell == "gru") & (runs.hidden == 64)
        ]
        tables["the other languages"] = _repaired([*_cases(rest), _s3(folder)], folder)
    print()
    header("networks", "count", "proved", "median", "longest", "moved", "proved again", "wrong")
    sizes = tables["fit their data"].groupby("hidden")
    for title, some in [*((f"{hidden} units", some) for hidden, some in sizes), *tables.items()]:
        times = (f"{one:.1f} s" for one in (some.seconds.median(), some.seconds.max()))
        moved = f"{some.moved.median():.0%}"
        row(title, len(some), some.proved.sum(), *times, moved, some.again.sum(), some.wrong.sum())
    proved = {one for table in tables.values() for one in table[table.proved].language}
    print(f"\nLanguages with no repaired network: {sorted({*CATALOGUE, 's3'} - proved)}")
