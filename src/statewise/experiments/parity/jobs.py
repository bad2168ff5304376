from collections.abc import Iterator

from statewise.experiments.experiment import Context, Experiment, Request, Rule, block_seconds
from statewise.experiments.parity.settings import Parity, ParityJob, ParityStringsJob


def plan_jobs(section: Parity, context: Context) -> Iterator[Request]:
    strings = ParityStringsJob(strings=section.strings)
    for block, runs in context.blocks(section.grids.values(), section.training):
        yield Request(ParityJob(**block), strings, runs, recognisers=True)


RULE = Rule("train_parity", "parity", lambda job: block_seconds(job, 30 * job.training.steps))
EXPERIMENT = Experiment("parity", Parity, [RULE], plan_jobs)
