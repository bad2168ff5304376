"""A class that a stored certificate is about."""

from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding, self.rnn = nn.Embedding(2, 2), nn.GRU(2, 3, 2, batch_first=True)
        self.head = nn.Sequential(nn.LayerNorm(3), nn.Linear(3, 4), nn.GELU(), nn.Linear(4, 3))

    def forward(self, tokens):
        return self.head(self.rnn(self.embedding(tokens))[0])
