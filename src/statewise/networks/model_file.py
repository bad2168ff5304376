"""Write a network as the safetensors of its ordinary `state_dict`."""

import json
from collections.abc import Sequence
from pathlib import Path

from safetensors.torch import save
from torch import nn

from statewise.networks.blocks import Blocks

FORMAT_VERSION = 2


def write_model(path: Path, network: nn.Module, language: str, alphabet: Sequence[str]) -> None:
    """Version 2 adds the name of a mixer, which its tensors do not show."""
    about: dict[str, object] = {"version": 1, "language": language, "alphabet": list(alphabet)}
    if isinstance(network, Blocks):
        about |= {"version": FORMAT_VERSION, "mixer": network.cell}
    apart = {name: one.clone().contiguous() for name, one in network.state_dict().items()}
    # One key, since safetensors writes several in an order that changes from run to run.
    path.write_bytes(save(apart, {"statewise": json.dumps(about)}))
