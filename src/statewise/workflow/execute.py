"""Run one job. Its folder appears whole or not at all."""

import hashlib
import importlib
import math
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from statewise.experiments.results import Results
from statewise.study.layout import DATASET, DATASET_VERSION, RECORD, RECORD_VERSION
from statewise.support.errors import InputError
from statewise.support.files import checksums, read_versioned, replacing, write_versioned
from statewise.workflow.identity import Identity
from statewise.workflow.provenance import provenance
from statewise.workflow.sources import SOURCES


def _experiment(identity: Identity) -> ModuleType:
    if not identity.matches_source:
        raise InputError("the source changed after this job was planned. Run the command again.")
    module = SOURCES[identity.job.kind][0].removesuffix(".py").replace("/", ".")
    return importlib.import_module(f"statewise.{module}")


def _checksums(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.glob("[!.]*") if path.name != DATASET and path.is_file())
    return {Path(path).name: checksum for path, checksum in checksums(files).items()}


def make_data(identity: Identity, out: Path) -> None:
    with replacing(out, last=DATASET) as scratch:
        scratch.mkdir()
        origin = _experiment(identity).prepare(identity.job, scratch)
        files = _checksums(scratch)
        checksum = hashlib.sha256("".join(files.values()).encode()).hexdigest()
        content = {"identity": identity.model_dump(), "files": files}
        content["sha256"] = origin.get("archive_sha256", checksum)
        write_versioned(scratch / DATASET, "dataset", DATASET_VERSION, content)


def _checked_checksum(data: Path) -> str:
    dataset = read_versioned(data / DATASET, "dataset", DATASET_VERSION)
    if not dataset["files"].items() <= _checksums(data).items():
        raise InputError(
            f"{data} changed after it was made. Delete its {DATASET} to make it again."
        )
    return str(dataset["sha256"])


def _jsonable(value: Any) -> Any:
    """NumPy's numbers become Python's, and a number that is not finite becomes null."""
    if isinstance(value, float | np.floating):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, dict):
        return {key: _jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_jsonable(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def make_run(identity: Identity, data: Path | None, out: Path) -> Results:
    checksum = _checked_checksum(data) if data and identity.job.kind != "verdicts" else None
    with replacing(out, last=RECORD) as scratch:
        scratch.mkdir()
        results: Results = _experiment(identity).run(identity.job, data, scratch)
        content = {
            "identity": identity.model_dump(),
            "provenance": {**provenance(), "device": results.device, "data_sha256": checksum},
            "details": results.details,
            "runs": [vars(run) for run in results.runs],
        }
        write_versioned(scratch / RECORD, "record", RECORD_VERSION, _jsonable(content))
    return results
