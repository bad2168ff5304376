"""The fast path for a recurrent layer inside a larger PyTorch network."""

import weakref
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from statewise.networks.kernels import layer, layout
from statewise.networks.kernels.lanes import Indices, Matrix
from statewise.networks.kernels.layer import Layer
from statewise.networks.kernels.recurrence import Affine, Shape

# Mapping a layer's megabytes afresh for each batch would cost more than its arithmetic.
_idle: defaultdict[Shape, list[Layer]] = defaultdict(list)


def _borrow(shape: Shape, rows: int) -> Layer:
    if _idle[shape] and len((found := _idle[shape].pop()).tape.states) > rows:
        return found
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


class _Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, symbols: Indices, starts: Indices, table: Tensor, *weights: Tensor
    ) -> Tensor:
        outputs, hidden = weights[1].shape
        shape = Shape(outputs // hidden, layout.padded(hidden), 1, table.shape[1] + 1, 0)
        work = _borrow(shape, max(len(symbols), len(table)))
        weakref.finalize(context, _idle[shape].append, work)
        if hidden < shape.units:  # the last borrower may have had more real units
            work.reading.flipped[:] = work.recurrent.flipped[:] = 0
        places = _places(shape, hidden, work.reading.flipped, work.recurrent.flipped)
        for place, weight in zip(places, weights, strict=True):
            place[...] = weight.detach().numpy().reshape(place.shape)
        encodings = nn.functional.pad(table.detach(), (0, 1), value=1.0).numpy()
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


def run_layer(rnn: nn.RNNBase, table: Tensor, symbols: Tensor, lengths: Tensor) -> Tensor:
    """What a one-layer `rnn` gives at each position of `table[symbols]`, cut up by `lengths`.

    Each row of `table` is projected once, however often it is read.
    """
    directions = []
    for backwards, weights in enumerate(rnn.all_weights):
        read, cuts = (symbols.flip(0), lengths.flip(0)) if backwards else (symbols, lengths)
        starts = nn.functional.pad(cuts.cumsum(0), (1, 0))
        states = _recur(read.int().numpy(), starts.int().numpy(), table, *weights)
        directions.append(states.flip(0) if backwards else states)
    return torch.cat(directions, dim=1)
