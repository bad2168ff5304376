"""H = (I - b k k') H + b k v', for a unit k and b in (0, 2). The output is H' q."""

import torch
from torch import Tensor, nn

HEAD = 16  # units, where they divide the width


class Mixer(nn.Module):
    greatest_rate = 2.0

    def __init__(self, width: int) -> None:
        super().__init__()
        self.heads = 1 if width % HEAD else width // HEAD
        self.size, self.read = width // self.heads, nn.Linear(width, 3 * width + self.heads)

    def parts(self, x: Tensor) -> tuple[Tensor, ...]:
        """q, k, v and b, each as [..., head, unit]."""
        by_head = self.read(x).unflatten(-1, (self.heads, -1))
        query, key, value, rate = by_head.split([self.size] * 3 + [1], -1)
        key = key * (key.square().sum(-1, keepdim=True) + 1e-12).rsqrt()
        return query * self.size**-0.5, key, value, self.greatest_rate * rate.sigmoid()

    def start(self) -> Tensor:
        return self.read.weight.new_zeros(1, self.heads, self.size, self.size)

    def step(self, state: Tensor, x: Tensor) -> tuple[Tensor, Tensor]:
        query, key, value, rate = self.parts(x)
        change = rate * (value - (key[..., None] * state).sum(-2))
        state = state + key[..., None] * change[..., None, :]
        return state, (query[..., None] * state).sum(-2).flatten(1)

    def forward(self, x: Tensor) -> Tensor:
        """Each position's change depends on the earlier ones, so they solve a triangular system."""
        query, key, value, rate = (part.transpose(1, 2) for part in self.parts(x))
        changes = torch.linalg.solve_triangular(
            (rate * key) @ key.mT, rate * value, upper=False, unitriangular=True
        )
        outputs: Tensor = (query @ key.mT).tril() @ changes
        return outputs.transpose(1, 2).flatten(2)
