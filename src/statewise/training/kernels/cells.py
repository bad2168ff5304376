"""One step of each cell, forward and backward, in PyTorch's order of gates.

`inputs[symbol]` and `products[parent]` hold the two affine maps, with their biases. Going
backward, `products` holds the gradient of what it held going forward.
"""

from typing import NamedTuple

from statewise.training.kernels.compiler import inline
from statewise.training.kernels.functions import sigmoid, tanh
from statewise.training.kernels.lanes import Lanes, Matrix, fma, load, store
from statewise.training.kernels.matrices import add_to

# A cell is known by its number of gates.
RNN, GRU, LSTM = 1, 3, 4
SAVED_VALUES = {RNN: 0, GRU: 4, LSTM: 7}
_CELL, _SQUASHED, _CELL_GRADIENT = 4, 5, 6


class Tape(NamedTuple):
    """The working memory of one recurrent layer: a row for each symbol or node."""

    inputs: Matrix
    input_gradients: Matrix
    products: Matrix
    saved: Matrix
    states: Matrix  # each row ends in a constant 1, which multiplies the bias
    state_gradients: Matrix


Step = tuple[int, int, int]  # a node, its parent and its symbol


@inline
def _net(tape: Tape, step: Step, vector: int) -> Lanes:
    return load(tape.inputs, step[2], vector) + load(tape.products, step[1], vector)


@inline
def _net_gradient(tape: Tape, step: Step, vector: int, gradient: Lanes) -> None:
    add_to(tape.input_gradients, step[2], vector, gradient)
    add_to(tape.products, step[1], vector, gradient)


@inline
def rnn_forward(tape: Tape, step: Step, width: int) -> None:
    for j in range(width):
        store(tape.states, step[0], j, tanh(_net(tape, step, j)))


@inline
def rnn_backward(tape: Tape, step: Step, width: int) -> None:
    for j in range(width):
        h = load(tape.states, step[0], j)
        _net_gradient(tape, step, j, load(tape.state_gradients, step[0], j) * (1.0 - h * h))


@inline
def gru_forward(tape: Tape, step: Step, width: int) -> None:
    node, parent, symbol = step
    for j in range(2 * width):
        store(tape.saved, node, j, sigmoid(_net(tape, step, j)))
    for j in range(width):
        reset, update = load(tape.saved, node, j), load(tape.saved, node, width + j)
        recalled = load(tape.products, parent, 2 * width + j)
        new = tanh(fma(reset, recalled, load(tape.inputs, symbol, 2 * width + j)))
        store(tape.saved, node, 2 * width + j, new)
        store(tape.saved, node, 3 * width + j, recalled)
        store(tape.states, node, j, fma(update, load(tape.states, parent, j) - new, new))


@inline
def gru_backward(tape: Tape, step: Step, width: int) -> None:
    node, parent, symbol = step
    for j in range(width):
        reset, update = load(tape.saved, node, j), load(tape.saved, node, width + j)
        new, recalled = load(tape.saved, node, 2 * width + j), load(tape.saved, node, 3 * width + j)
        dh = load(tape.state_gradients, node, j)
        d_new = dh * (1.0 - update) * (1.0 - new * new)
        d_update = dh * (load(tape.states, parent, j) - new)
        _net_gradient(tape, step, j, d_new * recalled * reset * (1.0 - reset))
        _net_gradient(tape, step, width + j, d_update * update * (1.0 - update))
        add_to(tape.input_gradients, symbol, 2 * width + j, d_new)
        add_to(tape.products, parent, 2 * width + j, d_new * reset)
        add_to(tape.state_gradients, parent, j, dh * update)


@inline
def lstm_forward(tape: Tape, step: Step, width: int) -> None:
    node, parent, _ = step
    for j in range(width):
        i, f = sigmoid(_net(tape, step, j)), sigmoid(_net(tape, step, width + j))
        g, o = tanh(_net(tape, step, 2 * width + j)), sigmoid(_net(tape, step, 3 * width + j))
        c = fma(f, load(tape.saved, parent, _CELL * width + j), i * g)
        squashed = tanh(c)
        store(tape.saved, node, j, i)
        store(tape.saved, node, width + j, f)
        store(tape.saved, node, 2 * width + j, g)
        store(tape.saved, node, 3 * width + j, o)
        store(tape.saved, node, _CELL * width + j, c)
        store(tape.saved, node, _SQUASHED * width + j, squashed)
        store(tape.saved, node, _CELL_GRADIENT * width + j, 0.0)
        store(tape.states, node, j, o * squashed)


@inline
def lstm_backward(tape: Tape, step: Step, width: int) -> None:
    node, parent, _ = step
    for j in range(width):
        i, f = load(tape.saved, node, j), load(tape.saved, node, width + j)
        g, o = load(tape.saved, node, 2 * width + j), load(tape.saved, node, 3 * width + j)
        squashed = load(tape.saved, node, _SQUASHED * width + j)
        previous = load(tape.saved, parent, _CELL * width + j)
        dh = load(tape.state_gradients, node, j)
        later = load(tape.saved, node, _CELL_GRADIENT * width + j)
        dc = fma(dh * o, 1.0 - squashed * squashed, later)
        _net_gradient(tape, step, j, dc * g * i * (1.0 - i))
        _net_gradient(tape, step, width + j, dc * previous * f * (1.0 - f))
        _net_gradient(tape, step, 2 * width + j, dc * i * (1.0 - g * g))
        _net_gradient(tape, step, 3 * width + j, dh * squashed * o * (1.0 - o))
        add_to(tape.saved, parent, _CELL_GRADIENT * width + j, dc * f)


@inline
def forward(gates: int, tape: Tape, step: Step, width: int) -> None:
    if gates == LSTM:
        lstm_forward(tape, step, width)
    elif gates == GRU:
        gru_forward(tape, step, width)
    else:
        rnn_forward(tape, step, width)


@inline
def backward(gates: int, tape: Tape, step: Step, width: int) -> None:
    if gates == LSTM:
        lstm_backward(tape, step, width)
    elif gates == GRU:
        gru_backward(tape, step, width)
    else:
        rnn_backward(tape, step, width)
