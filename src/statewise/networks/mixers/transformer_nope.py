"""Causal attention, in a network that is given no positions."""

from statewise.networks.mixers import transformer


class Mixer(transformer.Mixer):
    needs_positions = False
