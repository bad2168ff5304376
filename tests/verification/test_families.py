"""Each kind of network gets its verdict: one built to be right, and the same with a flaw."""

import json
import threading
import time

import pytest
import torch
import torch.nn.functional as F  # noqa: N812
from networks_by_hand import of_automaton
from torch import nn

import statewise
from statewise.languages.catalogue import named
from statewise.languages.resolver import resolve

MOD_5 = {
    "alphabet": ["0", "1", "2"],
    "start": "0",
    "outputs": {str(total): total for total in range(5)},
    "transitions": {total: {more: (total + more) % 5 for more in range(3)} for total in range(5)},
}


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mod5.json").write_text(json.dumps(MOD_5))
    torch.manual_seed(0)


def verify(model, language="tomita-4", **options):
    return statewise.verify(model, language, **{"seconds": 60} | options)


class Built(nn.Module):
    """`then` takes the one-hot state of the language's automaton, at each position, to logits."""

    def __init__(self, then, language="tomita-4"):
        super().__init__()
        automaton = resolve(language).automaton
        tensors, self.symbols = of_automaton(automaton), len(automaton.alphabet)
        self.rnn, self.then = nn.RNN(self.symbols, len(tensors["h0"]), batch_first=True), then
        self.rnn.load_state_dict({name[4:]: one for name, one in tensors.items() if "rnn" in name})
        self.register_buffer("h0", tensors["h0"].view(1, 1, -1))

    def forward(self, x):
        states = self.rnn(F.one_hot(x, self.symbols).float(), self.h0.repeat(1, len(x), 1))[0]
        return self.then((states / 2 + 0.5).unflatten(2, (-1, self.symbols)).sum(3))


DEAD = named("tomita-4").automaton.accepting.index(False)
ALIVE = 1 - 2 * torch.eye(4)[DEAD]


def through_a_gru(states):
    """With its update gate shut, it passes its input on."""
    return GRU((states @ ALIVE)[..., None])[0]


GRU = nn.GRU(1, 1, batch_first=True).requires_grad_(False)
for weights, values in zip(GRU.parameters(), ([0, 0, 4], 0, [0, -9, 0], 0), strict=True):
    weights.view(-1)[:] = torch.tensor(values)

HEADS = {
    "another kind of layer": through_a_gru,
    "an MLP": lambda states: F.gelu(3 * states) @ ALIVE,
    "LayerNorm": lambda states: F.layer_norm(states, [4]) @ ALIVE,
    "a max over positions": lambda states: 0.5 - states.max(1).values[:, DEAD],
    "max_pool1d": lambda states: 0.5 - F.max_pool1d(states.mT, kernel_size=len(states[0]))[:, DEAD],
}


@pytest.mark.parametrize("name", HEADS)
def test_what_follows_a_recurrence_is_part_of_the_proof(name):
    assert verify(Built(HEADS[name])).verdict == "proved"
    assert verify(Built(lambda states: HEADS[name](states.flip(2)))).verdict == "refuted"


class MinGru(nn.Module):
    """It is set by the first 0, and never reset. On a 1 it moves by `leak` towards being set."""

    def __init__(self, leak):
        super().__init__()
        self.gate, self.value = nn.Embedding(2, 1), nn.Embedding(2, 1)
        self.gate.weight.data[:, 0] = torch.tensor([0.99, leak]).logit()
        self.value.weight.data[:, 0] = torch.tensor([-1.0, -1])

    def start(self):
        return torch.ones(1, 1)

    def step(self, state, token):
        share = self.gate(token).sigmoid()
        return (1 - share) * state + share * self.value(token)

    def output(self, state):
        return state


def test_a_step_by_hand_that_leaks_is_refuted_late():
    verdict = verify(MinGru(1e-4), "tomita-1")
    assert set(verdict.counterexample) == {"1"}
    assert 6900 < len(verdict.counterexample) < 7000  # where (1 - leak)^length is a half


