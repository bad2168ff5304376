"""Compare runs: the measures that claims and sections share."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from statewise.reporting import statistics
from statewise.reporting.records import StoredRun, grouped
from statewise.reporting.statistics import Estimate
from statewise.reporting.wording import place_of


def perfect(run: StoredRun) -> bool:
    return bool(run.metrics["test_accuracy"] == 1)


def by_cell_and_size(runs: Sequence[StoredRun]) -> dict[tuple[str, int], list[StoredRun]]:
    groups = grouped(runs, lambda run: (run.design, run.hidden or 0))
    order = sorted(groups, key=lambda key: (place_of(key[0]), *key))
    return {key: groups[key] for key in order}


class Pairs(NamedTuple):
    """Runs of two recipes with the same seeds."""

    base: list[StoredRun]
    changed: list[StoredRun]

    @classmethod
    def of(cls, base: Sequence[StoredRun], changed: Sequence[StoredRun]) -> "Pairs":
        partners = {run.seed: run for run in changed}
        paired = [run for run in base if run.seed in partners]
        return cls(paired, [partners[run.seed] for run in paired])

    def gain(self, measure: Callable[[StoredRun], float | None]) -> Estimate:
        before, after = (np.array([measure(run) for run in side], dtype=float) for side in self)
        return statistics.mean((after - before).tolist())


def by_size(runs: Sequence[StoredRun], cell: str) -> dict[int, list[StoredRun]]:
    """One cell's runs, the smallest first."""
    own = grouped(runs, lambda run: run.design).get(cell, [])
    return {hidden: some for (_, hidden), some in by_cell_and_size(own).items()}


def succeeded(run: StoredRun) -> bool:
    return run.metrics["sequences_to_success"] is not None
