"""The diagonal recurrence with a in (0, 1), as Mamba's is."""

from torch import Tensor

from statewise.networks.mixers import diagonal


class Mixer(diagonal.Mixer):
    def coefficients(self, value: Tensor, gate: Tensor) -> tuple[Tensor, Tensor]:
        return gate.sigmoid(), value