class SecondOrder(nn.Module):
    def __init__(self, automaton, head):
        super().__init__()
        self.head, moves = head, F.one_hot(torch.tensor(automaton.transitions)).permute(1, 2, 0)
        self.weights = nn.Parameter(12.0 * moves)

    def start(self):
        return torch.eye(self.weights.shape[1])[:1]

    def step(self, state, token):
        return torch.sigmoid(torch.bmm(self.weights[token], state[..., None])[..., 0] - 6)

    def output(self, state):
        return state @ self.head


def test_a_machine_is_proved_refuted_and_extracted():
    machine = resolve("mod5.json").automaton
    module = SecondOrder(machine, torch.eye(5)[list(machine.classes)])
    assert verify(module, "mod5.json").verdict == "proved"
    assert statewise.extract(module, "mod5.json", seconds=60) == (machine, True, None, None)
    module.head[:, 4] = 0.1
    module.head[:, 3] += torch.eye(5)[machine.classes.index(4)]
    verdict = verify(module, "mod5.json")
    assert (verdict.counterexample, verdict.mistake) == (
        ["2", "2"],
        "wrongly gives class 3, and not 4, for",
    )


class Counting(SecondOrder):
    def start(self):
        self.position = 0
        return super().start()

    def step(self, state, token):
        self.position += 1
        return super().step(state, token if self.position < 10**9 else 1 - token)


class Noisy(SecondOrder):
    def start(self):
        return super().start() + 1e-6 * torch.rand(2)


@pytest.mark.parametrize(("kind", "reason"), [(Counting, "outside the state"), (Noisy, "start")])
def test_a_step_with_more_to_it_than_its_state_is_not_proved(kind, reason):
    verdict = verify(kind(named("parity").automaton, torch.eye(2)), "parity", seconds=0.3)
    assert (verdict.verdict, reason in verdict.reason) == ("unknown", True)


def test_a_forward_that_disagrees_with_the_step_is_refused():
    class Other(MinGru):
        def forward(self, x):
            return self.value(x).cumsum(1)

    with pytest.raises(statewise.InputError, match="disagrees"):
        verify(Other(0.1))


def test_a_language_model_must_put_every_legal_symbol_above_every_other():
    automaton = named("tomita-4").automaton
    after_00 = automaton.state_after((0, 0))
    logits = torch.tensor([1.0, 3, 2]).repeat(4, 1)  # of 0, 1 and the end
    logits[after_00, 0] = 1.9
    module = Built(lambda states: (states @ logits).log_softmax(-1))
    assert verify(module, task="next-symbol").verdict == "proved"
    logits[after_00, 0] = 2.5
    verdict = verify(module, task="next-symbol")
    assert (verdict.counterexample, verdict.mistake) == (
        ["0", "0"],
        "wrongly puts 0 no lower than the end after",
    )
    with pytest.raises(statewise.InputError, match="--task next-symbol"):
        verify(module)


def test_a_file_from_flare_starts_at_the_tanh_of_what_it_stores():
    tensors = of_automaton(named("parity").automaton)
    saved = {
        "first.func.embeddings": torch.eye(3, 2),
        "second.initial_hidden_state_inputs": 9 * tensors["h0"][None],
        **{f"second.{name}": tensors[name] for name in tensors if name[:4] == "rnn."},
        "recognition_head.weight": tensors["head.weight"],
        "recognition_head.bias": tensors["head.bias"],
        "language_modeling_head.func.embeddings": torch.tensor([[1.0] * 4, [1] * 4, [-1] * 4]),
    }
    del saved["second.rnn.bias_hh_l0"]
    torch.save(saved, "parameters.pt")
    verdict = verify("parameters.pt", "parity")
    assert (verdict.verdict, "FLaRe's" in verdict.subject) == ("proved", True)
    assert "the end" in verify("parameters.pt", "parity", task="next-symbol").mistake
    torch.save(saved | {"second.initial_hidden_state_inputs": tensors["h0"][None] / 9}, "faint.pt")
    assert verify("faint.pt", "parity").verdict == "refuted"


@pytest.mark.filterwarnings("ignore:LSTM with projections")
def test_a_projection_is_read_from_a_file():
    module = nn.ModuleDict({"rnn": nn.LSTM(2, 5, 2, proj_size=3), "fc": nn.Linear(3, 1)})
    module.fc.bias.data[:] = 5
    torch.save(module.state_dict(), "projected.pt")
    assert verify("projected.pt", "regex:.*", alphabet="01").verdict == "proved"


