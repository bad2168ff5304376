"""A job's folder is its identity: a readable name, and a digest of all that decides the result."""

from collections.abc import Mapping
from functools import cached_property
from typing import Self

from statewise.study import jobs
from statewise.study.base import Settings
from statewise.workflow import sources


def _source_digest(job: jobs.Job) -> str:
    sample = isinstance(job, jobs.CorpusJob) and job.corpus == "sample"
    return sources.source_digest(sources.SOURCES[job.kind] + sources.SAMPLE_SOURCE * sample)


def _readable(job: jobs.Job) -> str:
    parts = [job.kind.replace("_", "-")]
    parts += [getattr(job, key) for key in ("language", "corpus") if hasattr(job, key)]
    if isinstance(job, jobs.Block):
        parts += [job.cell, f"h{job.hidden}", f"seeds{job.seeds[0]}-{job.seeds[-1]}"]
    if isinstance(job, jobs.TaggerJob):
        parts += [job.recipe_name, f"h{job.hidden}", f"e{job.epochs}", f"seed{job.seed}"]
    return "-".join(parts)


class Identity(Settings):
    job: jobs.Job
    data: str | None  # the folder that it reads: of data, or of the runs to judge
    pins: dict[str, str]
    source: str

    @classmethod
    def of(cls, job: jobs.Job, pins: Mapping[str, str], data: "Identity | None" = None) -> Self:
        own = {"corpus": (), "baseline": (), "verdicts": sources.VERDICT_PACKAGES}
        packages = own.get(job.kind, sources.TRAINING_PACKAGES)
        return cls(
            job=job,
            data=data.folder if data else None,
            pins={package: pins[package] for package in packages},
            source=_source_digest(job),
        )

    @cached_property
    def folder(self) -> str:
        subject = (
            f"-{self.data.rpartition('-')[0]}" if self.data and self.job.kind == "verdicts" else ""
        )
        return f"{_readable(self.job)}{subject}-{sources.digest(self.model_dump_json())}"

    @property
    def matches_source(self) -> bool:
        return self.source == _source_digest(self.job)
