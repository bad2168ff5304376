"""Find the runs and data that no study names, and remove what their jobs wrote."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from statewise.support.errors import InputError
from statewise.support.files import PARTIAL, read_versioned, remove
from statewise.support.layout import DATASET, DATASET_VERSION, LANGUAGE, RECORD, RECORD_VERSION
from statewise.support.ownership import LEDGER
from statewise.workflow.pins import PINS
from statewise.workflow.plan import DEFAULT, Plan, study_names

_TAGGER_FILES = ("tagger.json", "weights.safetensors")


def check_is_study_folder() -> None:
    if not PINS.exists():
        raise InputError(f"this is not a study folder: it has no {PINS}")


def _is_here(path: Path) -> bool:
    """What a link leads to may be another project's."""
    return path.resolve() == Path.cwd().resolve() / path


def _studies_folders() -> Iterator[Path]:
    """A study that was deleted has left its logs. A sweep has a table beside its runs."""
    for name in {*study_names(), *(path.name for path in Path("logs").glob("*"))}:
        for folder in Path("data", name), Path("models", name):
            if not any((folder / sign).exists() for sign in (LEDGER, "runs.csv")):
                yield folder


def leftovers() -> list[Path]:
    """What jobs that were killed had begun."""
    reports = [Path("reports", name) for name in ("", *study_names())]
    places = [one / part for one in reports for part in ("", "figures", "manifest", "tables")]
    found = (path for place in {*_studies_folders(), *places} for path in place.glob(f"{PARTIAL}*"))
    return [path for path in found if re.fullmatch(f"{PARTIAL}[0-9a-f]{{32}}", path.name)]


def _written_into(folder: Path) -> list[Path]:
    """The file that marks a job as done, then the others that it names. None, if no job made it."""
    with suppress(AttributeError, InputError, KeyError, OSError, TypeError):
        if folder.parts[0] == "data":
            names = [
                DATASET,
                *read_versioned(folder / DATASET, "dataset", DATASET_VERSION)["files"],
            ]
            return [folder / name for name in names]
        record = read_versioned(folder / RECORD, "record", RECORD_VERSION)
        job, files = record["identity"]["job"], [folder / RECORD]
        for run in record["runs"]:
            # A verdict names a model that another job wrote.
            names = [run["details"].get("certificate"), "prove" not in job and run["model"]]
            for name in filter(None, names):
                files += [*(folder / name / inner for inner in _TAGGER_FILES), folder / name]
        return files + [folder / LANGUAGE] * ("language" in job)
    return []


def unnamed_folders() -> list[Path]:
    """A study that does not load stops the search."""
    names = [name for name in study_names() if name != DEFAULT or Path("params.yaml").exists()]
    plans = [Plan.load(name, in_conda) for name in names for in_conda in (False, True)]
    named = {Path(plan.dataset(folder)).parent for plan in plans for folder in plan.data}
    named |= {Path(plan.record(folder)).parent for plan in plans for folder in plan.made}
    found = {path for one in _studies_folders() for path in one.glob("*-" + "[0-9a-f]" * 12)}
    unnamed = {folder for folder in found - named if _written_into(folder)}
    return sorted(filter(_is_here, unnamed | {*leftovers()}))


def remove_written(folder: Path) -> None:
    if folder.name.startswith(PARTIAL):
        remove(folder)
        return
    for path in *_written_into(folder), folder:
        if _is_here(path.parent):
            with suppress(OSError):  # it is absent, or is a folder that holds the user's files
                path.rmdir() if path.is_dir() else path.unlink()
    if folder.exists():
        print(f"statewise: {folder} stays, for the files that no job wrote", file=sys.stderr)
