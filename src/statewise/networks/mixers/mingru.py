"""h = (1 - z) h + z g(Wx), with z = sigmoid(Ux), and a g that keeps the state positive."""

import torch
from torch import Tensor

from statewise.networks.mixers import diagonal


class Mixer(diagonal.Mixer):
    def coefficients(self, value: Tensor, gate: Tensor) -> tuple[Tensor, Tensor]:
        # x + 1/2 is the greater from zero up, and the sigmoid below.
        return (-gate).sigmoid(), gate.sigmoid() * torch.maximum(value + 0.5, value.sigmoid())
