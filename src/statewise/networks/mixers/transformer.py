"""Causal attention, in a network that is given sinusoidal positions."""

import torch
from torch import Tensor, nn

HEAD = 8  # units, where they divide the width


class Mixer(nn.Module):
    needs_positions = True

    def __init__(self, width: int) -> None:
        super().__init__()
        self.heads, self.read = 1 if width % HEAD else width // HEAD, nn.Linear(width, 3 * width)

    def forward(self, x: Tensor) -> Tensor:
        query, key, value = self.read(x).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        # PyTorch's fused attention cannot train several seeds at once.
        later = torch.full([x.shape[1]] * 2, -torch.inf, device=x.device).triu(1)
        scores = (query * query.shape[-1] ** -0.5) @ key.mT + later
        outputs: Tensor = scores.softmax(-1) @ value
        return outputs.transpose(1, 2).flatten(2)
