from collections.abc import Iterator

from statewise.experiments.experiment import Context, Experiment, Request, Rule, block_seconds
from statewise.experiments.prediction.settings import (
    Prediction,
    PredictionJob,
    PredictionStringsJob,
)


def plan_jobs(section: Prediction, context: Context) -> Iterator[Request]:
    strings = PredictionStringsJob(strings=section.strings)
    for block, runs in context.blocks(section.grids.values(), section.training):
        yield Request(PredictionJob(**block), strings, runs)


RULE = Rule(
    "train_prediction", "prediction", lambda job: block_seconds(job, 20 * job.training.sequences)
)
EXPERIMENT = Experiment("prediction", Prediction, [RULE], plan_jobs)
