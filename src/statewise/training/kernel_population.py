"""The fast path for classifiers: a `Population` that lives in the kernels' memory."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from statewise.networks.classifier import Classifier
from statewise.networks.examples import NO_TARGET, Examples
from statewise.networks.families import FAMILIES
from statewise.training.kernels import adam, layout, packs
from statewise.training.kernels.lanes import LANES, Matrix
from statewise.training.kernels.packs import Bench, Pack
from statewise.training.kernels.recurrence import Affine, Shape
from statewise.training.population import History, Optimiser, strings_at_once

# From here up one network fills the lanes better than 16 do; see docs/performance.md.
UNITS_IN_LANES_FROM = 32


class KernelPopulation:
    device = "cpu"

    def __init__(self, networks: Sequence[Classifier], optimiser: Optimiser) -> None:
        first = networks[0]
        hidden, inputs = first.rnn.hidden_size, first.rnn.input_size
        span = 1 if hidden >= UNITS_IN_LANES_FROM else LANES
        self._shape = Shape(
            len(FAMILIES[first.cell].GATES),
            layout.padded(hidden, span),
            span,
            inputs + 1,
            first.head.out_features,
        )
        self._networks = networks
        self._optimiser = optimiser
        self._steps_taken = 0
        self._bench: Bench | None = None
        self._packs = [self._new_pack() for _ in range(0, len(networks), span)]
        for parameter, place in self._places():
            place[...] = parameter.reshape(place.shape)

    def _new_pack(self) -> Pack:
        gates, units, span, features, classes = self._shape
        sizes = [(features, gates * units), (units + 1, gates * units), (units + 1, classes)]
        floats = [inputs * layout.row_floats(outputs, span) for inputs, outputs in sizes]
        flat = layout.aligned_zeros(4, sum(floats))
        pieces = np.split(flat, np.cumsum(floats)[:-1], axis=1)
        maps = [
            Affine(
                piece[adam.WEIGHT].reshape(inputs, -1),
                piece[adam.GRADIENT].reshape(inputs, -1),
                layout.matrix(outputs, inputs, span),
            )
            for piece, (inputs, outputs) in zip(pieces, sizes, strict=True)
        ]
        return Pack(flat, *maps)

    def _places(self, part: str = "weight") -> Iterator[tuple[Matrix, Matrix]]:
        """Each parameter of each network, beside a view of its weight or gradient in its pack."""
        gates, units, span, _, classes = self._shape
        for index, network in enumerate(self._networks):
            pack, lane = self._packs[index // span], index % span
            hidden, inputs = network.rnn.hidden_size, network.rnn.input_size
            reading, recurrent, head = (getattr(one, part)[:, lane::span].T for one in pack[1:])
            reading = layout.by_gate(reading, gates, units, hidden)
            recurrent = layout.by_gate(recurrent, gates, units, hidden)
            places = (
                reading[..., :inputs],
                recurrent[..., :hidden],
                reading[..., inputs],
                recurrent[..., units],
                head[:classes, :hidden],
                head[:classes, units],
            )
            for parameter, place in zip(network.parameters(), places, strict=True):
                yield parameter.detach().numpy(), place

    def _bench_for(self, examples: Examples, positions: int) -> Bench:
        """Working memory for batches of up to `positions` symbols."""
        shape, symbols = self._shape, int(examples.symbols.max()) + 1
        bench = self._bench
        if bench is None or len(bench.tape.states) <= positions or len(bench.encodings) < symbols:
            encoded = self._networks[0].encode(torch.arange(symbols)).numpy()
            encodings = np.hstack([encoded, np.ones((symbols, 1), np.float32)])
            bench = self._bench = Bench(
                shape,
                encodings.repeat(shape.span, axis=1),
                layout.new_tape(shape, symbols, 2 * positions),
                layout.new_head_tape(shape, 2 * positions),
            )
        return bench

    def train(
        self, examples: Examples, batches: NDArray[np.int32], rates: NDArray[np.float32]
    ) -> History:
        span = self._shape.span
        bench = self._bench_for(examples, int(examples.lengths[batches].sum(axis=1).max()))
        trees = packs.make_batches(examples, batches.ravel(), batches.shape[1], span)
        decay, clip, smoothing = map(float, self._optimiser)
        settings = self._steps_taken, decay, clip, smoothing
        totals = np.empty((len(self._packs), len(rates), 2, LANES), np.float32)
        for pack, rows in zip(self._packs, totals, strict=True):
            packs.train(bench, pack, trees, rates, settings, rows.reshape(len(rates), -1))
        self._steps_taken += len(rates)

        due = np.add.reduceat(examples.targets != NO_TARGET, examples.starts[:-1], dtype=int)
        answers = np.resize(due[batches].sum(axis=1), len(rates))
        by_network = totals.reshape(*totals.shape[:3], span, -1).sum(axis=-1, dtype=np.float64)
        scores = by_network.transpose(2, 0, 3, 1).reshape(2, -1, len(rates)) / answers
        # In one memory order, so that later sums round alike for any number of networks.
        return History(*np.ascontiguousarray(scores[:, : len(self._networks)]))

    def logits(self, examples: Examples) -> NDArray[np.float32]:
        span, classes, size = self._shape.span, self._shape.classes, strings_at_once(examples)
        bench = self._bench_for(examples, size * int(examples.lengths.max()))
        trees = packs.make_batches(examples, np.arange(examples.size, dtype=np.int32), size, span)
        logits = np.empty((len(self._packs), len(examples.answers), classes, span), np.float32)
        for pack, rows in zip(self._packs, logits, strict=True):
            packs.predict(bench, pack, trees, rows.reshape(len(rows), -1))
        by_network = logits.transpose(0, 3, 1, 2).reshape(-1, logits.shape[1], classes)
        return by_network[: len(self._networks)]

    def networks(self) -> Sequence[Classifier]:
        for parameter, place in self._places():
            parameter[...] = place.reshape(parameter.shape)
        return self._networks

    def gradients(self) -> list[Matrix]:
        """The last step's gradient of every parameter, network after network."""
        return [place.reshape(parameter.shape) for parameter, place in self._places("gradient")]
