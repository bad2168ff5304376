"""Write a classifier as the safetensors of its ordinary `state_dict`."""

import json
from collections.abc import Sequence
from pathlib import Path

from safetensors.torch import save

from statewise.networks.classifier import Classifier

FORMAT_VERSION = 1


def write_model(path: Path, network: Classifier, language: str, alphabet: Sequence[str]) -> None:
    about = {"version": FORMAT_VERSION, "language": language, "alphabet": list(alphabet)}
    # One key, since safetensors writes several in an order that changes from run to run.
    path.write_bytes(save(network.state_dict(), {"statewise": json.dumps(about)}))
