"""Networks as people write and save them, through `statewise.verify` and `statewise.extract`."""

import pytest
import torch
from helpers import CASES
from networks_by_hand import drifting, of_automaton, subject_of, upset_by_ones
from safetensors.torch import save_file
from torch import nn

import statewise
from statewise.experiments.handset.run import handset_network
from statewise.languages.catalogue import named

UNIT = handset_network().state_dict()


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def with_unit(module, rnn, head):
    for own, tensor in zip([*rnn.parameters(), *head.parameters()], UNIT.values(), strict=True):
        own.data[:] = tensor
    return module


class Packed(nn.Module):
    """Floats, batch first, with lengths and dropout, giving log-probabilities."""

    def __init__(self):
        super().__init__()
        self.lstm, self.fc, self.drop = (
            nn.LSTM(1, 1, batch_first=True),
            nn.Linear(1, 2),
            nn.Dropout(),
        )
        with_unit(self, self.lstm, self.fc)

    def forward(self, x, lengths):
        _, (h, _) = self.lstm(nn.utils.rnn.pack_padded_sequence(x[..., None], lengths, True))
        return self.fc(self.drop(h[-1])).log_softmax(-1)


class Stepped(nn.Module):
    """An embedding, an LSTMCell and a learned start, giving probabilities after every symbol."""

    def __init__(self, rows=(0.0, 1.0), odd_start=False):
        super().__init__()
        self.table = nn.Embedding.from_pretrained(torch.tensor(rows)[:, None])
        self.cell, self.out = nn.LSTMCell(1, 1), nn.Linear(1, 2)
        self.h0, self.c0 = (nn.Parameter(torch.full((1, 1), 0.75 * odd_start)) for _ in range(2))
        with_unit(self, self.cell, self.out)

    def forward(self, tokens):
        state, outputs = (self.h0, self.c0), []
        for x in self.table(tokens).unbind(1):
            state = self.cell(x, state)
            outputs.append(self.out(state[0]).softmax(-1))
        return torch.stack(outputs, 1), state


class Plain(nn.Module):
    """One-hot and time first, with one logit."""

    def __init__(self, rnn, after=lambda states: states[-1]):
        super().__init__()
        self.rnn, self.head, self.after = rnn, nn.Linear(rnn.hidden_size, 1), after

    def forward(self, x):
        return self.head(self.after(self.rnn(x)[0]))


def as_file(module):
    save_file(module.state_dict(), "module.safetensors")
    return "module.safetensors"


@pytest.mark.parametrize(
    ("kind", "seconds", "verdict"), [(Packed, 60, "proved"), (Stepped, 0.3, "unknown")]
)
def test_a_module_is_proved_unless_it_loops_and_its_checkpoint_always(kind, seconds, verdict):
    module = kind()
    assert statewise.verify(module, "parity", seconds=seconds).verdict == verdict
    assert module.training
    optimiser = torch.optim.Adam(module.parameters(), lr=0)
    sum(one.sum() for one in module.parameters()).backward()
    optimiser.step()
    weights = {f"module.{name}": tensor for name, tensor in module.state_dict().items()}
    notes = {"epoch": 3, "loss": torch.tensor(0.1), "rng": torch.get_rng_state()}
    torch.save({"model": weights, "optimiser": optimiser.state_dict(), **notes}, "saved.pt")
    found = statewise.verify("saved.pt", "parity")
    assert found.verdict == "proved"
    assert "these are notes on training: optimiser, loss, rng" in found.assumptions
    embedded = "table.weight is an embedding with a row for each input and no max_norm"
    assert (embedded in " ".join(found.assumptions)) == (kind is Stepped)
    inputs = "embedding model.module.table.weight" if kind is Stepped else "index inputs"
    assert found.subject == f"the network as read (LSTM, 1 × 1 units, {inputs})"


@pytest.mark.parametrize("tensor", [torch.tensor(3.0), torch.tensor(3), torch.tensor(True)])
def test_a_scalar_beside_the_weights_is_refused_unless_its_name_makes_it_a_note(tensor):
    notes = {
        "best_val_loss": tensor,
        "history": {"train": [tensor]},
        "losses": [tensor],
        "epoch": 3,
    }
    torch.save(UNIT | notes, "notes.th")
    assert statewise.verify("notes.th", "parity").verdict == "proved"
    for beside in UNIT | {"offset": tensor}, {"model": UNIT, "offset": tensor}:
        torch.save(beside | notes, "offset.pt")
        with pytest.raises(statewise.InputError, match="offset"):
            statewise.verify("offset.pt", "parity")


