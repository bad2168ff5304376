import copy
import dataclasses

import pytest
from networks_by_hand import drifting, spec_of

from statewise.experiments.handset.run import handset_network
from statewise.verification.budget import Budget
from statewise.verification.check.certificate import check_certificate, read_certificate
from statewise.verification.check.checker import ProofError
from statewise.verification.verdict import judge

TENSORS = handset_network().state_dict()
QUESTION = spec_of(TENSORS)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return read_certificate(
        judge(QUESTION, Budget(1e6), tmp_path_factory.mktemp("proof") / "unit").certificate
    )


@pytest.fixture
def certificate(original):
    check_certificate(original, QUESTION)
    return copy.deepcopy(original)


def test_every_region_is_needed(original):
    for index in range(len(original["regions"])):
        regions = original["regions"][:index] + original["regions"][index + 1 :]
        with pytest.raises(ProofError):
            check_certificate(original | {"regions": regions}, QUESTION)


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
        check_certificate(certificate, QUESTION)


@pytest.mark.parametrize("regions", [[], None, {}, [[]]])
def test_no_regions_prove_nothing(certificate, regions):
    with pytest.raises(ProofError):
        check_certificate(certificate | {"regions": regions}, QUESTION)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (spec_of(TENSORS | {"head.bias": TENSORS["head.bias"] + 1e-6}), "other weights"),
        (spec_of(drifting(1e-4)), "other weights"),
        (spec_of(TENSORS, "tomita-5"), "another language"),
        (spec_of(TENSORS, accept_class=0), "it assumes"),
        (spec_of(TENSORS, inputs=("1", "0")), "it assumes"),
    ],
)
def test_it_holds_for_nothing_else(certificate, spec, message):
    with pytest.raises(ProofError, match=message):
        check_certificate(certificate, spec)


def test_forging_its_subject_does_not_help(certificate):
    other = spec_of(TENSORS | {"rnn.weight_hh_l0": TENSORS["rnn.weight_hh_l0"] / 2})
    with pytest.raises(ProofError, match=r"may be wrong|not inside"):
        check_certificate(certificate | {"network_sha256": other.network.digest()}, other)
    flipped = dataclasses.replace(QUESTION.automaton, accepting=(True, False))
    certificate["language"]["accepting"] = [True, False]
    with pytest.raises(ProofError, match="may be wrong"):
        check_certificate(certificate, dataclasses.replace(QUESTION, automaton=flipped))
