import itertools
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from statewise.languages.catalogue import CATALOGUE, named
from statewise.languages.sampling import Sampler, walks
from statewise.languages.splits import recognition_splits


@pytest.mark.parametrize("accepted", [True, False])
def test_draws_are_uniform_over_the_strings_of_a_length(accepted):
    automaton = named("tomita-3").automaton
    every = [
        one for one in itertools.product((0, 1), repeat=6) if automaton.accepts(one) == accepted
    ]
    counts = Counter(Sampler(automaton, accepted, 6).draw(6, 20_000, np.random.default_rng(0)))
    assert set(counts) == set(every)
    assert stats.chisquare(list(counts.values())).pvalue > 0.001


def test_long_draws_do_not_underflow_and_empty_lengths_give_nothing():
    automaton = named("repeat-01").automaton
    sampler, rng = Sampler(automaton, True, 4000), np.random.default_rng(0)
    assert sampler.draw(4000, 1, rng) == [(0, 1) * 2000]
    assert sampler.draw(3999, 1, rng) == []


def test_reber_walks_take_each_branch_half_the_time():
    automaton = named("reber").automaton
    strings = list(itertools.islice(walks(automaton, np.random.default_rng(0)), 8000))
    assert all(map(automaton.accepts, strings))
    assert strings.count(automaton.parse("BTXSE")) / 8000 == pytest.approx(1 / 8, abs=0.015)


@pytest.mark.parametrize("name", CATALOGUE)
def test_splits_are_disjoint_balanced_and_rightly_labelled(name):
    language = named(name)
    splits = recognition_splits(language, (16, 50), (30, 12), seed=1)
    for first, second in itertools.combinations(splits, 2):
        assert not {item.string for item in first} & {item.string for item in second}
    for items in splits:
        assert items
        assert all(language.automaton.accepts(item.string) == item.label for item in items)
    assert 2 * sum(item.label for item in splits.test) == len(splits.test)
    assert max(len(item.string) for item in splits.train) <= 16
    assert max(item.length for item in splits.test) >= 49


def test_embedded_reber_near_misses():
    language = named("embedded-reber")
    test = recognition_splits(language, (16, 50), (30, 12), seed=0).test
    assert {item.kind for item in test} == {"member", "swap", "edit", "uniform"}
    for item in test:
        if item.kind == "swap":
            mended = (*item.string[:-2], item.string[1], item.string[-1])
            assert language.automaton.accepts(mended)
        assert abs(len(item.string) - item.length) <= (item.kind == "edit")


def test_the_seed_decides_the_strings():
    first, again, other = (
        recognition_splits(named("reber"), (9, 20), (9, 6), seed) for seed in (0, 0, 1)
    )
    assert first == again != other
