from pathlib import Path
from typing import Literal

from pydantic import Field

from statewise.experiments.settings import Job
from statewise.networks.families import FAMILIES
from statewise.support.settings import Settings


class Verification(Settings):
    """Budgets are in steps of work for each network. A million take about a second."""

    prove_up_to: int = Field(default=64, ge=0)
    steps: int = Field(default=3_000_000, ge=100_000, le=10**10)
    search_steps: int = Field(default=1_000_000, ge=100_000, le=10**10)


class VerdictsJob(Job):
    """On the networks of one other job."""

    kind: Literal["verdicts"] = "verdicts"
    prove: bool
    steps: int
    illustrate: bool

    judges = True

    @property
    def packages(self) -> tuple[str, ...]:
        return "aalpy", *super().packages

    @property
    def plugins(self) -> list[Path]:
        return list(map(FAMILIES.file, FAMILIES))
