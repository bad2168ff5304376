"""Compare runs: the measures that claims and sections share."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from statewise.reporting import statistics
from statewise.reporting.records import Outcome, StoredRun, grouped
from statewise.reporting.statistics import Estimate

GENERALISES_FROM = 0.95


def generalises(run: StoredRun) -> bool:
    """Ignoring the closing branch of embedded Reber scores 83%, well short of this."""
    return bool((run.metrics["long_test_accuracy"] or 0) >= GENERALISES_FROM)


def perfect(run: StoredRun) -> bool:
    return bool(run.metrics["test_accuracy"] == 1)


def by_cell_and_size(runs: Sequence[StoredRun]) -> dict[tuple[str, int], list[StoredRun]]:
    groups = grouped(runs, lambda run: (str(run.cell), run.hidden or 0))
    order = sorted(groups, key=lambda key: (("rnn", "gru", "lstm").index(key[0]), key[1]))
    return {key: groups[key] for key in order}


class Setting(NamedTuple):
    """Taggers that can be paired by seed."""

    epochs: int
    hidden: int
    recipes: dict[str, list[StoredRun]]

    def __str__(self) -> str:
        return f"{self.epochs} epochs, hidden {self.hidden}"


def tagger_settings(outcome: Outcome) -> list[Setting]:
    """The longest first, and of those the largest."""
    groups = grouped(outcome.of("tagger"), lambda run: (run.job["epochs"], run.job["hidden"]))
    return [
        Setting(*key, grouped(groups[key], lambda run: run.recipe))
        for key in sorted(groups, reverse=True)
    ]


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

    def accuracy_gain(self, checkpoint: str) -> Estimate:
        metric = {"selected": "test_accuracy", "last": "last_test_accuracy"}[checkpoint]
        return self.gain(lambda run: run.metrics[metric])

    def sentence_gain(self, checkpoint: str) -> Estimate:
        before, after = (
            np.mean([run.details[f"right_at_{checkpoint}"] for run in side], axis=0)
            for side in self
        )
        lengths = self.base[0].details["sentence_lengths"]
        return statistics.sentence_bootstrap((after - before).tolist(), lengths)


def pairs_differing_in(setting: Setting, switch: str, value: object) -> list[Pairs]:
    """Each recipe beside the one that differs only in having `switch` at `value`."""
    return [
        Pairs.of(base, changed)
        for base in setting.recipes.values()
        for changed in setting.recipes.values()
        if base[0].job["recipe"][switch] != value
        and changed[0].job["recipe"] == base[0].job["recipe"] | {switch: value}
    ]


def at_last_epoch(run: StoredRun, column: str) -> float | None:
    value: float | None = run.curves["epochs"][column][-1]
    return value
