"""Anyone's recurrent recogniser, in one form: plain `torch.nn` layers in float32."""

import hashlib
import warnings
from contextlib import nullcontext

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

TOKENS_AT_ONCE = 20_000


class Recogniser:
    """Token t enters `rnn` as `inputs[t]`. Each part of `start` is [layer, unit]."""

    def __init__(
        self,
        inputs: Tensor,
        rnn: nn.RNNBase,
        head: nn.Linear,
        start: list[Tensor],
        squashed_start: bool = False,
    ) -> None:
        self.inputs, self.start, self.squashed_start = inputs, start, squashed_start
        self.rnn, self.head = rnn.requires_grad_(False), head.requires_grad_(False)

    @property
    def cell(self) -> str:
        """lstm, gru, rnn_tanh or rnn_relu."""
        return str(self.rnn.mode).lower()

    def logits(self, tokens: NDArray[np.int64]) -> NDArray[np.float32]:
        """From [string, position] to [string, 1, output], as a user's own code would."""
        parts = [part[:, None].repeat(1, len(tokens), 1) for part in self.start]
        state = parts[0] if len(parts) == 1 else parts
        with warnings.catch_warnings(action="ignore") if self.rnn.proj_size else nullcontext():
            for some in torch.from_numpy(tokens).T.split(TOKENS_AT_ONCE):
                outputs, state = self.rnn(self.inputs[some], state)
        logits: NDArray[np.float32] = self.head(outputs[-1])[:, None].numpy()
        return logits

    def at_start(self) -> NDArray[np.float32]:
        logits: NDArray[np.float32] = self.head(self.start[0][-1]).numpy()
        return logits

    def digest(self) -> str:
        """Of the numbers, by which certificates named it up to version 2."""
        start = torch.cat([part.flatten() for part in self.start])
        tensors = [self.inputs, start, *self.rnn.parameters(), *self.head.parameters()]
        shapes = repr([self.cell, *(tuple(tensor.shape) for tensor in tensors)]).encode()
        numbers = b"".join(tensor.numpy().astype("<f4").tobytes() for tensor in tensors)
        return hashlib.sha256(shapes + numbers).hexdigest()
