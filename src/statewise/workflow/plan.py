"""The jobs of a study, and where their files go."""

import json
import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from statewise.study import jobs
from statewise.study.file import Study, read_study
from statewise.study.layout import DATASET, RECORD
from statewise.study.strings import Verification
from statewise.support.errors import InputError
from statewise.workflow import sources
from statewise.workflow.identity import Identity
from statewise.workflow.pins import REPORT_PACKAGES, pins_in_force
from statewise.workflow.wanted import Wanted, wanted_by

MOST_JOBS = 20_000
DEFAULT = "default"
# Each of these is already a file or a folder beside the studies' own.
RESERVED = ("all", DEFAULT, "figures", "manifest", "raw", "tables")
STUDY_NAME = r"[A-Za-z0-9][A-Za-z0-9_-]*"


def _study_files() -> list[Path]:
    return [path for path in Path("studies").glob("*") if path.suffix.lower() in (".yaml", ".yml")]


def study_names() -> list[str]:
    return [DEFAULT, *sorted({path.stem for path in _study_files()})]


class Plan:
    """With `whole_blocks`, seeds train 16 at a time, so that asking for more changes no folder."""

    def __init__(
        self, name: str, study: Study, pins: Mapping[str, str], whole_blocks: bool = True
    ) -> None:
        self.name, self.study, self.pins = name, study, pins
        self.data: dict[str, Identity] = {}
        self.runs: dict[str, Identity] = {}
        self.reported: dict[str, int] = {}  # how many of each folder's runs the study names
        self.verdicts: dict[str, Identity] = {}  # by the folder of the runs that they judge
        for wanted in wanted_by(study, whole_blocks):
            self._add(wanted)
        if study.verification:
            self._add_verdicts(study.verification)

    @classmethod
    def load(cls, name: str, in_conda: bool = False) -> "Plan":
        path, *others = [one for one in _study_files() if one.stem == name] or [
            Path("studies", f"{name}.yaml")
        ]
        if others:
            raise InputError(f"{path} and {others[0]} are both the study {name}. Rename one.")
        if name == DEFAULT and not path.exists():
            path = Path("params.yaml")
        elif name in RESERVED or not re.fullmatch(STUDY_NAME, name):
            raise InputError(
                f"{path}: a study's name takes letters, digits, - and _, and is none of "
                f"{', '.join(RESERVED)}"
            )
        return cls(name, read_study(path), pins_in_force(in_conda))

    def _add(self, wanted: Wanted) -> None:
        data = Identity.of(wanted.data, self.pins) if wanted.data else None
        if data:
            self.data[data.folder] = data
        run = Identity.of(wanted.job, self.pins, data)
        self.runs[run.folder] = run
        self.reported[run.folder] = max(wanted.runs, self.reported.get(run.folder, 0))
        if len(self.runs) > MOST_JOBS:
            raise InputError(f"study {self.name} passes the limit of {MOST_JOBS:,} jobs")

    def _add_verdicts(self, section: Verification) -> None:
        for folder, run in self.runs.items():
            if run.job.kind in ("handset", "parity", "recognition"):
                hidden = getattr(run.job, "hidden", 1)
                prove = hidden <= section.prove_up_to
                job = jobs.VerdictsJob(
                    own_language=run.job.kind == "recognition",
                    prove=prove,
                    steps=section.steps if prove else section.search_steps,
                    illustrate=prove and getattr(run.job, "first_seed", None) == 0,
                )
                self.verdicts[folder] = Identity.of(job, self.pins, run)

    def dataset(self, folder: str) -> str:
        return f"data/{self.name}/{folder}/{DATASET}"

    def record(self, folder: str) -> str:
        return f"models/{self.name}/{folder}/{RECORD}"

    @cached_property
    def made(self) -> dict[str, Identity]:
        """Every folder under models/."""
        return self.runs | {identity.folder: identity for identity in self.verdicts.values()}

    @property
    def report_folder(self) -> str:
        return "reports" if self.name == DEFAULT else f"reports/{self.name}"

    @cached_property
    def digest(self) -> str:
        """Of all that decides the report."""
        pins = [self.pins[package] for package in REPORT_PACKAGES]
        code = sources.source_digest(sources.REPORT_SOURCE)
        return sources.digest(json.dumps([self.name, self.reported, [*self.made], pins, code]))

    @property
    def manifest(self) -> str:
        return f"{self.report_folder}/manifest/{self.digest}.json"
