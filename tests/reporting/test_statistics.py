import math

import numpy as np
import pytest
from scipy import stats

from statewise.reporting import statistics
from statewise.reporting.statistics import Estimate
from statewise.reporting.wording import percent


def seeds(successes, trials):
    return statistics.share([True] * successes + [False] * (trials - successes))


def test_wilson():
    assert seeds(16, 16) == pytest.approx((1, 0.8064, 1), abs=1e-4)


def test_newcombe_is_symmetric_and_widens_wilsons_one_side():
    difference = statistics.share_difference(seeds(16, 16), seeds(0, 16))
    assert difference == pytest.approx((1, 1 - math.sqrt(2) * (1 - 0.8064), 1), abs=1e-4)
    assert statistics.share_difference(seeds(0, 16), seeds(16, 16)).high == -difference.low


def test_the_paired_interval_is_students():
    first, second = np.array([0.91, 0.93, 0.90]), np.array([0.86, 0.85, 0.87])
    assert statistics.mean(first - second)[1:] == pytest.approx(
        stats.ttest_rel(first, second).confidence_interval()
    )


def test_one_seed_gives_no_interval():
    assert statistics.mean([0.8]) == Estimate(0.8)
    assert statistics.share_difference(seeds(1, 1), seeds(3, 9)).low is None


def test_the_bootstrap_resamples_sentences():
    gains = np.random.default_rng(0).integers(-2, 4, 400)
    estimate = statistics.sentence_bootstrap(gains.tolist(), [10] * 400)
    assert estimate.high - estimate.low == pytest.approx(2 * 1.96 * gains.std() / 20 / 10, rel=0.1)


def test_seeds_that_never_succeed_count_against_the_median():
    assert statistics.waiting([10, 30, None]) == (30, 1)
    assert statistics.waiting([10, None, None]) == (math.inf, 2)


def test_nearly_perfect_does_not_read_as_perfect():
    assert [percent(1), percent(0.999999)] == ["100%", "99.99%"]
