"""How well the default recipe learns each language of the catalogue."""

import tempfile
from pathlib import Path

from benchmarks.timing import header, row
from benchmarks.verifying import trained
from statewise.experiments.recognition.settings import usual_size
from statewise.languages.catalogue import CATALOGUE, named
from statewise.reporting.wording import percent


def main(repeats: int) -> None:
    header(
        "language",
        "units",
        "seeds of 16 that are perfect",
        "test accuracy of the best on validation",
    )
    for name in CATALOGUE:
        hidden = usual_size(len(named(name).automaton.accepting))
        section = {"grids": {"default": {"hidden": [hidden], "seeds": 16}}}
        with tempfile.TemporaryDirectory() as scratch:
            runs = trained(Path(scratch), {"recognition": {name: section}})
        best = runs.sort_values(["validation_accuracy", "validation_margin"], ascending=False).iloc[
            0
        ]
        row(name, hidden, (runs.test_accuracy == 1).sum(), percent(best.test_accuracy))
