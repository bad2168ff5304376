"""List the runs that a study's report covers."""

from pathlib import Path

from statewise.support.files import write_versioned
from statewise.support.layout import RECORD_VERSION
from statewise.support.ownership import is_document
from statewise.workflow.plan import Plan


def write_manifest(plan: Plan, notice: str | None = None) -> Path:
    """With a `notice` that says why, list only the finished runs, under a name that no plan has."""
    path = Path(plan.manifest)
    entries = [
        {
            "record": plan.record(folder),
            "runs": count,
            "verdicts": plan.record(plan.verdicts[folder].folder)
            if folder in plan.verdicts
            else None,
        }
        for folder, count in plan.reported.items()
        if not notice or Path(plan.record(folder)).exists()
    ]
    if notice:
        path = path.with_name("incomplete.json")
    # An older manifest would pass for current if the study went back to it.
    for other in path.parent.glob("*.json"):
        if other.is_file() and is_document("manifest")(other.read_bytes()):
            other.unlink()
    content = {"study": plan.name, "notice": notice, "records": entries}
    write_versioned(path, "manifest", RECORD_VERSION, content)
    return path
