"""runs.csv: a row a run."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas

from statewise.reporting.records import StoredRun

_LEADING = ("run_id", "task", "recipe", "cell", "hidden", "seed", "epochs")
HEADER = ",".join([*_LEADING, "test_accuracy", "verdict", "model"]).encode()


def as_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    """A column for every key of any row. None is an empty cell."""
    table = pandas.DataFrame(rows, dtype=object)  # whole numbers stay whole beside empty cells
    return str(table.to_csv(index=False, lineterminator="\n"))


def runs_table(runs: Sequence[StoredRun]) -> str:
    rows = [
        {name: getattr(run, name) for name in _LEADING}
        | {"test_accuracy": None, "verdict": run.verdict, "model": run.model}
        | {"certificate": run.verification.get("certificate"), "diverged": run.diverged}
        | {"counterexample_length": len(run.verification.get("counterexample") or ()) or None}
        | run.metrics
        for run in runs
    ]
    return as_csv(rows)
