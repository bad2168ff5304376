from pathlib import Path
from typing import Literal

from pydantic import Field

from statewise.experiments.settings import Job
from statewise.networks.families import FAMILIES
from statewise.support.settings import Settings


class Handset(Settings):
    length: int = Field(default=14, ge=2, le=18)


class HandsetJob(Job):
    kind: Literal["handset"] = "handset"
    length: int

    @property
    def plugins(self) -> list[Path]:
        return [FAMILIES.file("lstm")]
