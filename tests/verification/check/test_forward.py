"""A module is proved only if its own forward is the recogniser at every length."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F  # noqa: N812
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pack_sequence, pad_packed_sequence

import statewise
from statewise.experiments.handset.run import handset_network


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Parity(nn.Module):
    """The hand-set unit, read in whatever way `run` says. Input 0 is padding."""

    def __init__(self, run, batch_first=True, logits=2, one_hot=False, **embedding):
        super().__init__()
        unit = handset_network()
        self.rnn = nn.LSTM(3 if one_hot else 1, 1, batch_first=batch_first)
        weights, rows = unit.rnn.state_dict(), torch.tensor([[0.25], [0.0], [1.0]])
        if one_hot:
            weights["weight_ih_l0"] = weights["weight_ih_l0"] * rows.T
        else:
            self.emb = nn.Embedding.from_pretrained(rows, **embedding)
        self.rnn.load_state_dict(weights)
        self.fc, self.drop, self.run = nn.Linear(1, logits), nn.Dropout(), run
        self.fc.weight.data[:] = unit.head.weight[-logits:]
        self.fc.bias.data[:] = unit.head.bias if logits == 2 else -0.5

    def forward(self, x, *lengths):
        return self.run(self, x, *lengths)

    def states(self, x):
        return self.rnn(self.emb(x))[0]

    def last(self, x):
        return self.fc(self.states(x)[:, -1])


def verify(module, **options):
    return statewise.verify(module, "parity", inputs="_ 0 1", **options)


def packed(m, x, lengths):
    _, (h, _) = m.rnn(pack_padded_sequence(m.emb(x), lengths.cpu(), True, enforce_sorted=False))
    return m.fc(m.drop(h[-1]))


def unpacked_and_gathered(m, x, lengths):
    lengths, order = lengths.sort(descending=True)
    states, _ = m.rnn(pack_padded_sequence(m.emb(x[order]), lengths.tolist(), batch_first=True))
    states, lengths = pad_packed_sequence(states, batch_first=True, total_length=x.size(1))
    last = (lengths - 1).view(-1, 1, 1).expand(-1, 1, states.size(2))
    return m.fc(states.gather(1, last).squeeze(1))[order.argsort()]


def masked(m, x):
    mask = x != 0
    lengths = mask.long().sum(dim=1).clamp(min=1)
    assert (lengths > 0).all()
    states = m.states(x) * mask.unsqueeze(-1)
    return m.fc(states[torch.arange(len(x)), lengths - 1])


def as_the_tutorial(m, x):
    m.hidden = torch.zeros(1, 1, 1), torch.zeros(1, 1, 1)
    states, m.hidden = m.rnn(m.emb(x).view(len(x), 1, -1), m.hidden)
    return F.log_softmax(m.fc(states.view(len(x), -1)), dim=1)


def scattered(m, x):
    read = torch.zeros(*x.shape, 3).scatter_(2, x.unsqueeze(2), 1)
    return m.fc(m.rnn(read)[1][0].sum(0))


def with_extras(m, x):
    m.rnn.flatten_parameters()
    states = m.states(x)
    return m.fc(states.contiguous().view(-1, 1)).view(1, -1, 2), states.cumsum(1).mean()


RIGHT = {
    "last": Parity(Parity.last),
    "float64": Parity(Parity.last).double(),
    "max_norm": Parity(Parity.last, max_norm=0.9),
    "every position": Parity(lambda m, x: m.fc(m.states(x)).softmax(-1).log()),
    "a slice": Parity(lambda m, x: m.fc(m.states(x)[:, -1:, :].flatten(1))),
    "by its length": Parity(lambda m, x: m.fc(m.states(x)[:, x.shape[1] - 1])),
    "by a tensor": Parity(lambda m, x, n: m.fc(torch.stack([m.states(x)[0, n[0] - 1, :]]))),
    "time first": Parity(lambda m, x: m.fc(m.rnn(m.emb(x).permute(1, 0, 2))[0][-1]), False),
    "sigmoid": Parity(lambda m, x: m.last(x).sigmoid().squeeze(), logits=1),
    "matmul": Parity(lambda m, x: m.states(x)[:, -1] @ m.fc.weight.T + m.fc.bias),
    "one-hot": Parity(lambda m, x: m.fc(m.rnn(F.one_hot(x, 3).float())[0][:, -1]), one_hot=True),
    "eye": Parity(lambda m, x: m.fc(m.rnn(torch.eye(3)[x])[0][:, -1]), one_hot=True),
    "encoded": Parity(lambda m, x: m.fc(m.rnn(x)[1][0].squeeze(0)), one_hot=True),
    "scattered": Parity(scattered, one_hot=True),
    "packed": Parity(packed),
    "packed by padding": Parity(lambda m, x: packed(m, x, (x != 0).sum(1))),
    "packed by numpy": Parity(
        lambda m, x, n: m.fc(m.rnn(pack_padded_sequence(m.emb(x), n.numpy(), True))[1][0][0])
    ),
    "pack_sequence": Parity(lambda m, x: m.fc(m.rnn(pack_sequence(list(m.emb(x))))[1][0][0])),
    "unpacked": Parity(unpacked_and_gathered),
    "masked": Parity(masked),
    "tutorial": Parity(as_the_tutorial, False),
    "extras": Parity(with_extras),
    "scaled": Parity(lambda m, x: m.fc(m.rnn(m.emb(x) + 1e-6)[0]) * 1.0001),
    "a start": Parity(lambda m, x: m.fc(m.rnn(m.emb(x), (torch.full((1, 1, 1), 1e-7),) * 2)[0])),
}


@pytest.mark.parametrize("name", RIGHT)
def test_modules_as_people_write_them_are_proved_and_left_as_they_were(name):
    module = RIGHT[name]
    before = {name: tensor.clone() for name, tensor in module.state_dict().items()}
    verdict = verify(module, seconds=20)
    assert (verdict.verdict, verdict.subject) == ("proved", "the module"), verdict.reason
    assert module.training
    assert all(map(torch.equal, before.values(), module.state_dict().values()))
    assert all(type(part) is torch.Tensor for part in getattr(module, "hidden", ()))
    assert "len" not in globals()


def hooked():
    module = Parity(Parity.last)
    module.rnn.register_forward_pre_hook(lambda _, inputs: (inputs[0][:, :900],))
    return module


def subclassed():
    class Forgetful(nn.LSTM):
        def forward(self, read):
            return super().forward(read[:, -600:])

    module = Parity(Parity.last)
    module.rnn.__class__ = Forgetful
    return module


def chunked(m, x):
    for first in range(0, x.size(1), 1000):
        logits = m.last(x[:, first : first + 1000])
    return logits


def overwritten(m, x):
    x = x.clone()
    x[:, 3000:] = 1
    return m.last(x)


def catching(m, x):
    try:
        long = np.asarray(x.float()).size > 800
    except Exception:
        long = False
    return -m.last(x) if long else m.last(x)


WRONG_WHEN_LONG = {
    "the last 2,048": Parity(lambda m, x: m.last(x[:, -2048:])),
    "the first 700": Parity(lambda m, x: m.last(x[:, :700])),
    "the first 100": Parity(lambda m, x: m.last(x[:, :100])),
    "split": Parity(lambda m, x: m.last(x.split(1000, 1)[-1])),
    "chunks": Parity(chunked),
    "a branch": Parity(lambda m, x: -m.last(x) if x.size(1) > 5000 else m.last(x)),
    "one length": Parity(lambda m, x: -m.last(x) if x.size(1) == 777 else m.last(x)),
    "far away": Parity(lambda m, x: -m.last(x) if len(x[0]) > 60_000 else m.last(x)),
    "a hook": hooked(),
    "a subclass": subclassed(),
    "a clamped length": Parity(lambda m, x, n: packed(m, x, n.clamp(max=512))),
    "a clamped index": Parity(lambda m, x, n: m.fc(m.states(x)[0, (n - 1).clamp(max=400)])),
    "a length in a byte": Parity(lambda m, x, n: m.fc(m.states(x)[0, (n - 1).byte().long()])),
    "overwritten": Parity(overwritten),
    "caught": Parity(catching),
    "a count of tokens": Parity(lambda m, x: m.last(x) * (1 - 2 * ((x == 2).sum() > 300))),
    "an offset": Parity(lambda m, x: m.last(x) + torch.tensor([1e-3, 0]) * x.size(1)),
    "NaN": Parity(lambda m, x: m.last(x) + (torch.nan if x.size(1) > 90 else 0), logits=1),
}


@pytest.mark.parametrize("name", WRONG_WHEN_LONG)
def test_a_forward_that_goes_wrong_on_long_strings_is_refuted(name):
    module = WRONG_WHEN_LONG[name].eval()
    verdict = verify(module, seconds=100)
    assert verdict.verdict == "refuted", verdict.reason
    bits = torch.tensor([list(map(int, verdict.counterexample))])
    lengths = [torch.tensor([bits.shape[1]])] * (module.run.__code__.co_argcount - 2)
    logits = module(bits + 1, *lengths).flatten()
    assert logits.isnan().any() or logits.argmax() != bits.sum() % 2


def looping(m, x):
    state = None
    for read in m.emb(x).split(1, dim=1):
        states, state = m.rnn(read, state)
    return m.fc(states)


def limited(m, x):
    assert x.size(1) <= 512, "too long"
    return m.last(x)


def in_autocast(m, x):
    with torch.autocast("cpu"):
        m.emb(x)
    return m.last(x)


def counting(m, x):
    m.calls += 1
    return m.last(x)


@pytest.mark.parametrize(
    ("run", "reason"),
    [
        (looping, "loops over the positions"),
        (limited, "length <= 512"),
        (lambda m, x: m.last(x) if x.max() < 3 else None, "amax|max"),
        (lambda m, x: m.last(x) + 1e-6 * torch.rand(2), "random"),
        (lambda m, x, n=None: m.last(x if n is None else x[:, :300]), "length < 300"),
        (lambda m, x: m.last(x).sin(), "uses sin"),
        (lambda m, x: m.last(x) + 1e-9 * m.states(x).mean(1), "across the positions"),
        (lambda m, x: m.last(x) + 1e-9 * m.states(x)[:, 0], "select"),
        (lambda m, x: m.last(x) + 1e-9 * x.size(1), "length"),
        (lambda m, x: m.last(x).half(), "float16"),
        (in_autocast, "autocast"),
        (counting, "own tensors"),
    ],
)
def test_a_forward_that_cannot_be_read_gets_the_search_and_the_reason(run, reason):
    module = Parity(run)
    module.register_buffer("calls", torch.zeros(()), persistent=False)
    verdict = verify(module, seconds=0.2)
    assert (verdict.verdict, verdict.certificate) == ("unknown", None)
    assert any(part in verdict.reason for part in reason.split("|")), verdict.reason
    assert verdict.reason in verdict.notes[0]


def test_length_1_is_tried_directly():
    def run(m, x):
        return m.last(x) * torch.nan if x.size(1) == 1 else m.last(x)

    assert len(verify(Parity(run)).counterexample) == 1


def test_a_probability_that_rounds_to_a_half_is_not_proved():
    """After 0 the logit is 4. After 1 it is positive too, but its sigmoid is exactly a half."""
    module = Parity(lambda m, x: m.last(x).sigmoid(), logits=1)
    module.rnn = nn.RNN(1, 1, nonlinearity="relu", batch_first=True)
    weights = [[-4.0]], [[0.0]], [4.0], [0.0], [[1e-3]], [3e-8]
    for parameter, values in zip(
        [*module.rnn.parameters(), *module.fc.parameters()], weights, strict=True
    ):
        parameter.data[:] = torch.tensor(values)
    module.emb.weight.data[2] = 2
    everything = {"language": "regex:.*", "alphabet": "01", "inputs": "_ 0 1", "seconds": 1}
    assert statewise.verify(module, **everything).counterexample == ["1"]
