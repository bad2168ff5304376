"""Models of your own, for `--cell examples/models.py:Elman` or a study's `cells:`.

Each is built from its counts of inputs, hidden units and classes. It maps tokens
[string, position] to logits [string, position, class], and sees no later position.
"""

import torch
from torch import nn


class Elman(nn.Module):
    """With `start`, `step` and `output`, it can be proved and repaired too."""

    def __init__(self, inputs, hidden, classes):
        super().__init__()
        self.read, self.recall = nn.Embedding(inputs, hidden), nn.Linear(hidden, hidden)
        self.head = nn.Linear(hidden, classes)

    def start(self):
        return self.head.weight.new_zeros(1, self.head.in_features)

    def step(self, state, tokens):
        return torch.tanh(self.read(tokens) + self.recall(state))

    def output(self, state):
        return self.head(state)

    def forward(self, tokens):
        states = [self.start()]
        for column in tokens.unbind(1):
            states.append(self.step(states[-1], column))
        return self.output(torch.stack(states[1:], 1))


class Mamba(nn.Module):
    """Needs `pip install mambapy`. Its parallel scan is off, so that seeds train together."""

    def __init__(self, inputs, hidden, classes):
        from mambapy import mamba

        super().__init__()
        self.embedding, self.head = nn.Embedding(inputs, hidden), nn.Linear(hidden, classes)
        self.mamba = mamba.Mamba(mamba.MambaConfig(hidden, n_layers=2, d_state=4, pscan=False))

    def forward(self, tokens):
        return self.head(self.mamba(self.embedding(tokens)))
