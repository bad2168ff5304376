"""What a section of the report is made of."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from matplotlib.figure import Figure as Drawing


class Figure(NamedTuple):
    name: str
    caption: str
    drawing: Drawing


class Flagged(str):
    """A cell that the page draws attention to."""


class Table(NamedTuple):
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    quotes_corpus: bool = False  # then it stays out of the document that gets committed


@dataclass
class Section:
    name: str
    title: str
    introduction: str
    parts: Sequence[Figure | Table]
    # By name, rows of plain numbers for reports/tables/, which `dvc plots` draws.
    data: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    leads: bool = False  # it comes before the others

    def __post_init__(self) -> None:
        self.parts = [part for part in self.parts if isinstance(part, Figure) or part.rows]
