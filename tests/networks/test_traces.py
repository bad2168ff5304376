"""The error signal and the gates, against cases that can be worked out by hand."""

import math

import pytest
import torch
from torch import nn

from statewise.networks import traces
from statewise.networks.classifier import LAYERS, Classifier
from statewise.networks.error_signal import gradient_norms


def blank(cell, hidden=2):
    network = Classifier(cell, 2, hidden, 2).requires_grad_(False)
    for parameter in network.parameters():
        parameter.zero_()
    network.head.weight[1, 0] = 1
    return network


@pytest.mark.parametrize("cell", LAYERS)
@pytest.mark.parametrize("factor", [0.125, 0.5, 0.96875])
def test_at_rest_the_signal_shrinks_by_one_factor_a_step(cell, factor):
    """The state stays at zero. Each step then multiplies by U, or by the gate that keeps it."""
    network = blank(cell)
    if cell == "rnn":
        network.rnn.weight_hh_l0[:] = factor * torch.tensor([[0.0, 1], [-1, 0]])
    else:
        network.rnn.bias_ih_l0[2:4] = math.log(factor / (1 - factor))
    [norms] = gradient_norms(network, torch.zeros(1, 200, dtype=int), torch.tensor([0])).flip(1)
    expected = 0.5 * factor ** torch.arange(200.0).double()  # the loss's slope is ½
    if cell == "lstm":  # the last step is reached through h, and earlier ones through c and o = ½
        expected[1:] /= 2
    torch.testing.assert_close(norms, expected, rtol=1e-4, atol=0)


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("cell", ["gru", "lstm"])
def test_the_gates_shown_give_the_layers_own_states(cell, bias):
    torch.manual_seed(0)
    rnn, read = LAYERS[cell](3, 4, num_layers=2, bias=bias), torch.randn(9, 3)
    found = traces.signals(rnn, read, traces.zero_state(rnn))
    torch.testing.assert_close(found["hidden state"][:, 4:], rnn(read)[0])
    kept, keep = found["cell state" if cell == "lstm" else "hidden state"], found["forget gate"]
    before = nn.functional.pad(kept, (0, 0, 1, -1))
    torch.testing.assert_close(
        kept, keep * before + found.get("update gate", 1 - keep) * found["add gate"]
    )
    if cell == "lstm":
        torch.testing.assert_close(found["hidden state"], found["output gate"] * kept.tanh())


def test_the_unit_built_to_carry_the_first_symbol_is_the_one_marked():
    network = blank("lstm", hidden=3)
    network.rnn.bias_ih_l0[3:6] = torch.tensor([-9.0, -9, 9])  # only unit 2 keeps its state
    network.rnn.weight_ih_l0[6:9, 1] = 2  # all three hear symbol 1
    network.head.weight[1] = 1
    read, twin = (network.encode(torch.tensor([first, 0, 0, 0, 0])) for first in (1, 0))
    found = traces.carrier(network.rnn, network.head, traces.zero_state(network.rnn), read, twin)
    assert found == {"unit": 2, "share": pytest.approx(1, abs=1e-3), "from": 0}
