"""Estimates with 95% intervals. One seed gives none."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

LEVEL = 0.95
RESAMPLES = 2000


class Estimate(NamedTuple):
    value: float
    low: float | None = None
    high: float | None = None

    @property
    def bounds(self) -> tuple[float, float]:
        """The interval, or the value twice if there is none."""
        if self.low is None or self.high is None:
            return self.value, self.value
        return self.low, self.high


def share(outcomes: Iterable[bool]) -> Estimate:
    """The share of seeds that succeeded, with Wilson's interval."""
    trials = list(outcomes)
    if len(trials) == 1:
        return Estimate(float(trials[0]))
    interval = stats.binomtest(sum(trials), len(trials)).proportion_ci(LEVEL, method="wilson")
    return Estimate(sum(trials) / len(trials), float(interval.low), float(interval.high))


def share_difference(first: Estimate, second: Estimate) -> Estimate:
    """`first` less `second`, for independent shares: Newcombe's interval from Wilson's two."""
    difference = first.value - second.value
    if first.low is None or second.low is None:
        return Estimate(difference)
    (first_low, first_high), (second_low, second_high) = first.bounds, second.bounds
    below = math.hypot(first.value - first_low, second_high - second.value)
    above = math.hypot(first_high - first.value, second.value - second_low)
    return Estimate(difference, difference - below, difference + above)


def mean(by_seed: Sequence[float | None]) -> Estimate:
    """With Student's interval. Give it each seed's difference for a paired one."""
    numbers = np.array(by_seed, dtype=float)  # a missing value makes the mean NaN
    centre = float(numbers.mean())
    if len(numbers) == 1 or math.isnan(centre):
        return Estimate(centre)
    quantile = stats.t.ppf((1 + LEVEL) / 2, len(numbers) - 1)
    half = float(quantile * numbers.std(ddof=1) / math.sqrt(len(numbers)))
    return Estimate(centre, centre - half, centre + half)


def mean_share(by_seed: Sequence[float | None]) -> Estimate:
    """The mean of accuracies, with its interval cut to what an accuracy can be."""
    value, *ends = mean(by_seed)
    return Estimate(value, *(end if end is None else min(max(end, 0), 1) for end in ends))


def sentence_bootstrap(gains: Sequence[float], lengths: Sequence[int]) -> Estimate:
    """A difference in accuracy, from the words gained in each sentence, over resampled sentences.

    It shows the luck of the test set, and nothing of the luck of training.
    """
    result = stats.bootstrap(
        (gains, lengths),
        lambda gained, words, axis: gained.sum(axis) / words.sum(axis),
        paired=True,
        n_resamples=RESAMPLES,
        batch=200,
        confidence_level=LEVEL,
        method="percentile",
        rng=0,
    )
    return Estimate(sum(gains) / sum(lengths), *map(float, result.confidence_interval))


class Waiting(NamedTuple):
    median: float  # infinite if half or more never succeeded
    never: int


def waiting(times: Sequence[float | None]) -> Waiting:
    """Steps until success, where None is a seed that had not succeeded when training stopped."""
    padded = [math.inf if time is None else time for time in times]
    return Waiting(float(np.median(padded)), padded.count(math.inf))
