"""Choose between the kernels, vmap and plain PyTorch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from statewise.networks.building import build_model
from statewise.networks.classifier import LAYERS, Classifier, classes_of
from statewise.networks.examples import Examples
from statewise.networks.families import FAMILIES
from statewise.support.settings import Engine
from statewise.training.population import Optimiser, PlainPopulation, Population
from statewise.training.settings import Block, Optimising
from statewise.training.vmap_population import VmapPopulation


def _fits_the_kernels(network: Classifier) -> bool:
    """Is it, in all that could change a step, the reference network of its sizes?"""
    if not FAMILIES[network.cell].IN_TORCH or type(network.rnn) is not LAYERS[network.cell]:
        return False
    rnn, classes = network.rnn, getattr(network.head, "out_features", 1)
    with torch.device("meta"):
        reference = Classifier(network.cell, rnn.input_size, rnn.hidden_size, classes).float()

    def traits(one: Classifier) -> list[object]:
        methods = ("__call__", "forward", "encode", "parameters")
        return [
            *(getattr(type(one), name) for name in methods),
            *(name in vars(layer) for layer in one.modules() for name in methods),
            *([*map(type, one.modules())][1:], repr(one.rnn), one.rnn.mode),
            *(hooks for layer in one.modules() for hooks in _hooks_of(layer)),
            *(
                (name, own.shape, own.dtype, own.requires_grad, *_hooks_of(own))
                for name, own in one.named_parameters()
            ),
        ]

    return traits(network) == traits(reference)


def _hooks_of(part: nn.Module | Tensor) -> list[bool]:
    names = ("_forward_pre_hooks", "_forward_hooks", "_backward_pre_hooks", "_backward_hooks")
    return [bool(getattr(part, name, None)) for name in (*names, "_post_accumulate_grad_hooks")]


def populate(networks: Sequence[Any], settings: Optimising, engine: Engine) -> Population:
    """`auto` means the kernels even beside a GPU, which would train one tiny network at a time."""
    optimiser = Optimiser(settings.weight_decay, settings.clip, settings.label_smoothing)
    if engine != "plain" and not isinstance(networks[0], Classifier):
        together = VmapPopulation(networks, optimiser)
        return together if together.works() else PlainPopulation(networks, optimiser)
    if engine == "plain" or not _fits_the_kernels(networks[0]):
        return PlainPopulation(networks, optimiser)
    from statewise.training.kernel_population import KernelPopulation  # Numba is slow to import

    return KernelPopulation(networks, optimiser)


def initial_networks(block: Block, inputs: int, classes: int, settings: Optimising) -> list[Any]:
    sizes = inputs, block.hidden, classes
    return [
        build_model(seed, block.cell, sizes, block.layers, settings.biases) for seed in block.seeds
    ]


def answers(population: Population, examples: Examples) -> NDArray[np.int64]:
    """[network, answer]"""
    return classes_of(torch.from_numpy(population.logits(examples))).numpy()
