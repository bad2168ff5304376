"""Concrete runs stay inside their enclosures: the step that every proof rests on."""

import copy

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from networks_by_hand import CELLS, random_subject, stepped
from scipy.special import expit

from statewise.verification.check import bounds, enclosure
from statewise.verification.check.dynamics import Dynamics
from statewise.verification.check.enclosure import SQUASH_ERROR, Enclosure

POINTS = 200
ACCEPTING, REJECTING = np.array([0]), np.array([1])


def dynamics_of(subject):
    return Dynamics(subject.graph, np.array([[-1, 1], [1, -1]], np.int8))


def shuffled_step(network, token, states, rng):
    """float32 in a random order of summation, with sigmoid and tanh nearly as wrong as allowed."""
    w_ih, w_hh, b_ih, b_hh = (one.numpy() for one in network.rnn.parameters())
    states, units = states.numpy(), network.rnn.hidden_size
    h, c = states[:, :units], states[:, units:]
    read = [np.tile(one, (len(h), 1)) for one in (*(w_ih * network.inputs[token].numpy()).T, b_ih)]
    recalled = [*(h[:, [k]] * w_hh[:, k] for k in range(units)), np.tile(b_hh, (len(h), 1))]

    def total(parts):
        return np.split(
            sum(parts[k] for k in rng.permutation(len(parts))), len(w_hh) // units, axis=1
        )

    def squash(function, x, low):
        noise = 0.9 * SQUASH_ERROR * rng.choice([-1, 1], x.shape)
        return np.clip(function(x.astype(float)) + noise, low, 1).astype(np.float32)

    nets = total(read + recalled)
    if network.cell == "lstm":
        i, f, o = (squash(expit, nets[k], 0) for k in (0, 1, 3))
        c = f * c + i * squash(np.tanh, nets[2], -1)
        return np.hstack([o * squash(np.tanh, c, -1), c])
    if network.cell == "gru":
        r, z = (squash(expit, nets[k], 0) for k in (0, 1))
        new = squash(np.tanh, total(read)[2] + r * total(recalled)[2], -1)
        return (1 - z) * new + z * h if rng.random() < 0.5 else new + z * (h - new)
    return np.maximum(nets[0], 0) if network.cell == "rnn_relu" else squash(np.tanh, nets[0], -1)


@pytest.mark.parametrize("cell", CELLS)
@settings(max_examples=120)
@given(
    seed=st.integers(0, 10_000),
    hidden=st.sampled_from([1, 2, 5, 12]),
    scale=st.sampled_from([0.3, 1, 4, 30]),
    radius=st.sampled_from([0, 1e-6, 1e-3, 0.05, 0.5]),
    cell_width=st.sampled_from([0, 0, 5, 1e6]),
)
def test_runs_stay_inside_both_descriptions(cell, seed, hidden, scale, radius, cell_width):
    subject, rng = random_subject(cell, seed, hidden, scale), np.random.default_rng(seed)
    dynamics, network, exact = dynamics_of(subject), subject.network, copy.deepcopy(subject.network)
    exact.rnn.double(), exact.head.double()
    centre = rng.uniform(-0.5, 0.5, len(dynamics.start))
    low, high = (np.float32(centre + side * radius).astype(float) for side in (-1, 1))
    high[hidden:] = np.float32(high[hidden:] + cell_width)
    shares = np.where(
        rng.random((POINTS, 1)) < 0.5,
        rng.random((POINTS, len(low))),
        rng.integers(2, size=(POINTS, len(low))),
    )
    points = np.clip(np.float32(low + shares * (high - low)), low, high)
    box = state = Enclosure.box(low[None], high[None])
    symbols = (points - box.centre) / np.maximum(box.spread, 1e-300)

    runs = [torch.tensor(points), torch.tensor(points).float(), torch.tensor(points).float()]
    for token in rng.integers(2, size=6):
        rejects = dynamics.step(state, np.array([token]), REJECTING)[1]
        state, accepts = dynamics.step(state, np.array([token]), ACCEPTING)
        scores, runs[1] = stepped(network, [token] * POINTS, runs[1])
        runs[0] = stepped(exact, [token] * POINTS, runs[0])[1]
        runs[2] = torch.from_numpy(shuffled_step(network, token, runs[2], rng))
        # The first block of terms belongs to the box, and its symbols are known for each point.
        own, others = state.terms[0, :, : len(low)], abs(state.terms[0, :, len(low) :]).sum(axis=1)
        for values in (run.numpy() for run in runs):
            assert ((state.low <= values) & (values <= state.high)).all()
            assert (abs(values - state.centre - symbols @ own.T) <= others + state.slack).all()
        assert not (accepts and (scores <= 0).any())
        assert not (rejects and (scores >= 0).any())


def test_a_point_stays_nearly_a_point():
    """An enclosure that held everything would pass the test above."""
    for cell in CELLS:
        dynamics = dynamics_of(random_subject(cell, 0, 4, 1))
        state = Enclosure.box(dynamics.start[None], dynamics.start[None])
        for token in [0, 1] * 20:
            state, _ = dynamics.step(state, np.array([token]), ACCEPTING)
        assert 0 < (state.high - state.low).max() < 1e-4


def test_terms_cancel_where_intervals_would_add():
    x = Enclosure.box(np.array([[-1.0]]), np.array([[1.0]]))
    minus = enclosure.linear(x, np.array([[-1.0]]), np.zeros(1), np.zeros(1))
    assert bounds.add(x, minus).size < 1e-6


@pytest.mark.parametrize("batch", [1, 64])
def test_pytorchs_own_sigmoid_and_tanh_keep_to_the_assumed_bound(batch):
    """Also inside nn.LSTM, which has kernels of its own."""
    x = torch.linspace(-30, 30, 64_000)
    assert (x.sigmoid() - x.double().sigmoid()).abs().max() < SQUASH_ERROR / 4
    assert (x.tanh() - x.double().tanh()).abs().max() < SQUASH_ERROR / 4
    for gate, exact in (0, torch.sigmoid), (2, torch.tanh):
        lstm = torch.nn.LSTM(1, 1).requires_grad_(False)
        lstm.weight_hh_l0[:], lstm.bias_hh_l0[:], lstm.weight_ih_l0[:] = (
            0,
            0,
            torch.eye(4)[gate, :, None],
        )
        lstm.bias_ih_l0[:] = torch.tensor([100.0, -100, 100, 100]) * (1 - torch.eye(4)[gate])
        some = x[:: 64 // batch * 4]
        cells = torch.cat([lstm(part[None, :, None])[1][1].flatten() for part in some.split(batch)])
        assert (cells - exact(some.double())).abs().max() < SQUASH_ERROR / 2
        assert cells.abs().max() <= 1


def test_a_sum_that_might_overflow_proves_nothing():
    dynamics = dynamics_of(random_subject("relu", 0, 2, 1e20))
    with np.errstate(all="ignore"):
        state = Enclosure.box(*[np.full((1, 2), 1e19)] * 2)
        for duty in ACCEPTING, REJECTING:
            assert not dynamics.step(state, np.array([0]), duty)[1]
