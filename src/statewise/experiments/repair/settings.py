from pathlib import Path
from typing import Literal

from pydantic import Field

from statewise.experiments.settings import Job
from statewise.networks.families import FAMILIES
from statewise.support.settings import Choices, Hidden, Name, Settings


class Repairs(Settings):
    """The first `share` of the seeds of each cell and size. A list that is left out takes all."""

    share: float = Field(default=0.125, gt=0, le=1)
    tasks: Choices[Name] | None = None
    hidden: Choices[Hidden] | None = None
    steps: int = Field(default=100_000_000, ge=100_000, le=10**10)


class RepairJob(Job):
    """On one network of another job."""

    kind: Literal["repair"] = "repair"
    shown_automaton: Literal[True] = True  # which keeps its run apart from the trained ones
    index: int
    steps: int

    title = "{index}-of"
    judges = True

    @property
    def plugins(self) -> list[Path]:
        return list(map(FAMILIES.file, FAMILIES))
