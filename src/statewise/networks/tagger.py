"""The study's tagging network: an embedding, one BiLSTM layer, dropout and a linear head."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence, unpack_sequence


def _dropout_mask(like: Tensor, rate: float) -> Tensor:
    """Seeded by PyTorch, but drawn by NumPy: ten times faster, and the same on every device."""
    draws = np.random.default_rng(int(torch.randint(2**62, ()))).random(like.shape, np.float32)
    return torch.from_numpy(draws).to(like.device).ge_(rate).div_(1 - rate)


class TaggerNetwork(nn.Module):
    """Reads a batch as its words, sentence after sentence, and the sentences' lengths.

    No padding enters it. With `fast`, on the CPU, the kernels stand in for `nn.LSTM`.
    """

    def __init__(
        self,
        embedding: nn.Embedding,
        hidden: int,
        tags: int,
        dropout: float = 0.0,
        fast: bool = True,
    ) -> None:
        super().__init__()
        self.embedding = embedding
        self.rnn = nn.LSTM(embedding.embedding_dim, hidden, bidirectional=True)
        self.head = nn.Linear(2 * hidden, tags)
        self.dropout = dropout
        self.fast = fast

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        if self.fast and words.is_cpu and self.head.weight.dtype == torch.float32:
            from statewise.networks.fast_layer import run_layer  # Numba is slow to import

            distinct, symbols = words.unique(return_inverse=True)
            states = run_layer(self.rnn, self.embedding(distinct), symbols, lengths)
        else:
            sentences = self.embedding(words).split(lengths.tolist())
            packed, _ = self.rnn(pack_sequence(list(sentences), enforce_sorted=False))
            states = torch.cat(unpack_sequence(packed))
        if self.training and self.dropout:
            states = states * _dropout_mask(states, self.dropout)
        logits: Tensor = self.head(states)
        return logits
