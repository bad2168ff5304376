import math
from collections.abc import Iterator

from statewise.experiments.experiment import Experiment, Request, Rule
from statewise.experiments.repair.settings import RepairJob, Repairs
from statewise.experiments.settings import BlockJob


def plan_on_runs(section: Repairs, request: Request) -> Iterator[RepairJob]:
    if not (request.judged and isinstance(job := request.job, BlockJob)):
        return
    task = getattr(job, "language", job.kind)
    chosen = task in (section.tasks or [task]) and job.hidden in (section.hidden or [job.hidden])
    if chosen:
        # Rounded up over the seeds so far, so that blocks of 16 add up to the share.
        seeds = job.first_seed, job.first_seed + request.runs
        before, after = (math.ceil(round(section.share * count, 9)) for count in seeds)
        yield from (RepairJob(index=index, steps=section.steps) for index in range(after - before))


RULE = Rule(
    "repair_network",
    "repair",
    lambda job: 2e-7 * job.steps,
    group="verdicts",
    slack=10,
    run_name="{task} {cell} h{hidden} seed{seed} repaired",
)
EXPERIMENT = Experiment("repair", Repairs, [RULE], plan_on_runs=plan_on_runs)
