"""List the runs that a study's report covers."""

from pathlib import Path

from statewise.reporting import records
from statewise.support.files import write_versioned
from statewise.workflow.plan import Plan


def write_manifest(plan: Plan, notice: str | None = None) -> Path:
    """With a `notice` that says why, list only the finished runs, under a name that no plan has."""
    path = Path(plan.manifest)
    reported = {plan.record(folder): count for folder, count in plan.reported.items()}
    if notice:
        path = path.with_name("incomplete.json")
        reported = {record: count for record, count in reported.items() if Path(record).exists()}
    # An older manifest would pass for current if the study went back to it.
    for other in path.parent.glob("*.json"):
        other.unlink()
    content = {"study": plan.name, "notice": notice, "records": reported}
    write_versioned(path, "manifest", records.VERSION, content)
    return path
