"""Anyone's recurrent recogniser, in one form: plain `torch.nn` layers in float32."""

import hashlib
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from statewise.networks.families import family_of

TOKENS_AT_ONCE = 20_000


class Recogniser:
    """Token t enters `rnn` as `inputs[t]`.

    A state is a row: each layer's hidden state, then for an LSTM each layer's cell state.
    """

    def __init__(self, inputs: Tensor, rnn: nn.RNNBase, head: nn.Linear, start: Tensor) -> None:
        self.inputs, self.start, self.parts = inputs, start, len(family_of(rnn).STATE)
        self.rnn, self.head = rnn.requires_grad_(False), head.requires_grad_(False)

    @property
    def cell(self) -> str:
        """lstm, gru, rnn_tanh or rnn_relu."""
        return str(self.rnn.mode).lower()

    def run(self, tokens: NDArray[np.integer], states: Tensor) -> tuple[Tensor, Tensor]:
        """From [position, string] and [string, state] to each position's score and the last states.

        The answer is class 1 where the score is above zero.
        """
        layers = states.unflatten(1, (-1, self.rnn.hidden_size)).transpose(0, 1).contiguous()
        read = self.inputs[torch.from_numpy(tokens).long()]
        outputs, last = self.rnn(read, layers.chunk(self.parts) if self.parts > 1 else layers)
        last = torch.cat(last) if self.parts > 1 else last
        return self._score(outputs), last.transpose(0, 1).flatten(1)

    def _score(self, outputs: Tensor) -> Tensor:
        logits: Tensor = self.head(outputs)
        return logits[..., 0] if logits.shape[-1] == 1 else logits[..., 1] - logits[..., 0]

    def score(self, tokens: Sequence[int]) -> float:
        """After reading `tokens` alone from the start, as a user's own code would."""
        size, top = self.rnn.hidden_size, self.rnn.num_layers - 1
        scores = self._score(self.start[None, top * size : (top + 1) * size])
        state = self.start[None]
        for first in range(0, len(tokens), TOKENS_AT_ONCE):
            scores, state = self.run(
                np.array(tokens[first : first + TOKENS_AT_ONCE])[:, None], state
            )
        return float(scores.flatten()[-1])

    def digest(self) -> str:
        """Of the numbers, whatever they were called in their file."""
        tensors = [self.inputs, self.start, *self.rnn.parameters(), *self.head.parameters()]
        shapes = repr([self.cell, *(tuple(tensor.shape) for tensor in tensors)]).encode()
        numbers = b"".join(tensor.numpy().astype("<f4").tobytes() for tensor in tensors)
        return hashlib.sha256(shapes + numbers).hexdigest()
