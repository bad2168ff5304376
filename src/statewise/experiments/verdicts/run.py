from dataclasses import asdict
from pathlib import Path
from typing import Any

from statewise.experiments.results import Results, Run
from statewise.experiments.trained import trained_in
from statewise.experiments.verdicts.settings import VerdictsJob
from statewise.languages.predicate import Predicate
from statewise.networks.arithmetic import fixed_arithmetic
from statewise.support.progress import progress
from statewise.verification.budget import Budget
from statewise.verification.check.conventions import Conventions
from statewise.verification.extraction import extract
from statewise.verification.portrait import portrait
from statewise.verification.subject import Subject, subject_of_file
from statewise.verification.verdict import judge

DRAWN_STATES, DRAWN_EDGES = 32, 500


def _illustration(subject: Subject, counterexample: list[str] | None, steps: int) -> dict[str, Any]:
    automaton = subject.spec.automaton
    learned, fits, _, difference = extract(subject, Budget(steps), DRAWN_STATES)
    return {
        "language": asdict(automaton),
        "automaton": asdict(learned) if fits else None,
        "most_states": DRAWN_STATES,
        "difference": difference and [automaton.alphabet[symbol] for symbol in difference],
        "hidden": portrait(subject, counterexample),
    }


@fixed_arithmetic()
def run(job: VerdictsJob, data: Path, out: Path) -> Results:
    """`data` is the folder of a block of runs. Each run here gives the verdict on one of those."""
    automaton, trained = trained_in(data)
    results, subjects = Results(), {}
    for index, one in enumerate(progress(trained, f"verdicts on {data.name}", "network")):
        found: dict[str, Any] = {"verdict": "not attempted"}
        if not one["diverged"]:
            subject = subject_of_file(data / one["model"], automaton, Conventions())
            verdict = judge(subject, Budget(job.steps), out / Path(one["model"]).stem, job.prove)
            subjects[index] = subject
            found = {
                "verdict": verdict.verdict
                if job.prove or verdict.counterexample
                else "not attempted",
                "counterexample": verdict.counterexample,
                "certificate": verdict.certificate and verdict.certificate.name,
                "regions": verdict.regions,
                "right_up_to": verdict.right_up_to,
            }
        results.runs.append(Run(one["task"], one["recipe"], one["model"], {}, details=found))

    edges = len(automaton.accepting) * len(automaton.alphabet)
    drawable = edges <= DRAWN_EDGES and not isinstance(automaton, Predicate)
    for kind in ("proved", "refuted") if job.illustrate and drawable else ():
        alike = [index for index in subjects if results.runs[index].details["verdict"] == kind]
        if alike:
            index = max(alike, key=lambda index: trained[index]["metrics"]["test_accuracy"])
            found = results.runs[index].details
            found["illustration"] = _illustration(
                subjects[index], found["counterexample"], job.steps
            )
    return results
