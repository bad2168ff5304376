"""PyTorch's own float32 runs of random code stay inside the bounds of the graph read from it."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F  # noqa: N812
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

from statewise.languages.catalogue import named
from statewise.verification.check.conventions import Conventions
from statewise.verification.check.dynamics import Dynamics
from statewise.verification.check.enclosure import Enclosure
from statewise.verification.check.forward import read_steps
from statewise.verification.check.specification import Specification
from statewise.verification.refute.evaluator import Evaluator

UNITS, POINTS = 4, 300
SPEC = Specification(named("parity").automaton, Conventions(), 2)
OPERATORS = {
    **{
        name: lambda m, x, y, name=name: getattr(F, name)(x)
        for name in ("gelu", "hardtanh", "leaky_relu", "logsigmoid", "relu", "silu", "softplus")
    },
    **{
        name: lambda m, x, y, name=name: getattr(torch, name)(x)
        for name in ("abs", "neg", "sigmoid", "square", "tanh")
    },
    **{
        name: lambda m, x, y, name=name: getattr(torch, name)(x, y)
        for name in ("add", "maximum", "minimum", "mul", "sub")
    },
    "linear": lambda m, x, y: m.linear(x),
    "matmul": lambda m, x, y: x @ m.linear.weight,
    "bilinear": lambda m, x, y: m.bilinear(x, y),
    "outer": lambda m, x, y: torch.einsum("bij,bj->bi", x[:, :, None] * y[:, None], x),
    "layer_norm": lambda m, x, y: F.layer_norm(x, [UNITS], m.linear.bias, m.head.weight[0]),
    "rms_norm": lambda m, x, y: F.rms_norm(x, [UNITS], eps=1e-5),
    "batch_norm": lambda m, x, y: F.batch_norm(x, m.linear.bias, 1 + m.head.weight[0].abs()),
    "normalize": lambda m, x, y: F.normalize(x),
    "softmax": lambda m, x, y: x.softmax(-1),
    "gelu by tanh": lambda m, x, y: F.gelu(x, approximate="tanh"),
    "lerp": lambda m, x, y: torch.lerp(x, y, x.sigmoid()),
    "addcmul": lambda m, x, y: torch.addcmul(x, y, y, value=-0.3),
    "divide": lambda m, x, y: x / (1.5 + y.tanh()),
    "exp": lambda m, x, y: (3 * x.tanh()).exp(),
    "log": lambda m, x, y: (x**2 + 0.1).log(),
    "roots": lambda m, x, y: (x**2 + 0.1).sqrt() - (y**2 + 0.1).rsqrt(),
    "cube": lambda m, x, y: x**3,
    "clamp": lambda m, x, y: x.clamp(-0.2, 0.3),
    "where": lambda m, x, y: torch.where(x >= y, x + 0.5, y.sigmoid()),
    "threshold": lambda m, x, y: (x > 0.1).float() + (y <= 0) * x,
    "mean": lambda m, x, y: x - y.mean(-1, keepdim=True) + x.sum(1)[:, None],
    "moves": lambda m, x, y: torch.cat([x.chunk(2, 1)[1], y.flip(1)[:, :2]], 1),
    "GRUCell": lambda m, x, y: m.gru(x, y),
    "LSTMCell": lambda m, x, y: torch.sub(*m.lstm(x, (y, x))),
}


class Random(nn.Module):
    def __init__(self, names, seed, scale):
        super().__init__()
        torch.manual_seed(seed)
        self.embedding, self.linear = nn.Embedding(2, UNITS), nn.Linear(UNITS, UNITS)
        self.gru, self.lstm = nn.GRUCell(UNITS, UNITS), nn.LSTMCell(UNITS, UNITS)
        self.bilinear, self.head = nn.Bilinear(UNITS, UNITS, UNITS), nn.Linear(UNITS, 2)
        for parameter in self.requires_grad_(False).parameters():
            parameter *= scale
        self.program = [(name, torch.randint(1 + at, ()).item()) for at, name in enumerate(names)]

    def start(self):
        return torch.zeros(1, UNITS)

    def step(self, state, token):
        values = [self.embedding(token), state]
        for name, other in self.program:
            values.append(OPERATORS[name](self, values[-1], values[other]))
        return values[-1] + 0 * state

    def output(self, state):
        return self.head(state)


@np.errstate(all="ignore")
def widths_of_checked_runs(module, seed, radius):
    graph, doubt, _ = read_steps(module, SPEC, 0)
    assert graph, doubt
    dynamics, rng = Dynamics(graph, SPEC.duties.wanted), np.random.default_rng(seed)
    centre = rng.uniform(-1, 1, UNITS)
    low, high = (np.float32(centre + side * radius).astype(float) for side in (-1, 1))
    shares = np.vstack([rng.random((POINTS, UNITS)), rng.integers(2, size=(POINTS, UNITS))])
    points = torch.tensor(np.clip(np.float32(low + shares * (high - low)), low, high)).float()
    box = state = Enclosure.box(low[None], high[None])
    symbols, widths = (points.numpy() - box.centre) / np.maximum(box.spread, 1e-300), []
    for token in rng.integers(2, size=(3, 1)):
        rejects = dynamics.step(state, token, np.array([1]))[1]
        state, accepts = dynamics.step(state, token, np.array([2]))
        points = module.step(points, torch.tensor(token).expand(len(points)))
        scores, values = module.output(points).diff(), points.numpy()
        assert not (accepts and not (scores > 0).all())
        assert not (rejects and not (scores < 0).all())
        own, others = state.terms[0, :, :UNITS], abs(state.terms[0, :, UNITS:]).sum(axis=1)
        inside = (state.low <= values) & (values <= state.high)
        inside &= ~(abs(values - state.centre - symbols @ own.T) > others + state.slack)
        assert (inside | np.isnan(state.low + state.high)).all()  # a NaN fits in no region
        widths.append((state.high - state.low).max())
    return widths


@pytest.mark.parametrize("name", OPERATORS)
def test_each_operator_has_a_tight_bound_and_runs_as_in_pytorch(name):
    module = Random([name], 0, 1)
    assert widths_of_checked_runs(module, 0, 1e-6)[0] < 1e-3
    widths_of_checked_runs(module, 1, 0.7)
    states = torch.randn(20, UNITS)
    ours = Evaluator(read_steps(module, SPEC, 0).graph).run(np.ones((1, 20), int), states.numpy())
    assert np.allclose(ours[1], module.step(states, torch.ones(20).long()), 1e-4, 1e-5)


@settings(max_examples=100)
@given(
    names=st.lists(st.sampled_from([*OPERATORS]), min_size=2, max_size=6),
    seed=st.integers(0, 10_000),
    scale=st.sampled_from([0.3, 1, 4, 30]),
    radius=st.sampled_from([0, 1e-6, 1e-3, 0.05, 0.5]),
)
def test_runs_of_random_code_stay_inside(names, seed, scale, radius):
    widths_of_checked_runs(Random(names, seed, scale), seed, radius)
