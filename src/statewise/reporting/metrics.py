"""metrics.json: the few numbers that `dvc metrics` compares between commits."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from statewise.reporting.claims import Claim, Evidence
from statewise.reporting.contents import Contents, Metric
from statewise.reporting.records import Outcome, StoredRun, grouped


def group_means(
    runs: Iterable[StoredRun],
    measure: str,
    group: str = "{0.design}-h{0.hidden}",
    value: Callable[[StoredRun], Any] = lambda run: run.metrics["test_accuracy"],
) -> Iterator[Metric]:
    """`group` is a format that names a run's group."""
    for (task, name), some in grouped(runs, lambda run: (run.task, group.format(run))).items():
        yield task, measure, name, round(float(np.mean([*map(value, some)])), 5)


def headline_metrics(
    outcome: Outcome, contents: Contents, claims: list[tuple[Claim, Evidence]]
) -> dict[str, Any]:
    measured = {claim.id: round(one.estimate.value, 5) for claim, one in claims if one.estimate}
    verdicts = Counter((run.task, run.verdict) for run in outcome.runs if run.verdict)
    rows = [row for rows_of in contents.metrics for row in rows_of(outcome)]
    rows += [
        (task, "verdicts", name.replace(" ", "_"), n)
        for (task, name), n in sorted(verdicts.items())
    ]
    metrics: dict[str, Any] = {"claims": {name: float(value) for name, value in measured.items()}}
    for task, measure, group, value in rows:
        metrics.setdefault(task, {}).setdefault(measure, {})[group] = value
    return metrics
