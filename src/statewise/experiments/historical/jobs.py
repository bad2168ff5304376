from collections.abc import Iterator
from typing import Any

from statewise.experiments.experiment import Context, Experiment, Request, Rule
from statewise.experiments.historical.settings import Historical, HistoricalJob
from statewise.experiments.tagging.jobs import RUN_NAME, corpus_job
from statewise.tagging.recipes import RECIPES, TaggerTraining


def plan_jobs(section: Historical, context: Context) -> Iterator[Request]:
    shared = {"recipe": RECIPES["historical"], "training": TaggerTraining(), **dict(section)}
    for stack in "historical", "current":
        yield Request(
            HistoricalJob(stack=stack, engine=context.engine, **shared), corpus_job("udpos")
        )


def _rule(stack: str, a_step: float, **needs: Any) -> Rule:
    names = f"train_on_{stack}_stack", f"historical-{stack}"
    return Rule(*names, lambda job: 5 + a_step * job.steps, run_name=RUN_NAME, **needs)


RULES = _rule("current", 0.03), _rule("historical", 0.2, megabytes=1500, environment="historical")
EXPERIMENT = Experiment("historical", Historical, RULES, plan_jobs)
