from statewise.experiments.experiment import Context, Experiment, Request, Rule
from statewise.experiments.handset.settings import Handset, HandsetJob


def plan_jobs(section: Handset, context: Context) -> list[Request]:
    return [Request(HandsetJob(length=section.length), recognisers=True)]


RULE = Rule("check_handset", "handset", lambda job: 0, run_name="{task} {recipe}")
EXPERIMENT = Experiment("handset", Handset, [RULE], plan_jobs)
