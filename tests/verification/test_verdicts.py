import csv
import time

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from networks_by_hand import drifting, of_automaton, parity_with, stepped, subject_of, upset_by_ones
from safetensors.torch import load_file

from statewise.experiments.handset.run import handset_network
from statewise.languages.catalogue import named
from statewise.verification.budget import Budget
from statewise.verification.decision import decide
from statewise.verification.prove.prover import Prover
from statewise.verification.refute.refuters import refuter_of


def prover_of(subject):
    return Prover(subject.spec, subject.graph)


def decided(subject, steps=3e6):
    return decide(refuter_of(subject, subject.spec), prover_of(subject), Budget(steps))


def proof_alone(subject, steps=6e5):
    """With no search for counterexamples to get there first."""
    return prover_of(subject).advance(Budget(steps), Budget())


def is_wrong_in_plain_pytorch(tensors, string):
    lstm = torch.nn.LSTM(1, tensors["rnn.weight_hh_l0"].shape[1])
    lstm.load_state_dict(
        {name[4:]: one for name, one in tensors.items() if name.startswith("rnn.")}
    )
    last = lstm(torch.tensor(string).float()[:, None])[0][-1]
    logits = tensors["head.weight"] @ last + tensors["head.bias"]
    return bool(logits[-1] > (logits[0] if len(logits) == 2 else 0)) != sum(string) % 2


def assert_runs_stay_inside(subject, proof, length=3000):
    """Follow float32 runs down the trees: at each leaf the state must be in the region named."""
    rng = np.random.default_rng(0)
    for leaning in rng.dirichlet([0.5] * len(subject.spec.symbol_tokens), 4):
        state, node = torch.tensor(subject.graph.start[None]).float(), proof.trees[0]
        for symbol in rng.choice(len(leaning), length // 4, p=leaning):
            state, node = stepped(subject.network, [symbol], state)[1], node[symbol]
            if isinstance(node, int):
                assert (
                    (proof.low[node] <= state.numpy()) & (state.numpy() <= proof.high[node])
                ).all()
                node = proof.trees[node]


def test_the_handset_unit_is_proved():
    subject = subject_of(handset_network().state_dict())
    assert_runs_stay_inside(subject, decided(subject).proof)


@pytest.mark.parametrize("language", ["tomita-3", "tomita-6", "even-pairs", "reber"])
def test_a_network_built_from_an_automaton_is_proved_for_that_language_only(language):
    tensors = of_automaton(named(language).automaton)
    subject = subject_of(tensors, language)
    assert_runs_stay_inside(subject, decided(subject, 2e7).proof, 400)
    if language != "reber":
        assert decided(subject_of(tensors, "tomita-4")).counterexample
        assert proof_alone(subject_of(tensors, "tomita-4")) is None


def test_a_cell_that_grows_without_bound_is_proved():
    counter = parity_with([[0, 0, 0, 30], [0, 0, 0, 30], [0, 0, 0, 1], [0, 0, 0, 30]], weight=0.1)
    subject = subject_of(counter)
    proof = decided(subject).proof
    assert proof.high.max() >= 2**24
    assert_runs_stay_inside(subject, proof)


@pytest.mark.parametrize("rate", [1e-2, 1e-4, 1e-5])
def test_a_drift_is_refuted_however_late(rate):
    tensors = drifting(rate)
    string = decided(subject_of(tensors)).counterexample
    assert is_wrong_in_plain_pytorch(tensors, string)
    assert 0.3 / rate < len(string) < 0.6 / rate


@pytest.mark.parametrize("run", [30, 300, 20_000])
def test_a_rare_run_is_refuted(run):
    string = decided(subject_of(upset_by_ones(run))).counterexample
    assert is_wrong_in_plain_pytorch(upset_by_ones(run), string)
    assert len(string) < 1.2 * run


@settings(max_examples=12)
@given(power=st.floats(1, 9), build=st.sampled_from([lambda n: drifting(1 / n), upset_by_ones]))
def test_a_network_that_fails_late_or_rarely_is_never_proved(power, build):
    assert proof_alone(subject_of(build(10**power)), 2e5) is None


def test_a_network_that_only_float32_gets_wrong_is_never_proved():
    """Exactly, the large biases cancel. In float32 they swallow the terms added between them."""
    tensors = handset_network().state_dict()
    assert proof_alone(subject_of(tensors))
    tensors["rnn.bias_ih_l0"][2] = 2.0**30 + 128
    tensors["rnn.bias_hh_l0"][2] = -(2.0**30)
    tensors["rnn.weight_ih_l0"][2] = -100
    assert proof_alone(subject_of(tensors)) is None


def test_a_tie_rejects():
    tensors = handset_network().state_dict() | {
        "head.weight": torch.zeros(2, 1),
        "head.bias": torch.zeros(2),
    }
    assert decided(subject_of(tensors)).counterexample == (1,)


def test_a_small_budget_gives_unknown_and_steps_ignore_the_clock(monkeypatch):
    subject = subject_of(drifting(1e-5))
    assert decided(subject, 1e5) == (None, None)
    subject = subject_of(drifting(1e-3))
    first = decided(subject)
    ticks = iter(range(0, 10**12, 1000))
    monkeypatch.setattr(time, "monotonic", lambda: next(ticks))
    assert decided(subject) == first


def test_the_shared_networks(shared_data):
    with (shared_data / "networks/known.tsv").open() as file:
        known = {row["file"]: row["wrong_on"] for row in csv.DictReader(file, delimiter="\t")}
    undecided = []
    for name, wrong_on in known.items():
        tensors = load_file(shared_data / "networks" / name)
        subject = subject_of(tensors)
        string, proof = decided(subject, 8e6)
        if wrong_on:
            assert is_wrong_in_plain_pytorch(tensors, string), name
            assert proof_alone(subject) is None, name
        elif proof:
            assert_runs_stay_inside(subject, proof, 400)
        elif not string:
            undecided.append(name)
    assert len(undecided) <= 0.05 * len(known), undecided


@pytest.mark.parametrize("turn", [20_000, 60_000, 150_000])
def test_a_search_that_is_interrupted_again_and_again_still_ends_in_a_proof(shared_data, turn):
    subject = subject_of(load_file(shared_data / "networks/parity-h16-seed13.safetensors"))
    prover = prover_of(subject)
    turns = (prover.advance(Budget(turn * 1.3**number), Budget()) for number in range(20))
    assert any(turns)


def test_a_state_that_spirals_slowly_to_rest_is_proved():
    """Under 1, two units turn and shrink by 3% a step. A 0 trips a latch in the third."""
    turn = 0.97 * torch.tensor([[0.6, -0.8], [0.8, 0.6]])
    tensors = {
        "rnn.weight_hh_l0": torch.block_diag(turn, torch.tensor([[6.0]])),
        "rnn.weight_ih_l0": torch.tensor([[0, 0.04], [0, 0], [-20, 2]]),
        "head.weight": torch.tensor([[8.0, 0, 9]]),
        "head.bias": torch.tensor([-8.2]),
    }
    subject = subject_of(tensors, "tomita-1")
    assert_runs_stay_inside(subject, decided(subject).proof)
