"""Allocate the kernels' matrices, and find PyTorch's weights inside them."""

import math

import numpy as np

from statewise.training.kernels.cells import SAVED_VALUES, Tape
from statewise.training.kernels.head import HeadTape
from statewise.training.kernels.lanes import LANES, Matrix
from statewise.training.kernels.recurrence import Shape


def padded(count: int, span: int = 1) -> int:
    """The least number from `count` up that fills whole vectors."""
    return math.ceil(count * span / LANES) * LANES // span


def aligned_zeros(rows: int, floats: int) -> Matrix:
    """No vector of the result straddles two cache lines."""
    memory = np.zeros(rows * floats + LANES, np.float32)
    start = -memory.ctypes.data // memory.itemsize % LANES
    return memory[start : start + rows * floats].reshape(rows, floats)


def row_floats(columns: int, span: int) -> int:
    """Long rows get an odd number of vectors, or a column would fall in a few cache sets."""
    vectors = padded(columns, span) * span // LANES
    return LANES * (vectors | 1 if vectors >= 16 else vectors)


def matrix(rows: int, columns: int, span: int) -> Matrix:
    """Zeros, with room for the whole squares that a transpose moves."""
    return aligned_zeros(padded(rows, span), row_floats(columns, span))


def new_tape(shape: Shape, symbols: int, nodes: int) -> Tape:
    gates, units, span = shape.gates, shape.units, shape.span
    states = matrix(nodes, units + 1, span)
    states[:, units * span : (units + 1) * span] = 1
    return Tape(
        inputs=matrix(symbols, gates * units, span),
        input_gradients=matrix(symbols, gates * units, span),
        products=matrix(nodes, gates * units, span),
        saved=matrix(nodes, max(SAVED_VALUES[gates] * units, 1), span),
        states=states,
        state_gradients=matrix(nodes, units, span),
    )


def new_head_tape(shape: Shape, answers: int) -> HeadTape:
    return HeadTape(
        states=matrix(answers, shape.units + 1, shape.span),
        logits=matrix(answers, shape.classes, shape.span),
        by_class=matrix(shape.classes, answers, shape.span),
        state_gradients=matrix(answers, shape.units, shape.span),
    )


def by_gate(rows: Matrix, gates: int, units: int, hidden: int) -> Matrix:
    """A view of `rows`, one an output, as [gate, hidden unit, input], without padding units."""
    return rows[: gates * units].reshape(gates, units, -1)[:, :hidden]
