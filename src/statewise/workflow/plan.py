"""The jobs of a study, and where their files go."""

import itertools
import json
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from statewise.study import jobs
from statewise.study.file import Study, read_study
from statewise.study.strings import Grid, Recognition, Verification
from statewise.study.tagging import Tagging
from statewise.support.errors import InputError
from statewise.support.files import checksums
from statewise.workflow import sources
from statewise.workflow.identity import Identity

BLOCK = 16
MOST_JOBS = 20_000
DEFAULT = "default"
# Each of these is already a file or a folder beside the studies' own.
RESERVED = ("all", DEFAULT, "figures", "manifest", "raw", "tables")
STUDY_NAME = r"[A-Za-z0-9][A-Za-z0-9_-]*"
PINS = Path("envs/pins.txt")


def study_names() -> list[str]:
    return [DEFAULT, *sorted(path.stem for path in Path("studies").glob("*.yaml"))]


def _blocks(grids: Mapping[str, Grid]) -> Iterator[tuple[dict[str, Any], int]]:
    """Each block of seeds that the grids touch, and how many of its seeds they ask for."""
    for grid in grids.values():
        for cell, hidden in itertools.product(grid.cells, grid.hidden):
            for first in range(0, grid.seeds, BLOCK):
                block = {"cell": cell, "hidden": hidden, "first_seed": first}
                yield block, min(BLOCK, grid.seeds - first)


def _recognition_strings(name: str, section: Recognition) -> jobs.RecognitionStringsJob:
    """A user's own language is built now, so that a faulty one stops the study before any job."""
    from statewise.languages import catalogue, flare, resolving

    source = section.language or name
    alphabet = None if section.alphabet is None else list(resolving.split_symbols(section.alphabet))
    if source not in catalogue.CATALOGUE or alphabet is not None:
        resolving.resolve(source, alphabet)
    files = [Path(source)] if resolving.is_file(source) else []
    if section.data:
        files += [
            folder / file for folder in flare.folders_of(Path(section.data)) for file in flare.FILES
        ]
    return jobs.RecognitionStringsJob(
        language=name,
        source=source,
        alphabet=alphabet,
        flare=section.data,
        checksums=checksums(files),
        strings=section.strings,
    )


class Plan:
    """With `whole_blocks`, seeds train 16 at a time, so that asking for more changes no folder."""

    def __init__(
        self, name: str, study: Study, pins: Mapping[str, str], whole_blocks: bool = True
    ) -> None:
        self.name, self.study, self.pins, self._whole_blocks = name, study, pins, whole_blocks
        self.data: dict[str, Identity] = {}
        self.runs: dict[str, Identity] = {}
        self.reported: dict[str, int] = {}  # how many of each folder's runs the study names
        self.verdicts: dict[str, Identity] = {}  # by the folder of the runs that they judge
        self._add_string_experiments()
        if study.verification:
            self._add_verdicts(study.verification)
        if study.tagging:
            self._add_tagging(study.tagging)

    @classmethod
    def load(cls, name: str) -> "Plan":
        path = Path("studies", f"{name}.yaml")
        if name == DEFAULT and not path.exists():
            path = Path("params.yaml")
        elif name in RESERVED or not re.fullmatch(STUDY_NAME, name):
            raise InputError(
                f"{path}: a study's name takes letters, digits, - and _, and is none of "
                f"{', '.join(RESERVED)}"
            )
        return cls(name, read_study(path), sources.read_pins(PINS))

    def _add_data(self, job: jobs.Job) -> Identity:
        identity = Identity.of(job, self.pins)
        self.data[identity.folder] = identity
        return identity

    def _add_run(self, job: jobs.Job, data: Identity | None, count: int = 1) -> None:
        identity = Identity.of(job, self.pins, data)
        self.runs[identity.folder] = identity
        self.reported[identity.folder] = max(count, self.reported.get(identity.folder, 0))
        if len(self.runs) > MOST_JOBS:
            raise InputError(f"study {self.name} passes the limit of {MOST_JOBS:,} jobs")

    def _add_blocks(self, kind: type[Any], section: Any, strings: jobs.Job, **more: Any) -> None:
        data = self._add_data(strings)
        for block, count in _blocks(section.grids):
            block["seed_count"] = BLOCK if self._whole_blocks else count
            by_cell = isinstance(section, Recognition)
            training = section.training_for(block["cell"]) if by_cell else section.training
            job = kind(**block, **more, engine=self.study.engine, training=training)
            self._add_run(job, data, count)

    def _add_string_experiments(self) -> None:
        study = self.study
        if study.handset:
            self._add_run(jobs.HandsetJob(length=study.handset.length), None)
        if study.parity:
            parity = jobs.ParityStringsJob(strings=study.parity.strings)
            self._add_blocks(jobs.ParityJob, study.parity, parity)
        for language, section in (study.recognition or {}).items():
            strings = _recognition_strings(language, section)
            self._add_blocks(jobs.RecognitionJob, section, strings, language=language)
        if study.prediction:
            prediction = jobs.PredictionStringsJob(strings=study.prediction.strings)
            self._add_blocks(jobs.PredictionJob, study.prediction, prediction)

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

    def _add_tagging(self, section: Tagging) -> None:
        corpus, training = section.corpus, section.training
        data = self._add_data(jobs.CorpusJob(corpus=corpus))
        self._add_run(
            jobs.BaselineJob(corpus=corpus, train_sentences=training.train_sentences), data
        )
        for grid in section.grids.values():
            for name, hidden, seed in itertools.product(
                grid.recipes, grid.hidden, range(grid.seeds)
            ):
                job = jobs.TaggerJob(
                    corpus=corpus,
                    recipe_name=name,
                    recipe=section.recipe(name),
                    hidden=hidden,
                    seed=seed,
                    epochs=grid.epochs,
                    training=training,
                    engine=self.study.engine,
                )
                self._add_run(job, data)

    def dataset(self, folder: str) -> str:
        return f"data/{self.name}/{folder}/dataset.json"

    def record(self, folder: str) -> str:
        return f"models/{self.name}/{folder}/record.json"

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
        pins = [self.pins[package] for package in sources.REPORT_PACKAGES]
        code = sources.source_digest(sources.REPORT_SOURCE)
        return sources.digest(json.dumps([self.name, self.reported, [*self.made], pins, code]))

    @property
    def manifest(self) -> str:
        return f"{self.report_folder}/manifest/{self.digest}.json"
