"""The fast path for a recurrent layer inside a larger PyTorch network."""

import weakref
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from statewise.training.kernels import layer, layout
from statewise.training.kernels.lanes import Indices, Matrix
from statewise.training.kernels.layer import Layer
from statewise.training.kernels.recurrence import Affine, Shape

# Mapping a layer's megabytes afresh for each batch would cost more than its arithmetic.
_idle: defaultdict[Shape, list[Layer]] = defaultdict(list)


def _borrow(shape: Shape, rows: int) -> Layer:
    with suppress(IndexError):  # one step, since another thread may take the last
        if len((found := _idle[shape].pop()).tape.states) > rows:
            return found
    return _new_layer(shape, rows)


def _new_layer(shape: Shape, rows: int) -> Layer:
    outputs = shape.gates * shape.units
    reading, recurrent = (
        Affine(
            layout.matrix(inputs, outputs, 1),
            layout.matrix(inputs, outputs, 1),
            layout.matrix(outputs, inputs, 1),
        )
        for inputs in (shape.features, shape.units + 1)
    )
    return Layer(shape, reading, recurrent, layout.new_tape(shape, 2 * rows, 2 * rows))


def _places(shape: Shape, hidden: int, reading: Matrix, recurrent: Matrix) -> list[Matrix]:
    """Views of weight_ih, weight_hh, bias_ih and bias_hh."""
    reading = layout.by_gate(reading, shape.gates, shape.units, hidden)
    recurrent = layout.by_gate(recurrent, shape.gates, shape.units, hidden)
    inputs = shape.features - 1
    return [
        reading[..., :inputs],
        recurrent[..., :hidden],
        reading[..., inputs],
        recurrent[..., shape.units],
    ]


def _shape_of(weights: Sequence[Tensor]) -> Shape:
    outputs, hidden = weights[1].shape
    return Shape(outputs // hidden, layout.padded(hidden), 1, weights[0].shape[1] + 1, 0)


def _load(work: Layer, weights: Sequence[Tensor]) -> None:
    shape, hidden = work.shape, weights[1].shape[1]
    if hidden < shape.units:  # the last borrower may have had more real units
        work.reading.flipped[:] = work.recurrent.flipped[:] = 0
    places = _places(shape, hidden, work.reading.flipped, work.recurrent.flipped)
    for place, weight in zip(places, weights, strict=True):
        place[...] = weight.detach().numpy().reshape(place.shape)
    layer.unflip(shape, work.reading, work.recurrent)


def _with_ones(table: Tensor) -> Matrix:
    encodings = np.empty((table.shape[0], table.shape[1] + 1), np.float32)
    encodings[:, :-1], encodings[:, -1] = table.detach().numpy(), 1
    return encodings


class _Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, symbols: Indices, starts: Indices, table: Tensor, *weights: Tensor
    ) -> Tensor:
        shape, hidden, encodings = _shape_of(weights), weights[1].shape[1], _with_ones(table)
        work = _borrow(shape, max(len(symbols), len(encodings)))
        weakref.finalize(context, _idle[shape].append, work)
        _load(work, weights)
        states = np.empty((len(symbols), shape.units), np.float32)
        tree = layer.forward(work, encodings, symbols, starts, states)
        context.pass_made = work, encodings, tree, hidden
        return torch.from_numpy(states[:, :hidden])

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        work, encodings, tree, hidden = context.pass_made
        shape: Shape = work.shape
        incoming = nn.functional.pad(gradients[0], (0, shape.units - hidden)).contiguous().numpy()
        table = np.empty((len(encodings), layout.padded(shape.features)), np.float32)
        reading, recurrent = (np.empty_like(one.flipped) for one in (work.reading, work.recurrent))
        layer.backward(work, encodings, tree, incoming, (table, reading, recurrent))
        weights = [torch.from_numpy(place) for place in _places(shape, hidden, reading, recurrent)]
        table_gradient = torch.from_numpy(table[:, : shape.features - 1])
        return None, None, table_gradient, *(weight.flatten(0, 1) for weight in weights)


_recur: Callable[..., Tensor] = _Recurrence.apply


def _readings(symbols: Tensor, lengths: Tensor) -> Iterator[tuple[slice, Indices, Indices]]:
    """For each direction: the order of its positions, its symbols, and where its strings start."""
    for order in np.s_[::1], np.s_[::-1]:
        starts = np.zeros(len(lengths) + 1, np.int32)
        lengths.numpy()[order].cumsum(out=starts[1:])
        yield order, symbols.numpy()[order].astype(np.int32), starts


def run_layer(
    all_weights: Sequence[Sequence[Tensor]], table: Tensor, symbols: Tensor, lengths: Tensor
) -> Tensor:
    """What a layer with `all_weights` gives at each position of `table[symbols]`.

    `lengths` cut the positions into strings. Each row of `table` is projected once, however often
    it is read.
    """
    directions = []
    for weights, (order, *read) in zip(all_weights, _readings(symbols, lengths), strict=False):
        states = _recur(*read, table, *weights)
        directions.append(states.flip(0) if order.step < 0 else states)
    return torch.cat(directions, dim=1)


class FrozenLayer:
    """`run_layer` for weights that no longer change, which it lays out only once."""

    def __init__(self, all_weights: Sequence[Sequence[Tensor]]) -> None:
        self._shape, self._hidden = _shape_of(all_weights[0]), all_weights[0][1].shape[1]
        self._directions = [_new_layer(self._shape, 1) for _ in all_weights]
        for work, weights in zip(self._directions, all_weights, strict=True):
            _load(work, weights)

    def __call__(self, table: Tensor, symbols: Tensor, lengths: Tensor) -> Tensor:
        shape, encodings, count = self._shape, _with_ones(table), symbols.shape[0]
        spare, directions = _borrow(shape, max(count, len(encodings))), []
        for work, (order, *read) in zip(
            self._directions, _readings(symbols, lengths), strict=False
        ):
            states = np.empty((count, shape.units), np.float32)
            layer.forward(Layer(*work[:3], spare.tape), encodings, read[0], read[1], states)
            directions.append(states[order, : self._hidden])
        _idle[shape].append(spare)
        return torch.from_numpy(np.concatenate(directions, axis=1))
