"""PyTorch's recurrent layers, as parts of a graph."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from statewise.networks.recogniser import Recogniser
from statewise.verification.check.enclosure import SQUASH_ERROR, Floats
from statewise.verification.check.graph import Builder, Graph, Slots

Weights = Sequence[Floats]  # of the input and of the state; then two biases or none


def numbers_of(tensor: Tensor) -> Floats:
    return tensor.detach().cpu().double().numpy()


def _nets(graph: Builder, x: Slots, hidden: Slots, weights: Weights) -> Slots:
    return graph.affine(np.concatenate([x, hidden]), np.hstack(weights[:2]), *weights[2:])


def _gates(graph: Builder, nets: Sequence[Slots], names: Sequence[str]) -> list[Slots]:
    gates = []
    for net, name in zip(nets, names, strict=True):
        gates.append(graph.apply("tanh" if name == "add" else "sigmoid", net))
        graph.name(f"{name} gate", gates[-1])
    return gates


def _gru(graph: Builder, x: Slots, state: Sequence[Slots], weights: Weights) -> list[Slots]:
    [hidden], last = state, slice(2 * len(state[0]), None)
    reading = [one.copy() for one in weights[::2]]
    for one in reading:  # the reset gate scales the recurrent part alone
        one[last] = 0
    *nets, recalled = np.split(
        _nets(graph, x, hidden, [reading[0], weights[1], *reading[1:], *weights[3:]]), 3
    )
    reset, forget = _gates(graph, nets, ("reset", "forget"))
    own = weights[0][last], np.eye(len(hidden)), *(one[last] for one in weights[2:3])
    [new] = _gates(graph, [_nets(graph, x, graph.apply("multiply", reset, recalled), own)], ["add"])
    return [graph.apply("blend", forget, hidden, new)]


def _lstm(graph: Builder, x: Slots, state: Sequence[Slots], weights: Weights) -> list[Slots]:
    hidden, cell = state
    i, f, g, o = np.split(_nets(graph, x, hidden, weights), 4)
    forget, update, new, output = _gates(graph, (f, i, g, o), ("forget", "update", "add", "output"))
    parts = graph.apply("multiply", forget, cell), graph.apply("multiply", update, new)
    cell = graph.apply("limit", graph.apply("add", *parts), f, cell)
    return [graph.apply("multiply", output, graph.apply("tanh", cell)), cell]


def cell_step(
    graph: Builder, cell: str, x: Slots, state: Sequence[Slots], weights: Weights
) -> list[Slots]:
    """`cell` is lstm, gru, rnn_tanh or rnn_relu. An LSTM's weights may end in its projection."""
    weights, projection = weights[: len(weights) // 2 * 2], weights[len(weights) // 2 * 2 :]
    if gated := {"gru": _gru, "lstm": _lstm}.get(cell):
        parts = gated(graph, x, state, weights)
    else:
        parts = [graph.apply(cell.removeprefix("rnn_"), _nets(graph, x, state[0], weights))]
    parts[0] = graph.affine(parts[0], *projection) if projection else parts[0]
    for name, part in reversed([*zip(("hidden", "cell"), parts, strict=False)]):
        graph.name(f"{name} state", part)
    return parts


def stack_step(
    graph: Builder, cell: str, x: Slots, state: Sequence[Slots], weights: Weights
) -> list[Slots]:
    """Each part of `state` is [layer, unit], and so is each of the result."""
    layers, count = [], len(weights) // len(state[0])
    for layer, parts in enumerate(zip(*state, strict=True)):
        layers.append(cell_step(graph, cell, x, parts, weights[layer * count :][:count]))
        x = layers[-1][0]
    return list(map(np.array, zip(*layers, strict=True)))


def graph_of(network: Recogniser, tokens: Sequence[int]) -> Graph:
    """The inputs that are not among `tokens` never come, so their rows are left at zero."""
    graph, rows = Builder(len(network.inputs)), np.zeros(network.inputs.shape)
    rows[list(tokens)] = numbers_of(network.inputs)[list(tokens)]
    x, state = graph.table(rows), [graph.state(numbers_of(part)) for part in network.start]
    weights = list(map(numbers_of, network.rnn.parameters()))
    following = stack_step(graph, network.cell, x, state, weights)
    for part, new in zip(state, following, strict=True):
        graph.keep(part, new)
    outputs = graph.affine(following[0][-1], *map(numbers_of, network.head.parameters()))
    return graph.finish(outputs, start_error=SQUASH_ERROR * network.squashed_start)
