"""Build any model by its name. Each maps tokens [string, position] to logits at each position."""

import torch
from torch import nn

from statewise.networks.blocks import blocks_of
from statewise.networks.classifier import Biases, seeded
from statewise.networks.families import FAMILIES
from statewise.networks.mixers import MIXERS
from statewise.support.errors import InputError
from statewise.support.plugins import users_object


def _users_model(name: str, inputs: int, hidden: int, classes: int) -> nn.Module:
    make, tokens = users_object(name), torch.arange(10).view(2, 5) % inputs
    try:
        network: nn.Module = make(inputs, hidden, classes)
        with torch.no_grad():
            logits = network.eval()(tokens)
    except Exception as error:
        raise InputError(
            f"{name}, built with ({inputs}, {hidden}, {classes}) and given tokens of shape [2, 5], "
            f"raised {type(error).__name__}: {error!s:.300}"
        ) from error
    if (shape := [*getattr(logits, "shape", ())]) != [2, 5, classes]:
        found = f"shape {shape}" if shape else f"a {type(logits).__name__}"
        raise InputError(
            f"{name} must map tokens [string, position] to logits [string, position, class]. "
            f"For [2, 5] it gave {found}, and not [2, 5, {classes}]"
        )
    return network


def build_model(
    seed: int, cell: str, sizes: tuple[int, int, int], layers: int = 1, biases: Biases = (0, 0)
) -> nn.Module:
    """`sizes` are the inputs, the hidden units and the classes. Only a family has such `biases`."""
    if cell in FAMILIES:
        return seeded(seed, cell, *sizes, biases, layers=layers)
    if cell not in MIXERS:
        users_object(cell)  # its file may set a seed of its own as it is imported
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return blocks_of(cell, *sizes, layers) if cell in MIXERS else _users_model(cell, *sizes)
