"""How a block of small networks is trained."""

from typing import Annotated, ClassVar, Self

from pydantic import AfterValidator, Field

from statewise.networks.families import FAMILIES
from statewise.networks.models import check_model
from statewise.support.settings import Batch, Engine, Rate, Settings, Share, Size, Steps

Cell = Annotated[str, AfterValidator(FAMILIES.check)]
Model = Annotated[str, AfterValidator(check_model)]  # a cell, a mixer or file.py:Class


class Block(Settings):
    """Networks that differ only in their seed."""

    cell: Model
    hidden: int
    layers: int = 1
    first_seed: int
    seed_count: int
    engine: Engine

    @property
    def seeds(self) -> range:
        return range(self.first_seed, self.first_seed + self.seed_count)


class Optimising(Settings):
    learning_rate: Rate = 0.02
    weight_decay: Size = 0.0
    clip: Size = 1.0
    label_smoothing: Share = 0.0
    forget_bias: float = 0.0
    input_bias: float = 0.0

    # Chosen on other strings than the test's. One setting for all cells would decide a comparison.
    cell_defaults: ClassVar[dict[Cell, dict[str, float]]] = {}

    @property
    def biases(self) -> tuple[float, float]:
        return self.forget_bias, self.input_bias

    def for_cell(self, cell: Cell) -> Self:
        """With that cell's own default for each value that a study leaves out."""
        own = self.cell_defaults.get(cell if cell in FAMILIES else "other", {})
        return self.model_copy(update={key: own[key] for key in own.keys() - self.model_fields_set})


class Training(Optimising):
    """How a recogniser is trained. A `batch_size` of null takes all strings as one batch."""

    learning_rate: Rate = 0.03
    weight_decay: Size = 3e-6
    clip: Size = 0.05
    label_smoothing: Share = 0.2
    forget_bias: float = 2.0
    steps: Steps = 20_000
    batch_size: Batch | None = 64
    final_rate: Share = 0.0
    curriculum: Share = 0.5

    steps_at_once: ClassVar[int] = 250
    index_inputs: ClassVar[bool] = False  # one input, the symbol's index, in place of one-hot
    zero_head: ClassVar[bool] = False
    cell_defaults = {cell: {"learning_rate": 0.003} for cell in ("rnn", "gru", "other")}


class TrainingToSuccess(Optimising):
    """Training until a criterion is met."""

    sequences: int = Field(default=20_000, ge=1, le=100_000_000)
    batch_size: Batch = 4
    steps_between_checks: int = Field(default=25, ge=1, le=100_000)

    final_rate: ClassVar[float] = 1.0

    @property
    def steps(self) -> int:
        return -(-self.sequences // self.batch_size)

    @property
    def steps_at_once(self) -> int:
        return self.steps_between_checks
