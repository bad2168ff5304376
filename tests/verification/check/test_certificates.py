import copy
import dataclasses

import pytest
from networks_by_hand import drifting, subject_of

from statewise.experiments.handset.run import handset_network
from statewise.verification.budget import Budget
from statewise.verification.check.certificate import read_certificate
from statewise.verification.check.checker import ProofError
from statewise.verification.subject import subject_of_tensors
from statewise.verification.verdict import check, judge

TENSORS = handset_network().state_dict()
SUBJECT = subject_of(TENSORS)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return read_certificate(
        judge(SUBJECT, Budget(1e6), tmp_path_factory.mktemp("proof") / "unit").certificate
    )


@pytest.fixture
def certificate(original):
    check(original, SUBJECT)
    return copy.deepcopy(original)


def test_every_region_is_needed(original):
    for index in range(len(original["regions"])):
        regions = original["regions"][:index] + original["regions"][index + 1 :]
        with pytest.raises(ProofError):
            check(original | {"regions": regions}, SUBJECT)


@pytest.mark.parametrize(
    ("region", "changes", "message"),
    [
        (0, {"low": [0.1, 0], "high": [0.1, 0]}, "does not hold the start"),
        (0, {"state": 1}, "does not hold the start"),
        (1, {"low": [-1, -1], "high": [1, 1]}, "may be wrong"),
        (1, {"high": [0.01, 0.01]}, "not inside"),
        (1, {"low": [0.01, 0.01], "high": [0, 0]}, "empty"),
        (1, {"high": [float("nan"), 1]}, "empty or unbounded"),
        (1, {"high": [float("inf"), 1]}, "empty or unbounded"),
        (1, {"low": [0]}, "malformed"),
        (1, {"state": -2}, "no state"),
        (1, {"state": 2}, "may be wrong"),
        (1, {"tree": []}, "lacks a branch"),
        (1, {"tree": [1]}, "lacks a branch"),
        (1, {"tree": [1, []]}, "lacks a branch"),
        (1, {"tree": 1}, "malformed"),
        (1, {"tree": [1, -1]}, "missing"),
        (1, {"tree": [True, 2]}, "missing"),
        (1, {"tree": [1, None]}, "missing"),
        (1, {"tree": [2, 1]}, "another automaton state"),
    ],
)
def test_an_altered_region_fails(certificate, region, changes, message):
    certificate["regions"][region] |= changes
    with pytest.raises(ProofError, match=message):
        check(certificate, SUBJECT)


@pytest.mark.parametrize("regions", [[], None, {}, [[]]])
def test_no_regions_prove_nothing(certificate, regions):
    with pytest.raises(ProofError):
        check(certificate | {"regions": regions}, SUBJECT)


@pytest.mark.parametrize(
    ("subject", "message"),
    [
        (subject_of(TENSORS | {"head.bias": TENSORS["head.bias"] + 1e-6}), "other weights"),
        (subject_of(drifting(1e-4)), "other weights"),
        (subject_of(TENSORS, "tomita-5"), "another language"),
        (subject_of(TENSORS, accept_class=0), "it assumes"),
        (subject_of(TENSORS, inputs=("1", "0")), "it assumes"),
    ],
)
def test_it_holds_for_nothing_else(certificate, subject, message):
    with pytest.raises(ProofError, match=message):
        check(certificate, subject)


def test_forging_its_subject_does_not_help(certificate):
    other = subject_of(TENSORS | {"rnn.weight_hh_l0": TENSORS["rnn.weight_hh_l0"] / 2})
    with pytest.raises(ProofError, match=r"may be wrong|not inside"):
        check(certificate | {"network_sha256": other.graph.digest()}, other)
    flipped = dataclasses.replace(SUBJECT.spec.automaton, accepting=(True, False))
    certificate["language"]["accepting"] = [True, False]
    with pytest.raises(ProofError, match="may be wrong"):
        check(certificate, subject_of_tensors(TENSORS, flipped, SUBJECT.spec.conventions))
