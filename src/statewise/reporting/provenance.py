"""Where the results came from, as the runs themselves recorded it."""

from collections.abc import Iterable

from statewise.reporting.parts import Section, Table
from statewise.reporting.records import Outcome, grouped
from statewise.reporting.wording import NOTHING


def _distinct(items: Iterable[object]) -> str:
    return "; ".join(dict.fromkeys(map(str, items)))


def provenance_section(outcome: Outcome) -> Section:
    made = [run.provenance for run in outcome.runs]
    versions = (
        ", ".join(f"{name} {version}" for name, version in one["versions"].items()) for one in made
    )
    machine = [
        ["commit", _distinct(one["commit"] for one in made)],
        ["versions", _distinct(versions)],
        ["CPU", _distinct(one["cpu"] for one in made)],
        ["device", _distinct(one["device"] for one in made)],
        ["threads a job", _distinct(one["threads"] for one in made)],
    ]
    experiments = []
    for (kind, task), runs in grouped(
        outcome.runs, lambda run: (run.job["kind"], run.task)
    ).items():
        seeds = [run.seed for run in runs if run.seed is not None]
        experiments.append(
            [
                f"{kind}: {task}" if kind != task else kind,
                f"{len(runs):,}",
                f"{min(seeds)}–{max(seeds)}" if seeds else NOTHING,
                sum(run.diverged for run in runs),
                _distinct(run.provenance["data_sha256"] or NOTHING for run in runs),
            ]
        )
    introduction = (
        "A run is reused until something that decides it changes, so runs can come from several "
        "commits. A run that diverged is counted with the rest."
    )
    header = ["experiment", "runs", "seeds", "diverged", "SHA-256 of its data"]
    tables = (
        Table("Code and machine.", ["what", "recorded"], machine),
        Table("Runs.", header, experiments),
    )
    return Section("provenance", "Provenance", introduction, [*tables])
