"""The experiments, in the order of a study's runs."""

import functools
import importlib
import itertools
from pathlib import Path
from typing import TYPE_CHECKING, Any

from statewise.experiments.experiment import Experiment, Rule

if TYPE_CHECKING:
    from statewise.reporting.contents import Contents

NAMES = (
    *("handset", "parity", "recognition", "prediction", "memory", "wirings"),
    *("tagging", "context", "historical", "verdicts", "repair"),
)


def files_called(stem: str) -> list[Path]:
    return [
        path for name in NAMES if (path := Path(__file__).parent / name / f"{stem}.py").exists()
    ]


def _gathered(stem: str, attribute: str) -> list[Any]:
    names = (f"{__package__}.{path.parent.name}.{stem}" for path in files_called(stem))
    modules = map(importlib.import_module, names)
    return [getattr(module, attribute) for module in modules if hasattr(module, attribute)]


def report_contents() -> "Contents":
    from statewise.reporting.contents import Contents  # too slow to import for planning

    claims = sorted(itertools.chain(*_gathered("claims", "CLAIMS")), key=lambda one: one.number)
    return Contents(claims, _gathered("report", "sections"), _gathered("report", "metrics"))


@functools.cache
def rule_of(folder: str) -> Rule:
    return next(rule for rule in RULES if f"{folder}-".startswith(f"{rule.prefix}-"))


EXPERIMENTS: list[Experiment] = _gathered("jobs", "EXPERIMENT")
RULES = [rule for experiment in EXPERIMENTS for rule in experiment.rules]