@pytest.mark.parametrize(
    "note", ["x", "[1]", '{"version": "0.1"}', '{"version": 1, "alphabet": 7}']
)
def test_another_programs_metadata_changes_nothing(note):
    save_file(UNIT, "unit.safetensors", {"format": "pt", "statewise": note})
    assert statewise.verify("unit.safetensors", "parity").verdict == "proved"


def test_networks_and_automata_from_other_projects():
    for automaton in "node-list.dot", "moore-odd-ones.dot":
        assert statewise.verify(CASES / "rejects-all.pt", CASES / automaton).counterexample == ["1"]
    twelve = CASES / "ends-in-2-of-12.pt"
    assert statewise.verify(twelve, twelve.with_suffix(".dot")).verdict == "proved"
    one_bias = statewise.verify(CASES / "one-bias.pt", "regex:[01]*0", alphabet="01")
    assert one_bias.verdict == "proved"
    assert "is absent, and taken as zero" in " ".join(one_bias.assumptions)


@pytest.mark.parametrize("accept_class", [0, 1])
def test_a_nan_logit_is_wrong_on_members_and_on_the_rest(accept_class):
    """Two units double at each step, and the head subtracts them: after 128 that is NaN."""
    weights = [[1.0], [1.0]], [[2.0, 0], [0, 2.0]], [[-2.0, 1.0]], [-1.0]
    names = "weight_ih_l0", "weight_hh_l0", "head.weight", "head.bias"
    save_file(dict(zip(names, map(torch.tensor, weights), strict=True)), "nan.safetensors")
    language = "regex:.*" if accept_class == 0 else "regex:"
    options = {"alphabet": "01", "nonlinearity": "relu", "accept_class": accept_class}
    verdict = statewise.verify("nan.safetensors", language, **options)
    assert 120 < len(verdict.counterexample) < 140
    assert "NaN" in verdict.notes[0]
    assert not statewise.extract("nan.safetensors", language, **options).fits


def test_a_learned_start_is_used():
    inverted = Stepped(odd_start=True)
    verdict = statewise.verify(inverted, "parity")
    assert (verdict.verdict, verdict.accepts_empty) == ("refuted", True)
    assert "the hidden state starts at h0" in verdict.assumptions
    assert "probably misread" in verdict.notes[0]
    assert "--accept-class" in verdict.notes[0]
    assert statewise.verify(as_file(inverted), "parity", accept_class=0).verdict == "proved"


def test_start_end_and_padding_symbols():
    """Here <s> and </s> both count as a 1, so they cancel only if both are read."""
    module = as_file(Stepped(rows=(9.0, 1.0, 0.0, 1.0, 1.0)))
    with pytest.raises(statewise.InputError, match=r"table\.weight has 5 inputs.*--inputs"):
        statewise.verify(module, "parity")
    inputs = "<pad> 1 0 <s> </s>"
    assert (
        statewise.verify(module, "parity", inputs=inputs, start="<s>", end="</s>").verdict
        == "proved"
    )
    for one in {"start": "<s>"}, {"end": "</s>"}:
        assert statewise.verify(module, "parity", inputs=inputs, **one).verdict == "refuted"
        assert (
            statewise.verify(module, "parity", inputs=inputs, accept_class=0, **one).verdict
            == "proved"
        )


def test_relu_is_read_from_a_module_and_is_an_option_for_a_file():
    """After a 0 its state is 3, which tanh would squash below the threshold of 2."""
    module = Plain(nn.RNN(2, 1, nonlinearity="relu", bias=False))
    for parameter, values in zip(
        module.parameters(), ([[3.0, -1]], [[0.0]], [[-1.0]], [2.0]), strict=True
    ):
        parameter.data[:] = torch.tensor(values)
    ends_in_1 = {"language": "regex:.*1", "alphabet": "01"}
    assert statewise.verify(module, **ends_in_1).verdict == "proved"
    save_file(module.state_dict(), "relu.safetensors")
    assert statewise.verify("relu.safetensors", **ends_in_1).verdict == "refuted"
    assert (
        statewise.verify("relu.safetensors", **ends_in_1, nonlinearity="relu").verdict == "proved"
    )


def test_an_unusual_call_can_be_given():
    class Keyed(Packed):
        def forward(self, batch):
            return super().forward(batch.get("bits"), batch.get("lengths"))

    module = Keyed()
    with pytest.raises(statewise.InputError, match="forward="):
        statewise.verify(module, "parity")
    call = lambda tokens: module({"bits": tokens[None].float(), "lengths": [len(tokens)]})  # noqa: E731
    searched = statewise.verify(module, "parity", forward=call, seconds=0.3)
    assert (searched.verdict, "forward=" in searched.reason) == ("unknown", True)
    assert statewise.verify(module, "tomita-1", forward=call).verdict == "refuted"


