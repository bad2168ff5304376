"""What every part of a study file shares: strictness, and the limits on sizes."""

from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

Item = TypeVar("Item")


class Settings(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, allow_inf_nan=False)


def _distinct(items: list[Item]) -> list[Item]:
    if len(set(items)) < len(items):
        raise ValueError("a value is listed twice")
    return items


Choices = Annotated[list[Item], Field(min_length=1), AfterValidator(_distinct)]
# Names become parts of paths and commands.
Name = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_-]*$", max_length=60)]
Named = Annotated[dict[Name, Item], Field(min_length=1)]
Hidden = Annotated[int, Field(ge=1, le=2048)]
SeedCount = Annotated[int, Field(ge=1, le=100_000)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Rate = Annotated[float, Field(gt=0)]
Share = Annotated[float, Field(ge=0, le=1)]
Steps = Annotated[int, Field(ge=1, le=1_000_000)]
Batch = Annotated[int, Field(ge=1, le=4096)]
Size = Annotated[float, Field(ge=0)]
Engine = Literal["auto", "fast", "plain"]

Kind = TypeVar("Kind", bound=Settings)


def changed_by(settings: Kind, changes: Settings) -> Kind:
    """`settings`, with the values that were written down in `changes`."""
    written = changes.model_fields_set.intersection(type(settings).model_fields)
    return settings.model_copy(update={name: getattr(changes, name) for name in written})
