from pathlib import Path

from statewise.experiments.repair.settings import RepairJob
from statewise.experiments.results import Results, Run
from statewise.experiments.trained import opened_run, trained_in
from statewise.languages.predicate import Predicate
from statewise.verification.budget import Budget
from statewise.verification.repair.patient import Patient
from statewise.verification.repair.treatment import treat


def run(job: RepairJob, data: Path, out: Path) -> Results:
    """`data` is the folder of a block of runs. If the repair fails, the run has no model."""
    automaton, runs = trained_in(data)
    old = runs[job.index]
    path, same = data / old["model"], {name: old[name] for name in ("cell", "hidden", "seed")}
    new = Run(old["task"], "repaired", "", {"moved": None}, **same)
    new.metrics |= {"layers": old["metrics"]["layers"]} if "layers" in old["metrics"] else {}
    new.details = {"before": "diverged", "verdict": "not repaired", "reason": "it diverged"}
    new.details["origin"] = data.name
    if isinstance(automaton, Predicate):
        new.details |= {"before": "not judged", "reason": "the language has no finite automaton"}
    elif not old["diverged"]:
        with opened_run(data, old, automaton) as subject:
            done = treat(Patient(subject, path), Budget(job.steps), out / path.name, lambda _: None)
        new.details |= {"before": done.before.verdict, "reason": done.reason}
        if done.certificate:
            new.model = path.name
            new.metrics |= {"moved": done.moved, "regions": done.regions}
            new.details |= {"verdict": done.verdict, "certificate": done.certificate.name}
            new.details["portraits"] = done.portraits
    return Results([new])
