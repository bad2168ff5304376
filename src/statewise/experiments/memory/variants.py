"""The groups of runs that the claim and the section compare."""

from collections.abc import Sequence
from typing import NamedTuple

from statewise.reporting.comparisons import by_cell_and_size
from statewise.reporting.records import StoredRun, grouped
from statewise.reporting.wording import CELLS


class Variant(NamedTuple):
    """Networks of the memory experiment that differ only in seed, task and distance."""

    cell: str
    hidden: int
    raised: bool

    def __str__(self) -> str:
        return CELLS[self.cell] + " with a raised bias" * self.raised


def by_variant(runs: Sequence[StoredRun]) -> dict[Variant, list[StoredRun]]:
    return {
        Variant(*key, raised): some
        for key, alike in by_cell_and_size(runs).items()
        for raised, some in grouped(
            alike, lambda run: bool(run.job["training"]["forget_bias"])
        ).items()
    }


def with_signals(runs: Sequence[StoredRun]) -> list[StoredRun]:
    """Those whose error signal was measured, on the first task, size and distance that has any."""
    measured = (run for run in runs if "signal" in run.details)
    alike = grouped(measured, lambda run: (run.task, run.hidden, run.metrics["distance"]))
    return next(iter(alike.values()), [])
