"""Find the runs and data that no study names."""

from pathlib import Path

from statewise.support.errors import InputError
from statewise.workflow.plan import DEFAULT, PINS, Plan, study_names


def unnamed_folders() -> list[Path]:
    """Only folders that a job made count. A study that does not load stops the search."""
    if not PINS.exists():
        raise InputError(f"this is not a study folder: it has no {PINS}")
    if any(Path(".snakemake/locks").glob("*")):
        raise InputError("Snakemake is running here. If it is not, run `snakemake --unlock`.")
    names = [name for name in study_names() if name != DEFAULT or Path("params.yaml").exists()]
    plans = [Plan.load(name) for name in names]
    named = {plan.dataset(folder) for plan in plans for folder in plan.data}
    named |= {plan.record(folder) for plan in plans for folder in plan.made}
    made = [*Path("data").glob("*/*/dataset.json"), *Path("models").glob("*/*/record.json")]
    partial = [path for top in ("data", "models") for path in Path(top).glob("*/.partial-*/")]
    return sorted({path.parent for path in made if path.as_posix() not in named} | {*partial})
