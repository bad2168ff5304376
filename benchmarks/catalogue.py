"""How well the default recipe learns each language of the catalogue."""

import tempfile
from pathlib import Path

from benchmarks.timing import header, row
from benchmarks.verifying import trained
from statewise.languages.catalogue import CATALOGUE
from statewise.reporting.wording import percent


def main(repeats: int) -> None:
    header("language", "seeds of 16 that are perfect", "test accuracy of the best on validation")
    section = {"grids": {"default": {"hidden": [16], "seeds": 16}}}
    for name in CATALOGUE:
        with tempfile.TemporaryDirectory() as scratch:
            runs = trained(Path(scratch), {"recognition": {name: section}})
        best = runs.sort_values(["validation_accuracy", "validation_margin"], ascending=False).iloc[
            0
        ]
        row(name, (runs.test_accuracy == 1).sum(), percent(best.test_accuracy))
