"""What the experiments put into a report."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from statewise.reporting.claims import Claim
from statewise.reporting.parts import Section
from statewise.reporting.records import Outcome

Metric = tuple[str, str, str, object]  # for metrics.json: a task, a measure, a group and its value


class Contents(NamedTuple):
    claims: Sequence[Claim]
    sections: Sequence[Callable[[Outcome], Iterable[Section]]]
    metrics: Sequence[Callable[[Outcome], Iterable[Metric]]]
