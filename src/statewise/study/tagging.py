"""The `tagging` section of a study, and the recipes that it can name."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from statewise.study.base import Choices, Hidden, Name, Named, Rate, SeedCount, Settings

CorpusName = Literal["udpos", "sample"]
Epochs = Annotated[int, Field(ge=1, le=10_000)]
BASELINE = "most-frequent-tag"


class Recipe(Settings):
    """Independent switches on the study's tagger. The defaults have neither of its faults."""

    padding_in_loss: bool = False
    lower_lookup: bool = True
    padding_id: bool = False
    max_norm: Rate | None = 1.0
    dropout: float = Field(default=0.5, ge=0, lt=1)


RECIPES = {
    "historical": Recipe(padding_in_loss=True, lower_lookup=False),
    "corrected-padding": Recipe(lower_lookup=False),
    "corrected-case": Recipe(padding_in_loss=True),
    "corrected": Recipe(),
    "revised": Recipe(lower_lookup=False, padding_id=True, max_norm=None),
}


class OwnRecipe(Recipe):
    """The recipe named by `like`, with the switches given here changed."""

    like: Name = "corrected"


class TaggerTraining(Settings):
    learning_rate: Rate = 0.001
    batch_size: int = Field(default=64, ge=1, le=4096)
    embedding: Hidden = 128
    vocabulary: int = Field(default=15_000, ge=1)
    train_sentences: int | None = Field(default=None, ge=1)


class TaggerGrid(Settings):
    recipes: Choices[Name] = ["corrected"]
    hidden: Choices[Hidden]
    seeds: SeedCount
    epochs: Epochs


class Tagging(Settings):
    corpus: CorpusName = "udpos"
    recipes: dict[Name, OwnRecipe] = {}
    training: TaggerTraining = TaggerTraining()
    grids: Named[TaggerGrid]

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for name, own in self.recipes.items():
            if name in RECIPES or name == BASELINE:
                raise ValueError(f"recipes.{name} is built in; give yours another name")
            if own.like not in RECIPES:
                raise ValueError(f"recipes.{name}.like: {own.like!r} is not one of {[*RECIPES]}")
        known = [*RECIPES, *self.recipes]
        for grid_name, grid in self.grids.items():
            for name in grid.recipes:
                if name not in known:
                    raise ValueError(f"grids.{grid_name}.recipes: {name!r} is not one of {known}")
        return self

    def recipe(self, name: str) -> Recipe:
        if name in RECIPES:
            return RECIPES[name]
        own = self.recipes[name]
        changes = own.model_dump(exclude_unset=True, exclude={"like"})
        return RECIPES[own.like].model_copy(update=changes)
