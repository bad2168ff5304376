"""What a job costs on one core. It orders the jobs and sizes a cluster's requests."""

from statewise.experiments.catalogue import rule_of
from statewise.experiments.settings import Job

START = 2.5  # seconds to import PyTorch and load the kernels
TINY = 60.0  # seconds; on a cluster such jobs are submitted in groups


def seconds(job: Job) -> float:
    return START + rule_of(job.label).seconds(job)


def minutes_to_ask_for(job: Job) -> int:
    """With room for a slower node and a first compilation."""
    slack = 100 if getattr(job, "engine", "") == "plain" else rule_of(job.label).slack
    return 3 + round(3 * slack * seconds(job) / 60)
