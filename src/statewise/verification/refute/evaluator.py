"""Run a graph in float32, on 16 strings at a time. It is near to PyTorch, and not the same."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from statewise.training.kernels import functions, layout
from statewise.training.kernels.compiler import entry, inline, kernel
from statewise.training.kernels.lanes import (
    LANES,
    Indices,
    Lanes,
    Matrix,
    at_least,
    broadcast,
    exceeds,
    fma,
    load,
    sqrt,
    store,
)
from statewise.verification.check.graph import Graph, Slots

_OPERATORS = (
    *("affine", "table", "multiply", "add", "sigmoid", "tanh", "blend", "relu", "negate"),
    *("maximum", "choose", "reciprocal", "exp", "log", "sqrt", "square", "softplus", "normal_cdf"),
)
(
    AFFINE, TABLE, MULTIPLY, ADD, SIGMOID, TANH, BLEND, RELU, NEGATE,
    MAXIMUM, CHOOSE, RECIPROCAL, EXP, LOG, SQRT, SQUARE, SOFTPLUS, NORMAL_CDF, COPY,
) = range(len(_OPERATORS) + 1)  # fmt: skip


@inline
def _normal_cdf(x: Lanes) -> Lanes:
    """Abramowitz and Stegun, 26.2.17."""
    t = 1.0 / fma(at_least(x, 0.0 - x), 0.2316419, 1.0)
    series = fma(fma(fma(t, 1.330274429, -1.821255978), t, 1.781477937), t, -0.356563782)
    tail = 0.3989422804 * functions.exp(-0.5 * x * x) * t * fma(series, t, 0.319381530)
    return fma(exceeds(x, 0.0), 1.0 - 2.0 * tail, tail)


@inline
def _applied(code: int, x: Lanes, y: Lanes, z: Lanes) -> Lanes:
    if code == MULTIPLY:
        return x * y
    if code == ADD:
        return x + y
    if code == SIGMOID:
        return functions.sigmoid(x)
    if code == TANH:
        return functions.tanh(x)
    if code == BLEND:
        return fma(x, y - z, z)
    if code == RELU:
        return at_least(x, 0.0)
    if code == NEGATE:
        return 0.0 - x
    if code == MAXIMUM:
        return at_least(x, y)
    if code == CHOOSE:
        return fma(exceeds(x, 0.0), y, (1.0 - exceeds(x, 0.0)) * z)
    if code == RECIPROCAL:
        return 1.0 / x
    if code == EXP:
        return functions.exp(x)
    if code == LOG:
        return functions.log(x)
    if code == SQRT:
        return sqrt(x)
    if code == SQUARE:
        return x * x
    if code == SOFTPLUS:
        return at_least(x, 0.0) + functions.log(1.0 + functions.exp(0.0 - at_least(x, 0.0 - x)))
    return _normal_cdf(x) if code == NORMAL_CDF else x


@kernel
def _step(
    program: Indices, terms: Indices, weights: Matrix, values: Matrix, tokens: Indices
) -> None:
    for row in range(len(program)):
        code, slot, first, second = (
            program[row, 0],
            program[row, 1],
            program[row, 2],
            program[row, 3],
        )
        if code == AFFINE:
            a = b = c = d = broadcast(0.0)
            for at in range(first, second, 4):  # four sums, so that none waits for another
                a = fma(weights[at], load(values, terms[at], 0), a)
                b = fma(weights[at + 1], load(values, terms[at + 1], 0), b)
                c = fma(weights[at + 2], load(values, terms[at + 2], 0), c)
                d = fma(weights[at + 3], load(values, terms[at + 3], 0), d)
            store(values, slot, 0, (a + b) + (c + d))
        elif code == TABLE:
            for lane in range(LANES):
                values[slot, lane] = weights[first + tokens[lane]]
        else:
            x, y, z = (
                load(values, first, 0),
                load(values, second, 0),
                load(values, program[row, 4], 0),
            )
            store(values, slot, 0, _applied(code, x, y, z))


@entry
def _run(
    program: Indices, terms: Indices, weights: Matrix, values: Matrix, watched: Indices,
    tokens: Indices, states: Matrix, seen: Matrix,
) -> None:  # fmt: skip
    """Each string is a column. `seen` gets a row for each position and watched slot."""
    for block in range(states.shape[1] // LANES):
        for slot in range(len(states)):
            store(values, slot, 0, load(states, slot, block))
        for position in range(len(tokens)):
            _step(program, terms, weights, values, tokens[position, block * LANES :])
            for place in range(len(watched)):
                store(seen, position * len(watched) + place, block, load(values, watched[place], 0))
        for slot in range(len(states)):
            store(states, slot, block, load(values, slot, 0))


class Evaluator:
    """The graph as a program with a row for each slot: its operator, itself and its operands."""

    def __init__(self, graph: Graph) -> None:
        self.graph, size, count = graph, len(graph.start), len(graph.owners)
        self.start = graph.start.astype(np.float32)[None]
        # After the graph's slots come a 1 for the biases, the next state, and the state before.
        one, self._copies = count, count + 1 + np.arange(2 * size)
        self._values = np.zeros(count + 1 + 2 * size, np.float32)
        self._values[one] = 1
        rows: list[Any] = []
        terms, weights, used = [np.zeros(4)], [np.zeros(4)], 4
        for node in graph.nodes[1:]:
            code = _OPERATORS.index(node.operator) if node.operator in _OPERATORS else COPY
            operands: Any = [*node.inputs, 0, 0][:3]
            if code == TABLE and len(node.constants[0]) == 1:
                self._values[node.slots] = node.constants[0][0]
                continue
            if code in (AFFINE, TABLE):
                matrix, read = node.constants[0].T, np.zeros(1, int)
                if code == AFFINE:
                    matrix = np.column_stack([node.constants[0], node.constants[1].sum(axis=0)])
                    read = np.append(node.inputs[0], one)
                    adding = matrix.any(axis=0)
                    matrix, read = matrix[:, adding], read[adding]
                width = -(-matrix.shape[1] // 4) * 4
                weights.append(np.pad(matrix, ((0, 0), (0, width - matrix.shape[1]))).ravel())
                terms.append(
                    np.tile(np.pad(read, (0, width - len(read)), constant_values=one), node.size)
                )
                firsts, used = used + width * np.arange(node.size), used + width * node.size
                operands = firsts, firsts + width, 0
            rows.append((code, node.slots, *operands))
        kept, before = self._copies[:size], self._copies[size:]
        rows += [
            (COPY, to, source, 0, 0)
            for to, source in (
                (kept, graph.following),
                (before, np.arange(size)),
                (np.arange(size), kept),
            )
        ]
        program = np.vstack([np.column_stack(np.broadcast_arrays(*row)) for row in rows])
        self._program = (
            program.astype(np.int32),
            np.concatenate(terms).astype(np.int32),
            np.concatenate(weights).astype(np.float32),
        )
        self.price = 0.004 * len(program) + 0.0006 * used  # of a position of 16 strings
        self.run(np.zeros((0, 1), int), self.start)  # compiled now, and not within a time limit

    def run(
        self, tokens: NDArray[np.integer], states: Matrix, watched: Slots | None = None
    ) -> tuple[Matrix, Matrix]:
        """From [position, string] and [string, state] to [position, string, output] and the states.

        `watched` slots are given in place of the outputs.
        """
        watched = self.graph.nodes[-1].slots if watched is None else watched
        (size, count), lanes = states.T.shape, layout.padded(len(states))
        watched = np.where(np.less(watched, size), self._copies[size:][watched % size], watched)
        values = layout.aligned_zeros(len(self._values), LANES)
        values[:] = self._values[:, None]
        padded, reached = (
            np.zeros((len(tokens), lanes), np.int32),
            np.zeros((size, lanes), np.float32),
        )
        padded[:, :count], reached[:, :count] = tokens, states.T
        seen = np.empty((len(tokens) * len(watched), lanes), np.float32)
        _run(*self._program, values, watched.astype(np.int32), padded, reached, seen)
        by_position = seen.reshape(len(tokens), len(watched), lanes)[..., :count]
        return by_position.transpose(0, 2, 1), reached[:, :count].T


# Extraction searches one graph against many automata.
evaluator_of = functools.lru_cache(maxsize=1)(Evaluator)
