from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from statewise.experiments.settings import CLASSIC_CELLS, MOST_SYMBOLS, BlockJob, Grid, Task
from statewise.support.settings import Batch, Choices, Named, Rate, Seed, Settings
from statewise.tasks import TASKS
from statewise.training.settings import Cell, TrainingToSuccess


class MemoryTraining(TrainingToSuccess):
    """Gated cells train twice: with these two biases, and with neither."""

    learning_rate: Rate = 0.03
    forget_bias: float = 6.0
    input_bias: float = -6.0
    sequences: int = Field(default=10_000, ge=1, le=1_000_000)
    batch_size: Batch = 8
    steps_between_checks: int = Field(default=10, ge=1, le=100_000)

    cell_defaults = {"rnn": {"learning_rate": 0.01}}


class MemoryStrings(Settings):
    test_strings: int = Field(default=10_000, ge=1, le=100_000)
    seed: Seed = 0


class MemoryGrid(Grid):
    tasks: Choices[Task] = ["recall"]
    cells: Choices[Cell] = CLASSIC_CELLS
    distances: Choices[Annotated[int, Field(ge=1, le=2000)]]


class Memory(Settings):
    grids: Named[MemoryGrid]
    training: MemoryTraining = MemoryTraining()
    strings: MemoryStrings = MemoryStrings()

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        farthest = max(max(grid.distances) for grid in self.grids.values())
        if farthest * self.strings.test_strings > MOST_SYMBOLS:
            raise ValueError(f"distance × test_strings is over the limit of {MOST_SYMBOLS:,}")
        return self


class MemoryJob(BlockJob):
    kind: Literal["memory"] = "memory"
    task: str
    distances: list[int]
    training: MemoryTraining
    strings: MemoryStrings

    title = "{task}-" + BlockJob.title

    @property
    def plugins(self) -> list[Path]:
        return [*super().plugins, TASKS.file(self.task)]
