"""runs.csv: a row a run."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas

from statewise.reporting.records import StoredRun
from statewise.support.files import write_text

_LEADING = ("run_id", "task", "recipe", "cell", "hidden", "seed", "epochs")


def write_table(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    """A column for every key of any row. None is an empty cell."""
    table = pandas.DataFrame(rows, dtype=object)  # whole numbers stay whole beside empty cells
    write_text(path, table.to_csv(index=False, lineterminator="\n"))


def write_runs_table(path: Path, runs: Sequence[StoredRun]) -> None:
    rows = [
        {name: getattr(run, name) for name in _LEADING}
        | {"test_accuracy": None, "verdict": run.verdict, "model": run.model}
        | {"certificate": run.verification.get("certificate"), "diverged": run.diverged}
        | {"counterexample_length": len(run.verification.get("counterexample") or ()) or None}
        | run.metrics
        for run in runs
    ]
    write_table(path, rows)
