import copy

import pytest
import torch
from hypothesis import example, given
from hypothesis import strategies as st

from statewise.networks.classifier import LAYERS
from statewise.training.kernel_layer import run_layer


@pytest.mark.parametrize("cell", LAYERS)
@given(
    hidden=st.sampled_from([1, 10, 16, 20, 32, 150]),
    width=st.sampled_from([1, 15, 16, 40]),
    lengths=st.lists(st.integers(1, 12), min_size=1, max_size=30),
    both_ways=st.booleans(),
    bias=st.sampled_from([0, 0, 100]),
)
@example(hidden=16, width=16, lengths=[1], both_ways=True, bias=0)
@example(hidden=10, width=16, lengths=[5] * 8, both_ways=True, bias=100)
def test_states_and_gradients_equal_torch(cell, hidden, width, lengths, both_ways, bias):
    torch.manual_seed(0)
    rnn = LAYERS[cell](width, hidden, bidirectional=both_ways)
    rnn.bias_ih_l0.data += bias * rnn.bias_hh_l0.data.sign()
    table, symbols = torch.randn(6, width, requires_grad=True), torch.randint(6, (sum(lengths),))
    exact_rnn, exact_table = copy.deepcopy(rnn).double(), table.detach().double().requires_grad_()

    states = run_layer(rnn.all_weights, table, symbols, torch.tensor(lengths))
    expected = torch.cat([exact_rnn(exact_table[one])[0] for one in symbols.split(lengths)])
    upstream = torch.randn(states.shape) / len(states)
    states.backward(upstream)
    expected.backward(upstream.double())

    ours = [states, table.grad, *(parameter.grad for parameter in rnn.parameters())]
    theirs = [expected, exact_table.grad, *(parameter.grad for parameter in exact_rnn.parameters())]
    torch.testing.assert_close(ours, theirs, check_dtype=False, rtol=1e-4, atol=1e-5)


def test_two_passes_in_flight_keep_their_own_memory():
    torch.manual_seed(0)
    rnn, table = torch.nn.LSTM(4, 16), torch.randn(5, 4)
    strings = [torch.randint(5, (7,)) for _ in range(2)]
    fast = sum(
        run_layer(rnn.all_weights, table, one, torch.tensor([7])).square().sum() for one in strings
    )
    plain = sum(rnn(table[one])[0].square().sum() for one in strings)
    gradients = [torch.autograd.grad(loss, list(rnn.parameters())) for loss in (fast, plain)]
    torch.testing.assert_close(*gradients)
