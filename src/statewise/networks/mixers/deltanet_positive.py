"""DeltaNet as first published: with b in (0, 1), no eigenvalue is negative."""

from statewise.networks.mixers import deltanet


class Mixer(deltanet.Mixer):
    greatest_rate = 1.0
