"""Choose among the training settings that a study lists, on validation strings alone."""

import json
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from statewise.reporting.records import StoredRun


class Candidate(NamedTuple):
    runs: "list[StoredRun]"  # the seeds of one model, size and language
    setting: dict[str, Any]  # where it differs from the other candidates
    accuracy: float
    chosen: bool


def _score(runs: "list[StoredRun]") -> list[float]:
    """The margin breaks a tie. A run that diverged has none."""
    worst = {"accuracy": 0, "margin": float("-inf")}
    found = {name: [run.metrics[f"validation_{name}"] for run in runs] for name in worst}
    return [fmean(worst[name] if one is None else one for one in found[name]) for name in worst]


def candidates(runs: "Sequence[StoredRun]") -> list[Candidate]:
    """Of each model that was trained in several ways."""
    models: dict[object, dict[str, list[StoredRun]]] = defaultdict(lambda: defaultdict(list))
    for run in runs:
        if "validation_margin" in run.metrics:
            models[run.task, run.design, run.hidden][json.dumps(run.job["training"])].append(run)
    found = []
    for ways in (ways for ways in models.values() if len(ways) > 1):
        best, settings = max(ways.values(), key=_score), [*map(json.loads, ways)]
        varied = [key for key in settings[0] if len({one[key] for one in settings}) > 1]
        for setting, own in zip(settings, ways.values(), strict=True):
            shown = {key: setting[key] for key in varied}
            found.append(Candidate(own, shown, _score(own)[0], own is best))
    return found
