from pathlib import Path
from typing import Literal

from pydantic import Field

from statewise.experiments.settings import Job
from statewise.experiments.tagging.settings import families_in
from statewise.support.settings import Engine, Hidden, Seed, Settings
from statewise.tagging.recipes import Recipe, TaggerTraining


class Historical(Settings):
    steps: int = Field(default=390, ge=1, le=100_000)
    hidden: Hidden = 256
    seed: Seed = 0


class HistoricalJob(Job):
    kind: Literal["historical"] = "historical"
    stack: Literal["historical", "current"]
    recipe: Recipe
    training: TaggerTraining
    hidden: int
    seed: int
    steps: int
    engine: Engine

    title = "{stack}-h{hidden}-seed{seed}"

    @property
    def packages(self) -> tuple[str, ...]:
        return ("historical",) if self.stack == "historical" else super().packages

    @property
    def plugins(self) -> list[Path]:
        return families_in(self.recipe)
