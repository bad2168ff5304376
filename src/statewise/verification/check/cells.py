"""Each family's step, on enclosures."""

from functools import cached_property

import numpy as np

from statewise.networks.recogniser import Recogniser
from statewise.verification.check import enclosure as sets
from statewise.verification.check.dynamics import TERM_BLOCKS, Dynamics
from statewise.verification.check.enclosure import Enclosure, Floats


class _Tanh(Dynamics):
    def _parts(self, state: Enclosure, read: Floats, error: Floats) -> list[Enclosure]:
        return [sets.tanh(*self._gates(state, read + self._bias, error))]


class _ReLU(Dynamics):
    squashed = False

    def _parts(self, state: Enclosure, read: Floats, error: Floats) -> list[Enclosure]:
        return [sets.relu(*self._gates(state, read + self._bias, error))]


class _GRU(Dynamics):
    def _parts(self, state: Enclosure, read: Floats, error: Floats) -> list[Enclosure]:
        offset, last = read + self._bias, slice(2 * self.units, None)
        offset[:, last] = self._bias[last]  # the reset gate scales the recurrent part alone
        reset, update, recalled = self._gates(state, offset, error)
        recalled = sets.multiply(sets.sigmoid(reset), recalled)
        new = sets.shift(recalled, read[:, last], error[:, last])
        return [sets.blend(sets.sigmoid(update), state[:, : self.units], sets.tanh(new))]


class _LSTM(Dynamics):
    @cached_property
    def cell_bound(self) -> float:  # type: ignore[override]
        """No cell state ever passes this power of two.

        In exact arithmetic |c| <= 1 / (1 - f) for the greatest forget gate f. In float32, adding
        at most 1 to a power of two from 2^24 up rounds back to it.
        """
        forget = slice(self.units, 2 * self.units)
        hidden, cells = np.maximum(abs(self.start), 1).reshape(2, -1)
        net = (self._read + self._bias + abs(self._weight) @ hidden)[:, forget].max()
        power = int(np.ceil(max(24, net / np.log(2) + 2, np.log2(cells.max()) + 1)))
        return 2.0**power if power < 1000 else np.inf

    def _parts(self, state: Enclosure, read: Floats, error: Floats) -> list[Enclosure]:
        i, f, g, o = self._gates(state, read + self._bias, error)
        kept = sets.multiply(sets.sigmoid(f), state[:, self.units :])
        cell = sets.add(kept, sets.multiply(sets.sigmoid(i), sets.tanh(g)))
        cell = sets.clamp(cell, -self.cell_bound, self.cell_bound)
        return [sets.multiply(sets.sigmoid(o), sets.tanh(cell)), cell]


_CELLS: dict[str, type[Dynamics]] = {
    "rnn_tanh": _Tanh,
    "rnn_relu": _ReLU,
    "gru": _GRU,
    "lstm": _LSTM,
}


def dynamics_of(network: Recogniser, term_blocks: int = TERM_BLOCKS, margin: float = 0) -> Dynamics:
    return _CELLS[network.cell](network, term_blocks, margin)
