"""One layer reads the prompt. Another starts from its last state, and writes until it says end."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from statewise.networks.classifier import LAYERS, classes_of
from statewise.networks.examples import NO_TARGET
from statewise.networks.wired import Wired


class Network(Wired):
    """The decoder's symbols are the answer's and one more, which both starts and ends it.

    In a lesson they are numbered after the prompt's.
    """

    def __init__(self, cell: str, inputs: int, hidden: int, classes: int) -> None:
        super().__init__(cell, inputs, hidden, classes + 1)
        self.decoder = LAYERS[cell](classes + 1, hidden, batch_first=True)
        self.end = classes
        for layer in self.rnn, self.decoder:  # a rotation loses nothing of the first symbols
            for gate in layer.get_parameter("weight_hh_l0").data.split(hidden):
                nn.init.orthogonal_(gate)

    def lesson(self, prompt: Sequence[int], answer: Sequence[int]) -> tuple[list[int], list[int]]:
        """Teacher forcing: the decoder reads the right answer, one position late."""
        forced = [self.rnn.input_size + symbol for symbol in (self.end, *answer)]
        return [*prompt, *forced], [*[NO_TARGET] * len(prompt), *answer, self.end]

    def _written(self, symbols: Tensor) -> Tensor:
        return nn.functional.one_hot(symbols.long(), self.end + 1).to(self.head.weight.dtype)

    def forward(self, symbols: Tensor) -> Tensor:
        written = symbols - self.rnn.input_size
        lengths = (written == self.end).int().argmax(dim=1)
        logits = self.head.weight.new_zeros(*symbols.shape, self.end + 1)
        for length in lengths.unique().tolist():
            rows = lengths == length
            _, state = self.rnn(self.encode(symbols[rows, :length]))
            forced = self._written(written[rows, length:].clamp(min=0))  # below 0 is padding
            logits[rows, length:] = self.head(self.decoder(forced, state)[0])
        return logits

    @torch.no_grad()
    def answers(self, prompts: Tensor, length: int) -> list[list[int]]:
        """Free decoding. It is stopped only once it has run well past the right `length`."""
        _, state = self.rnn(self.encode(prompts))
        written = [torch.full_like(prompts[:, :1], self.end)]
        for _ in range(2 * length + 2):
            outputs, state = self.decoder(self._written(written[-1].clamp(min=0)), state)
            written.append(classes_of(self.head(outputs)))
        rows = torch.cat([*written[1:], written[0]], dim=1).tolist()
        return [row[: row.index(self.end)] for row in rows]
