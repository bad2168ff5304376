"""A linear head with a cross-entropy loss, at chosen nodes of a tree."""

from typing import NamedTuple

from statewise.training.kernels.cells import Tape
from statewise.training.kernels.compiler import kernel
from statewise.training.kernels.functions import exp, log
from statewise.training.kernels.lanes import (
    Indices,
    Lanes,
    Matrix,
    at_least,
    broadcast,
    equals,
    exceeds,
    fma,
    load,
    store,
)
from statewise.training.kernels.matrices import (
    add_to,
    fill,
    multiply,
    multiply_flipped,
    transpose,
    vectors_in,
)
from statewise.training.kernels.recurrence import Affine, Shape

_LOWEST = -1e30


class HeadTape(NamedTuple):
    """Rows are answers, except in `by_class`, which lets the loss run along whole vectors."""

    states: Matrix
    logits: Matrix
    by_class: Matrix
    state_gradients: Matrix


@kernel
def answer(shape: Shape, head: Affine, nodes: Indices, tape: Tape, work: HeadTape) -> None:
    """Fill `work.logits` with a row for each of `nodes`."""
    for row in range(len(nodes)):
        for vector in range(vectors_in(shape.units + 1, shape.span)):
            store(work.states, row, vector, load(tape.states, nodes[row], vector))
    multiply(
        work.logits, work.states, head.weight, shape.span, range(len(nodes)), shape.units + 1,
        vectors_in(shape.classes, shape.span),
    )  # fmt: skip


@kernel
def cross_entropy(
    shape: Shape, targets: Matrix, answers: int, smoothing: float, work: HeadTape
) -> tuple[Lanes, Lanes]:
    """The summed loss and right answers; the mean loss's gradient replaces `work.logits`.

    `targets` is one row of classes, padded with -1 to a whole vector.
    """
    logits, spread = work.by_class, smoothing / shape.classes
    transpose(logits, work.logits, shape.span, answers, shape.classes)
    loss = right = broadcast(0.0)
    for vector in range(vectors_in(answers, shape.span)):
        target = load(targets, 0, vector)
        chosen = every = total = broadcast(0.0)
        top = rival = broadcast(_LOWEST)
        for label in range(shape.classes):
            logit, wanted = load(logits, label, vector), equals(target, label)
            top, rival = at_least(logit, top), at_least(fma(wanted, _LOWEST, logit), rival)
            chosen, every = fma(wanted, logit, chosen), every + logit
        for label in range(shape.classes):
            odds = exp(load(logits, label, vector) - top)
            store(logits, label, vector, odds)
            total = total + odds
        real = exceeds(target, -1.0)
        aimed_at = fma(chosen, 1 - smoothing, every * spread)
        loss = fma(real, top - aimed_at + log(total), loss)
        right = fma(real, exceeds(chosen, rival), right)
        for label in range(shape.classes):
            aim = fma(equals(target, label), 1 - smoothing, spread)
            error = load(logits, label, vector) / total - aim
            store(logits, label, vector, error * real * (1 / answers))
    transpose(work.logits, logits, shape.span, shape.classes, answers)
    return loss, right


@kernel
def backward(
    shape: Shape, head: Affine, nodes: Indices, tree_size: int, tape: Tape, work: HeadTape
) -> None:
    """Turn the logits' gradient into the head's and the states'. Reads `head.flipped`."""
    span, answers = shape.span, len(nodes)
    width = vectors_in(shape.units, span)
    multiply_flipped(
        head.gradient, work.states, work.logits, span, range(shape.units + 1), answers,
        vectors_in(shape.classes, span),
    )  # fmt: skip
    multiply(
        work.state_gradients, work.logits, head.flipped, span, range(answers), shape.classes, width
    )
    fill(tape.state_gradients, range(tree_size), width, 0.0)
    for row in range(answers):
        for vector in range(width):
            add_to(
                tape.state_gradients, nodes[row], vector, load(work.state_gradients, row, vector)
            )
