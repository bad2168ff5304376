"""h = a(x) h + b(x), with a in (-1, 1). Parity needs the negative half (Grazzi et al., 2025)."""

import torch
from torch import Tensor, nn


class Mixer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.width, self.gates = width, nn.Linear(width, 2 * width)

    def coefficients(self, value: Tensor, gate: Tensor) -> tuple[Tensor, Tensor]:
        return gate.tanh(), value

    def start(self) -> Tensor:
        return self.gates.weight.new_zeros(1, self.width)

    def step(self, state: Tensor, x: Tensor) -> tuple[Tensor, Tensor]:
        kept, added = self.coefficients(*self.gates(x).chunk(2, -1))
        state = kept * state + added
        return state, state

    def forward(self, x: Tensor) -> Tensor:
        kept, added = self.coefficients(*self.gates(x).chunk(2, -1))
        states = [self.start()]
        for keep, add in zip(kept.unbind(1), added.unbind(1), strict=True):
            states.append(torch.addcmul(add, keep, states[-1]))
        return torch.stack(states[1:], 1)
