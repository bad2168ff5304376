"""A one-layer recogniser's equations, on enclosures of its state."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray
from torch import nn

from statewise.networks.recogniser import Recogniser
from statewise.verification.check import enclosure as sets
from statewise.verification.check.enclosure import ROUNDING, UNDERFLOW, Enclosure, Floats

MOST_UNITS = 128
MOST_INPUTS = 4096
LIMITS = f"the prover takes one layer of up to {MOST_UNITS} units"
TERM_BLOCKS = 32  # how many steps' errors stay apart; any number is sound
LARGEST = 1e30  # past this a float32 sum might overflow, and nothing is claimed


def can_take(network: Recogniser) -> bool:
    rnn = network.rnn
    return rnn.num_layers == 1 and rnn.hidden_size <= MOST_UNITS and rnn.input_size <= MOST_INPUTS


def _array(module: nn.Module, name: str, rows: int) -> Floats:
    tensor = getattr(module, name, None)
    return np.zeros(rows) if tensor is None else tensor.double().numpy()


def _sum_error(count: int, sizes: Floats, inputs: Floats) -> Floats:
    """Of a float32 sum of `count` products in any order, whose sizes add up to `sizes`."""
    error = count * ROUNDING / (1 - count * ROUNDING) * sizes + UNDERFLOW * (1 + inputs)
    return np.where(sizes < LARGEST, error, np.nan)


class Dynamics(ABC):
    squashed = True  # its hidden state stays within 1 of zero
    cell_bound = np.inf

    def __init__(self, network: Recogniser, term_blocks: int, margin: float) -> None:
        rnn, head, self._term_blocks, self._margin = network.rnn, network.head, term_blocks, margin
        self.units = rnn.hidden_size
        self.start: Floats = network.start.double().numpy()
        self._weight, reading = _array(rnn, "weight_hh_l0", 0), _array(rnn, "weight_ih_l0", 0)
        self._bias, bias = (_array(rnn, f"bias_{part}_l0", len(reading)) for part in ("hh", "ih"))
        inputs = network.inputs.double().numpy()
        self._read = inputs @ reading.T + bias  # [token, gate unit]
        self._read_sizes = abs(inputs) @ abs(reading).T + abs(bias)
        self._summands = int((inputs != 0).sum(axis=1).max()) + self.units + 2
        self._largest_factor = max(abs(part).max() for part in (inputs, reading, self._weight))

        weight, bias = _array(head, "weight", 0), _array(head, "bias", head.out_features)
        contrast = np.array([[-1.0, 1.0]])[:, -head.out_features :]
        self._head = contrast @ weight, contrast @ bias
        self._head_sizes = abs(weight).sum(axis=0)[:, None], abs(bias).sum()

    def step(self, state: Enclosure, tokens: NDArray[np.intp]) -> Enclosure:
        """Row r reads tokens[r]."""
        hidden, read = state[:, : self.units], self._read[tokens]
        sizes = hidden.size @ abs(self._weight).T + abs(self._bias) + self._read_sizes[tokens]
        factors = self._largest_factor + hidden.size.max(axis=1, keepdims=True)
        error = _sum_error(self._summands, sizes, factors)
        return sets.join(self._parts(state, read, error), self._term_blocks)

    @abstractmethod
    def _parts(self, state: Enclosure, read: Floats, error: Floats) -> list[Enclosure]:
        """Of the next state. `error` bounds the rounding of each gate's sum."""

    def _gates(self, state: Enclosure, offset: Floats, error: Floats) -> list[Enclosure]:
        nets, units = sets.linear(state[:, : self.units], self._weight, offset, error), self.units
        return [nets[:, first : first + units] for first in range(0, len(self._weight), units)]

    def answers_rightly(self, state: Enclosure, signs: NDArray[np.int64]) -> NDArray[np.bool_]:
        """For each row: does every state in it give a score with the sign wanted, if one is?"""
        hidden, (weight_sizes, bias_size) = state[:, : self.units], self._head_sizes
        factors = weight_sizes.max() + hidden.size.max(axis=1, keepdims=True)
        error = _sum_error(self.units + 2, hidden.size @ weight_sizes + bias_size, factors)
        score = sets.linear(hidden, *self._head, error)
        right: NDArray[np.bool_] = (signs == 0) | np.where(
            signs > 0, score.low[:, 0] > self._margin, score.high[:, 0] < -self._margin
        )
        return right
