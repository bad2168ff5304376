from statewise.experiments.experiment import Experiment, Request, Rule
from statewise.experiments.verdicts.settings import VerdictsJob, Verification


def plan_verdicts(section: Verification, request: Request) -> VerdictsJob | None:
    job = request.job
    if not request.judged:
        return None
    prove = getattr(job, "hidden", 1) <= section.prove_up_to
    return VerdictsJob(
        prove=prove,
        steps=section.steps if prove else section.search_steps,
        illustrate=prove and getattr(job, "first_seed", None) == 0,
    )


# Most verdicts come at once, but each may use all of its budget.
RULE = Rule("give_verdicts", "verdicts", lambda job: 4e-7 * job.steps, group="verdicts", slack=40)
EXPERIMENT = Experiment(
    "verification", Verification, [RULE], plan_verdicts=plan_verdicts, default=Verification()
)
