"""How many networks `statewise verify` decides in 10 s each."""

import os
import tempfile
import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas

import statewise
from benchmarks.timing import header, row
from statewise.workflow.study import Study
from statewise.workflow.sweep import sweep

FIRST_FRESH_SEED = 32  # past the seeds of the shared networks
FIRST_FRESH_TOMITA_SEED, TOMITA_A_SIZE = 16, 3  # past those that the prover was tuned on


def trained(folder: Path, section: dict[str, object]) -> pandas.DataFrame:
    study = Study.model_validate({**section, "verification": None})
    return pandas.read_csv(sweep(study, folder))


def _tally(label: str, cases: Iterable[tuple[str | Path, str]], out: Path) -> None:
    verdicts, seconds = Counter[str](), []
    for model, language in cases:
        started = time.perf_counter()
        verdicts[statewise.verify(model, language, out=out).verdict] += 1
        seconds.append(time.perf_counter() - started)
    counts = (verdicts[name] for name in ("proved", "refuted", "unknown"))
    decided = 1 - verdicts["unknown"] / len(seconds)
    row(
        label,
        len(seconds),
        *counts,
        f"{decided:.0%}",
        f"{np.median(seconds):.2f} s",
        f"{max(seconds):.1f} s",
    )


def main(repeats: int) -> None:
    header("networks", "count", "proved", "refuted", "unknown", "decided", "median", "longest")
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch)
        shared = Path(os.environ.get("STATEWISE_DATA") or "../shared/data", "networks")
        if files := sorted(shared.glob("*.safetensors")):
            _tally("the shared parity LSTMs", [(file, "parity") for file in files], out)

        grid = {"hidden": [1, 2, 4, 8, 16], "seeds": FIRST_FRESH_SEED + 32}
        runs = trained(out, {"parity": {"grids": {"all": grid}}})
        fresh = runs[(runs.seed >= FIRST_FRESH_SEED) & (runs.test_accuracy == 1)]
        _tally(
            "parity LSTMs of 1–16 units, other seeds", [(one, "parity") for one in fresh.model], out
        )

        grid = {"cells": ["rnn", "gru", "lstm"], "hidden": [2, 4, 8], "seeds": 32}
        section = {"grids": {"all": grid}, "training": {"steps": 5000}}
        runs = trained(out, {"recognition": {f"tomita-{n}": section for n in range(1, 8)}})
        fresh = runs[(runs.seed >= FIRST_FRESH_TOMITA_SEED) & (runs.test_accuracy == 1)]
        perfect = fresh.groupby(["task", "cell", "hidden"]).head(TOMITA_A_SIZE)
        for cell, some in perfect.groupby("cell"):
            _tally(f"Tomita 1–7, {cell} of 2–8 units", zip(some.model, some.task, strict=True), out)