@pytest.mark.parametrize("layer", [nn.RNN, nn.GRU, nn.LSTM])
def test_a_stacked_network_is_judged(layer):
    torch.manual_seed(0)
    module = Plain(layer(2, 3, num_layers=2))
    string = list(map(int, statewise.verify(module, "parity", seconds=120).counterexample))
    assert bool(module(torch.eye(2)[string]) > 0) != sum(string) % 2
    module.head.bias.data[:] = 9
    verdict = statewise.verify(module, "regex:.*", alphabet="01", seconds=60)
    assert verdict.verdict == "proved"


def test_a_function_is_searched_and_extracted():
    def flawed(symbols):
        return symbols.count("1") % 2 == 1 and "0" * 25 not in "".join(symbols)

    assert sorted(statewise.verify(flawed, "parity").counterexample) == ["0"] * 25 + ["1"]
    assert (
        statewise.verify(lambda symbols: symbols.count("1") % 2, "parity", seconds=0.3).verdict
        == "unknown"
    )
    learned = statewise.extract(
        lambda symbols: "000" not in "".join(symbols), "tomita-7", seconds=60
    )
    assert (learned.fits, learned.automaton, learned.difference) == (
        True,
        named("tomita-4").automaton,
        (0, 0, 0),
    )
    with pytest.raises(statewise.InputError, match="True or False"):
        statewise.verify(lambda symbols: 0.3, "parity")


@pytest.mark.parametrize("language", ["tomita-3", "tomita-7", "reber"])
def test_extraction_finds_the_automaton_that_a_network_was_built_from(language):
    save_file(of_automaton(named(language).automaton), "built.safetensors")
    learned = statewise.extract("built.safetensors", language, seconds=60)
    assert learned == (named(language).automaton, True, None, None)


def test_extraction_sees_a_rare_flaw_and_admits_when_no_small_automaton_fits():
    save_file(upset_by_ones(8), "rare.safetensors")
    learned = statewise.extract("rare.safetensors", "parity", seconds=60)
    assert learned.fits
    assert subject_of(upset_by_ones(8)).margin(learned.difference) < 0
    save_file(drifting(1e-4), "drift.safetensors")
    assert not statewise.extract("drift.safetensors", "parity", seconds=60).fits


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"norm.weight": torch.ones(1), "scale": torch.ones(())},
            "no place(?=.*norm.weight)(?=.*scale)",
        ),
        ({"project.weight": torch.ones(1, 2)}, "no place.*project.weight"),
        ({"middle.weight": torch.ones(1, 1)}, "no place.*middle.weight"),
        ({"rnn.weight_hh_l0_reverse": torch.ones(4, 1)}, "bidirectional.*weight_hh_l0_reverse"),
        ({"other.weight_hh_l0": torch.ones(4, 1)}, "one RNN, GRU or LSTM.*other.weight_hh_l0"),
        ({"rnn.weight_ih_l0": None}, "must both be matrices"),
        ({"rnn.bias_hh_l0": torch.ones(5)}, r"rnn.bias_hh_l0 has shape \[5\]"),
        ({"rnn.weight_hh_l0": torch.ones(2, 1)}, "fits no RNN"),
        ({"rnn.weight_ih_l0": torch.ones(4, 3)}, "3 inputs, which does not fit 2 symbols"),
        ({"head.weight": torch.ones(7, 1), "head.bias": torch.ones(7)}, "1 or 2 logits"),
        ({"head.bias": torch.tensor([0, torch.nan])}, "head.bias holds NaN"),
        ({"steps": torch.tensor(3)}, "steps is not an ordinary tensor of floats"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(changes, message):
    tensors = {name: tensor for name, tensor in (UNIT | changes).items() if tensor is not None}
    save_file(tensors, "model.safetensors")
    torch.save({"state_dict": tensors}, "model.pt")
    for path in "model.safetensors", "model.pt":
        with pytest.raises(statewise.InputError, match=message):
            statewise.verify(path, "parity")


def test_a_file_cannot_run_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    torch.save(UNIT | {"trap": Trap()}, "trap.pt")
    with pytest.raises(statewise.InputError, match=r"could run code.*state_dict"):
        statewise.verify("trap.pt", "parity")
    assert not (tmp_path / "ran").exists()