class Attending(nn.Module):
    """It looks for a 0 with attention, which thins out over more than `reach` symbols."""

    def __init__(self, reach, positions=10_000):
        super().__init__()
        self.reach, self.positions = reach, nn.Embedding(positions, 1)

    def forward(self, x):
        zeros = (x == 0).float()[..., None] + 0 * self.positions(torch.arange(x.size(1)))
        query = torch.full_like(zeros, self.reach).log()
        return 0.5 - F.scaled_dot_product_attention(query, zeros, zeros)[:, -1]


def test_attention_is_refuted_late_and_its_string_is_shrunk():
    string = verify(Attending(300.5), "tomita-1").counterexample
    assert (string.count("0"), string.count("1")) in [(1, 301), (1, 302)]


def test_a_greatest_length_is_respected_and_is_the_reason():
    verdict = verify(Attending(300.5, positions=100), "tomita-1", seconds=2)
    assert verdict.verdict == "unknown"
    assert "at most 100 symbols" in verdict.reason
    assert "attention" in verdict.reason


class Calling(nn.Module):
    def __init__(self, run):
        super().__init__()
        self.run, self.rnn = run, nn.GRU(2, 1, batch_first=True, bidirectional=True)

    def forward(self, x):
        return self.run(self, x)


def test_a_bidirectional_network_gets_the_search_and_the_reason():
    module = Calling(lambda m, x: m.rnn(x)[0][:, -1, :1] + 2)
    verdict = verify(module, "regex:.*", alphabet="01", seconds=0.3)
    assert (verdict.verdict, "both directions" in verdict.reason) == ("unknown", True)
    assert verify(module).counterexample == ["0"] * 3


def test_a_convolution_that_takes_no_short_string_is_searched_on_the_others():
    """It sees 000, and wrongly 0110 too."""
    kernels = torch.tensor([[[-1.0, -1, -1, 0]], [[0, -1, -1, -1]], [[-1, 1, 1, -1]]])

    def run(m, x):
        return 0.5 - F.conv1d(F.embedding(x, torch.eye(2, 1).flip(0)).mT, kernels, bias).amax(
            (1, 2)
        )

    bias = torch.tensor([1.0, 1, -1])
    assert verify(Calling(run)).counterexample == list("0110")


def test_two_calls_that_fit_are_refused_with_the_choices():
    module = Calling(lambda m, x: (x.float() + 0.3).square().cumsum(-1).sum().sin().view(1))
    with pytest.raises(statewise.InputError, match=r'--call "tokens.*" or --call "one-hot'):
        verify(module)
    assert verify(module, call="one-hot batch-first").verdict == "refuted"


@pytest.mark.parametrize(
    ("run", "cause"),
    [
        (lambda m, x: 1 / 0, "raised ZeroDivisionError"),
        (lambda m, x: exit(3), "raised SystemExit"),
        (lambda m, x: None, "returns None"),
        (lambda m, x: torch.ones(x.numel(), x.numel()), "no row of logits"),
        (lambda m, x: torch.ones(1, 7), "1 or 2 logits"),
        (lambda m, x: torch.rand(1, 2), "other outputs each time|different outputs"),
    ],
)
def test_a_faulty_forward_is_refused_with_the_cause(run, cause):
    with pytest.raises(statewise.InputError, match=cause):
        verify(Calling(run))


def spin(*_):
    while True:
        time.sleep(0.01)


def test_a_forward_that_hangs_is_stopped_in_any_thread(monkeypatch):
    monkeypatch.setattr("statewise.verification.code.watchdog.LEAST_PATIENCE", 0.1)
    refusals = []

    def refused(run):
        with pytest.raises(statewise.InputError, match="did not return") as caught:
            verify(Calling(run), seconds=0.1)
        refusals.append(caught)

    refused(lambda *_: time.sleep(1000))
    (thread := threading.Thread(target=refused, args=[spin], daemon=True)).start()
    thread.join(60)
    assert len(refusals) == 2
