"""runs.csv: a row a run."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from statewise.reporting.records import StoredRun
from statewise.support.files import write_text

_LEADING = ("run_id", "task", "recipe", "cell", "hidden", "seed", "epochs")


def write_table(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    """A column for every key of any row. None is an empty cell."""
    text = io.StringIO()
    columns = dict.fromkeys(key for row in rows for key in row)
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    write_text(path, text.getvalue())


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
