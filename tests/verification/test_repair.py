import copy
import json

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from networks_by_hand import CELLS, of_automaton, random_subject, subject_of
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import nn

import statewise
from statewise.languages.catalogue import named
from statewise.languages.resolver import resolve
from statewise.networks.classifier import seeded
from statewise.verification.prove.intervals import Intervals
from statewise.verification.prove.unfolding import Unfolding
from statewise.verification.refute.evaluator import Evaluator
from statewise.verification.repair import search

STEPS = 30_000_000


@pytest.fixture(autouse=True)
def _quickly(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(search, "PULLING_STEPS", 100)


def off_balance():
    tensors = of_automaton(named("parity").automaton, gain=5.0)
    return tensors | {"head.bias": tensors["head.bias"] + 3}


def flat(tensors):
    return torch.cat([tensors[name].flatten().double() for name in sorted(tensors)])


def right_on_long_strings(logits_of, automaton):
    strings = torch.randint(2, (16, 300), generator=torch.Generator().manual_seed(0))
    wanted = [automaton.labels[automaton.state_after(one)] for one in strings.tolist()]
    return logits_of(strings).argmax(-1).tolist() == wanted


class Stack(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(2, 4).requires_grad_(False)
        self.rnn = nn.GRU(4, 6, 2, batch_first=True)
        self.head = nn.Sequential(nn.Linear(6, 6), nn.ReLU(), nn.Linear(6, 3))

    def forward(self, tokens):
        return self.head(self.rnn(self.embedding(tokens))[0][:, -1])


class Leaky(nn.Module):
    def __init__(self, recurrent=True):
        super().__init__()
        self.read, self.mix, self.head = nn.Embedding(2, 6), nn.Linear(6, 6), nn.Linear(6, 2)
        self.rate, self.recurrent = nn.Parameter(torch.ones(6)), recurrent

    def start(self):
        return torch.zeros(1, 6)

    def step(self, state, token):
        net = self.read(token) + self.mix(state) if self.recurrent else self.read(token)
        return state + self.rate.sigmoid() * (net.tanh() - state)

    def output(self, state):
        return self.head(state)


def test_a_file_keeps_its_names_and_the_same_steps_give_the_same_bytes(tmp_path):
    old = off_balance()
    save_file(old, "net.safetensors", dict.fromkeys("abcdefgh", "é"))
    before = (tmp_path / "net.safetensors").read_bytes()
    first = statewise.repair("net.safetensors", "parity", steps=STEPS, out="a")
    torch.set_default_dtype(torch.float64)
    try:
        with torch.autocast("cpu"):
            second = statewise.repair("net.safetensors", "parity", steps=STEPS, out="b")
    finally:
        torch.set_default_dtype(torch.float32)
    assert (first.before.verdict, first.verdict) == ("refuted", "proved")
    assert first.model.read_bytes() == second.model.read_bytes()
    assert (tmp_path / "net.safetensors").read_bytes() == before
    new = load_file(first.model)
    assert {name: one.shape for name, one in new.items()} == {n: o.shape for n, o in old.items()}
    assert safe_open(first.model, "pt").metadata() == dict.fromkeys("abcdefgh", "é")
    change = (flat(new) - flat(old)).norm() / flat(old).norm()
    assert first.moved == pytest.approx(float(change), rel=1e-4)
    assert statewise.verify(first.model, "parity", steps=STEPS).verdict == "proved"


def test_a_proved_network_comes_back_as_it_is():
    torch.save(old := of_automaton(named("tomita-4").automaton), "net.pt")
    done = statewise.repair("net.pt", "tomita-4", steps=STEPS)
    assert (done.verdict, done.moved) == ("proved", 0)
    assert flat(torch.load(done.model)).equal(flat(old))


def test_a_stack_with_an_mlp_learns_a_machine_and_the_original_is_untouched(tmp_path):
    moves = {str(n): {"0": str(n), "1": str((n + 1) % 3)} for n in range(3)}
    machine = {"alphabet": ["0", "1"], "start": "0", "transitions": moves}
    (path := tmp_path / "sum.json").write_text(
        json.dumps(machine | {"outputs": {str(n): n for n in range(3)}})
    )
    torch.manual_seed(0)
    old = copy.deepcopy((module := Stack()).state_dict())
    with torch.inference_mode():
        done = statewise.repair(module, path, steps=STEPS)
    assert flat(module.state_dict()).equal(flat(old))
    assert isinstance(done.module, Stack)
    assert right_on_long_strings(done.module, resolve(path).automaton)
    assert done.module.embedding.weight.equal(old["embedding.weight"])  # the user froze it
    module.load_state_dict(torch.load(done.model))
    assert statewise.verify(module, path, steps=STEPS).verdict == "proved"


def test_a_recurrence_by_hand_keeps_the_tensor_that_it_computes_on():
    torch.manual_seed(0)
    done = statewise.repair(Leaky(), "tomita-1", steps=STEPS)
    assert done.verdict == "proved"
    assert done.module.rate.equal(torch.ones(6))
    assert statewise.verify(done.module, "tomita-1", steps=STEPS).verdict == "proved"


def test_half_precision_is_written_as_float32():
    save_file({name: one.half() for name, one in off_balance().items()}, "net.safetensors")
    done = statewise.repair("net.safetensors", "parity", steps=STEPS)
    assert {one.dtype for one in load_file(done.model).values()} == {torch.float32}
    assert statewise.verify(done.model, "parity", steps=STEPS).verdict == "proved"


@pytest.mark.parametrize(
    ("model", "language", "reason"),
    [
        (Leaky(recurrent=False), "parity", "its step is affine in its state"),
        (lambda symbols: True, "parity", "a function shows no weights"),
        (seeded(0, "rnn", 2, 1, 2), "tomita-5", "too few units"),
    ],
)
def test_a_failure_says_why_and_writes_nothing(tmp_path, model, language, reason):
    done = statewise.repair(model, language, steps=4_000_000)
    assert (done.verdict, done.model, done.module, done.moved) == ("refuted", None, None, None)
    assert reason in done.reason.lower()
    assert not [*tmp_path.iterdir()]


def test_regions_that_the_checker_rejects_repair_nothing(tmp_path, monkeypatch):
    close = Unfolding.close

    def too_small(*arguments):
        proof = close(*arguments)
        return proof and proof._replace(high=(proof.low + proof.high) / 2)

    monkeypatch.setattr(Unfolding, "close", too_small)
    torch.save(off_balance(), "net.pt")
    done = statewise.repair("net.pt", "parity", steps=2_000_000)
    assert "the checker did not accept them" in done.reason
    assert [path.name for path in tmp_path.iterdir()] == ["net.pt"]


@settings(max_examples=16)
@given(st.sampled_from(CELLS), st.integers(0, 99))
def test_the_quick_intervals_hold_what_the_network_computes(cell, seed):
    subject, rng = random_subject(cell, seed, 3, 3), np.random.default_rng(seed)
    graph, duties = subject.graph, subject.spec.duties
    ends = np.sort(rng.uniform(-1, 1, (2, 32, len(graph.start))), axis=0).astype(np.float32)
    points, tokens = rng.uniform(*ends).astype(np.float32), rng.integers(2, size=32)
    logits, states = Evaluator(graph).run(tokens[None], points)
    accepting = torch.full([32], 2)
    (low, high), margins = Intervals(graph, duties.wanted).step(
        torch.from_numpy(ends), torch.from_numpy(tokens), accepting
    )
    assert (low.numpy() - 1e-5 <= states).all()
    assert (states <= high.numpy() + 1e-5).all()
    assert (margins.numpy() <= logits[0, :, 1] - logits[0, :, 0] + 1e-5).all()


@pytest.mark.parametrize("language", ["parity", "tomita-2", "tomita-7"])
def test_each_unfolding_follows_the_duties(language):
    duties = subject_of(of_automaton(named(language).automaton), language).spec.duties
    ladder = [*Unfolding.ladder(duties)]
    assert len(ladder[-1].duty) > len(ladder[0].duty)
    for one in ladder:
        assert (one.duty[one.successors] == duties.moves[one.duty]).all()
        assert 0 not in one.successors


def test_unknown_says_how_far_every_string_was_tried():
    asked = set()

    def parity(symbols):
        asked.add("".join(symbols))
        return symbols.count("1") % 2 == 1

    found = statewise.verify(parity, "parity", steps=300_000)
    assert (found.verdict, found.reason) == ("unknown", "a function shows no weights")
    assert found.right_up_to >= 8
    for length in range(1, found.right_up_to + 1):
        assert sum(len(one) == length for one in asked) == 2**length
    assert statewise.verify(parity, "parity", steps=300_000) == found
