from pathlib import Path

from statewise.experiments.repair.settings import RepairJob
from statewise.experiments.results import Results, Run
from statewise.experiments.trained import trained_in
from statewise.languages.predicate import Predicate
from statewise.verification.budget import Budget
from statewise.verification.check.conventions import Conventions
from statewise.verification.repair.patient import Patient
from statewise.verification.repair.treatment import treat
from statewise.verification.subject import subject_of_file


def run(job: RepairJob, data: Path, out: Path) -> Results:
    """`data` is the folder of a block of runs. If the repair fails, the run has no model."""
    automaton, runs = trained_in(data)
    old = runs[job.index]
    path, same = data / old["model"], {name: old[name] for name in ("cell", "hidden", "seed")}
    new = Run(old["task"], "repaired", "", {"moved": None}, **same)
    new.details = {"before": "diverged", "verdict": "not repaired", "reason": "it diverged"}
    if isinstance(automaton, Predicate):
        new.details |= {"before": "not judged", "reason": "the language has no finite automaton"}
    elif not old["diverged"]:
        patient = Patient(subject_of_file(path, automaton, Conventions()), path)
        done = treat(patient, Budget(job.steps), out / path.name, lambda _: None)
        new.details |= {"before": done.before.verdict, "reason": done.reason}
        if done.certificate:
            new.model, new.metrics = path.name, {"moved": done.moved, "regions": done.regions}
            new.details |= {"verdict": done.verdict, "certificate": done.certificate.name}
            new.details["portraits"] = done.portraits
    return Results([new])
