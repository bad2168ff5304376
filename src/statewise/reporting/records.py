"""Read the files that jobs write."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from statewise.reporting.tuning import Candidate, candidates
from statewise.support.files import read_versioned
from statewise.support.layout import RECORD_VERSION

Key = TypeVar("Key")


@dataclass(frozen=True)
class StoredRun:
    """One network, with the settings, provenance and shared details of the job that made it."""

    run_id: str
    task: str
    recipe: str
    cell: str | None
    hidden: int | None
    seed: int | None
    epochs: float | None
    diverged: bool
    model: str
    metrics: dict[str, Any]
    curves: dict[str, dict[str, list[Any]]]
    details: dict[str, Any]
    job: dict[str, Any]
    provenance: dict[str, Any]
    verification: dict[str, Any] = field(default_factory=dict)
    part: str | None = None  # tells it from its job's other runs of the same seed

    @property
    def design(self) -> str:
        """Its cell, and its layers if it has several, as in gru×2."""
        return str(self.cell) + f"×{self.metrics.get('layers')}" * ("layers" in self.metrics)

    @property
    def verdict(self) -> str | None:
        return self.verification.get("verdict")


def read_record(path: Path) -> list[StoredRun]:
    record = read_versioned(path, "record", RECORD_VERSION)
    folder, job = path.parent, record["identity"]["job"]
    runs = []
    for run in record["runs"]:
        run["model"] = run["model"] and (folder / run["model"]).as_posix()
        run["details"] = record["details"] | run["details"]
        seed = f"seed{run['seed']}" if "seed_count" in job else None
        run_id = "-".join(filter(None, [folder.name, run.get("part"), seed]))
        runs.append(StoredRun(run_id, **run, job=job, provenance=record["provenance"]))
    return runs


@dataclass(frozen=True)
class Outcome:
    """The runs that a study names. A `notice` says why some are missing."""

    study: str
    runs: list[StoredRun]
    notice: str | None = None
    repaired: list[StoredRun] = field(default_factory=list)  # these are not among the `runs`
    tuning: list[Candidate] = field(default_factory=list)  # only the chosen ones' runs are

    def of(self, kind: str) -> list[StoredRun]:
        return [run for run in self.runs if run.job["kind"] == kind]


def _with_verdicts(runs: list[StoredRun], path: Path) -> list[StoredRun]:
    judged = []
    for run, verdict in zip(runs, read_record(path), strict=True):
        name = verdict.details.get("certificate")
        found = verdict.details | {"certificate": name and (path.parent / name).as_posix()}
        judged.append(replace(run, verification=found))
    return judged


def _is_repaired(run: StoredRun) -> bool:
    return "shown_automaton" in run.job


def _network_of(run: StoredRun) -> tuple[object, ...]:
    shape = run.design, run.hidden, run.epochs, run.part
    return run.job["kind"], run.task, run.recipe, run.seed, *shape


def read_outcome(manifest: Path) -> Outcome:
    listed, runs = read_versioned(manifest, "manifest", RECORD_VERSION), []
    for entry in listed["records"]:
        found = read_record(Path(entry["record"]))
        # A repaired network comes with its verdict.
        if verdicts := entry["verdicts"] or (found and _is_repaired(found[0]) and entry["record"]):
            found = _with_verdicts(found, Path(verdicts))
        runs += found[: entry["runs"]]
    tuning = candidates(runs)
    lost = {Path(run.model).parent.name for one in tuning if not one.chosen for run in one.runs}
    runs = [
        run for run in runs if run.details.get("origin", Path(run.model).parent.name) not in lost
    ]
    # Grids that overlap can train one network in two jobs. It must not count as two seeds.
    distinct = [alike[0] for alike in grouped(runs, _network_of).values()]
    kinds = grouped(distinct, _is_repaired)
    return Outcome(
        listed["study"], kinds.get(False, []), listed["notice"], kinds.get(True, []), tuning
    )


def grouped(
    runs: Iterable[StoredRun], key: Callable[[StoredRun], Key]
) -> dict[Key, list[StoredRun]]:
    """In the order in which the keys first appear."""
    groups = defaultdict(list)
    for run in runs:
        groups[key(run)].append(run)
    return dict(groups)


def values(runs: Iterable[StoredRun], metric: str) -> list[Any]:
    return [run.metrics.get(metric) for run in runs]
