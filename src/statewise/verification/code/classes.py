"""Build the module that `--module file.py:Name` names, and give it a file's weights."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from statewise.networks.blocks import blocks_of
from statewise.networks.checkpoints import open_checkpoint
from statewise.networks.models import MOST_LAYERS
from statewise.support.errors import InputError
from statewise.support.plugins import users_object


def _listed(names: list[str]) -> str:
    return ", ".join(names[:6]) + f" and {len(names) - 6} more" * (len(names) > 6)


def own_tensors(tensors: Mapping[str, Tensor], wanted: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """A checkpoint may keep them under a prefix, such as `model.`, among other things."""
    prefixes = {
        name.removesuffix(own)
        for name in tensors
        for own in wanted
        if f".{name}".endswith(f".{own}")
    }
    found = {prefix: sum(prefix + own in tensors for own in wanted) for prefix in sorted(prefixes)}
    best = [prefix for prefix, count in found.items() if count == max(found.values())] or [""]
    if len(best) > 1 and found[best[0]] == len(wanted):
        raise InputError(f"it holds several sets of such weights, under {_listed(best)}. Save one")
    return {
        name.removeprefix(best[0]): one for name, one in tensors.items() if name.startswith(best[0])
    }


def _load(module: nn.Module, tensors: Mapping[str, Tensor]) -> None:
    wanted = module.state_dict()
    own = own_tensors(tensors, wanted)
    loaded = {wanted[name].data_ptr() for name in own if name in wanted}  # a tied one is saved once
    faults = {
        "it lacks": [name for name, one in wanted.items() if one.data_ptr() not in loaded],
        "the module has no": [name for name in own if name not in wanted],
        "these differ in shape:": [
            f"{name} is {list(own[name].shape)} and not {list(one.shape)}"
            for name, one in wanted.items()
            if name in own and own[name].shape != one.shape
        ],
    }
    if said := [f"{fault} {_listed(names)}" for fault, names in faults.items() if names]:
        raise InputError(f"it does not fit the module: {'; '.join(said)}. Check --module-args")
    module.load_state_dict(own, strict=False)


def build_module(
    name: str, arguments: Mapping[str, Any] | Sequence[Any], weights: Path
) -> nn.Module:
    make = users_object(name)
    try:
        module = make(**arguments) if isinstance(arguments, Mapping) else make(*arguments)
    except Exception as error:
        raise InputError(
            f"{name} could not be built ({type(error).__name__}: {error!s:.200}). "
            "Give its arguments in --module-args"
        ) from error
    if not isinstance(module, nn.Module):
        raise InputError(f"{name} gave a {type(module).__name__}, and not an nn.Module")
    try:
        _load(module, open_checkpoint(weights).tensors)
    except InputError as error:
        raise InputError(f"{weights}: {error}") from None
    return module


def build_blocks(mixer: str, weights: Path) -> tuple[nn.Module, tuple[str, ...] | None]:
    """One of our own, whose sizes are those of the file's tensors; and the order of its inputs."""
    try:
        tensors, alphabet, *_ = open_checkpoint(weights)
        layers = sum(name.endswith(".out.weight") for name in tensors)
        names = "embedding.weight", "layers.0.out.weight", "head.weight"
        shapes = [[*tensors[name].shape] if name in tensors else [] for name in names]
        if {*map(len, shapes)} != {2} or len({*shapes[1]}) > 1 or layers > MOST_LAYERS:
            raise InputError(f"its tensors are not those of a {mixer}")
        with torch.random.fork_rng(devices=[]):
            inputs, hidden, classes = (shape[0] for shape in shapes)
            module = blocks_of(mixer, inputs, hidden, classes, layers).float()
        _load(module, tensors)
    except InputError as error:
        raise InputError(f"{weights}: {error}") from None
    return module, alphabet
