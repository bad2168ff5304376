"""A tagger's folder: tagger.json and weights.safetensors."""

import hashlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor, nn

from statewise.support.errors import InputError
from statewise.support.files import read_versioned, replacing, write_versioned
from statewise.support.ownership import check_replaceable, is_document
from statewise.tagging.corpora.vocabulary import Vocabulary
from statewise.tagging.network import Architecture, TaggerNetwork

VERSION = 2
DESCRIPTION, WEIGHTS = "tagger.json", "weights.safetensors"


def check_folder(folder: Path) -> None:
    """Other programs call their weights by the same name. Ours have a description beside them."""
    check_replaceable(folder / DESCRIPTION, is_document("tagger"))
    if not (folder / DESCRIPTION).exists():
        check_replaceable(folder / WEIGHTS, lambda _: False)


def write_folder(folder: Path, vocabulary: Vocabulary, network: TaggerNetwork) -> None:
    """Other files in the folder stay."""
    check_folder(folder)
    weights = save({name: tensor.cpu() for name, tensor in network.state_dict().items()})
    description = {
        "architecture": network.architecture._asdict(),
        "max_norm": network.embedding.max_norm,
        "weights_sha256": hashlib.sha256(weights).hexdigest(),
        **asdict(vocabulary),
    }
    with replacing(folder / WEIGHTS) as scratch:
        scratch.write_bytes(weights)
        write_versioned(folder / DESCRIPTION, "tagger", VERSION, description)


def _from_version_1(stored: dict[str, Any], weights: dict[str, Tensor]) -> None:
    stored |= {"spellings": [], "architecture": {"hidden": weights["rnn.weight_hh_l0"].shape[1]}}
    for name in list(weights):
        weights[name.replace("rnn.", "layers.0.")] = weights.pop(name)


def read_folder(folder: Path) -> tuple[Vocabulary, TaggerNetwork]:
    if not (folder / DESCRIPTION).is_file():
        raise InputError(f"{folder} is not a tagger's folder: it has no {DESCRIPTION}")
    stored = read_versioned(folder / DESCRIPTION, "tagger", VERSION)
    content = (folder / WEIGHTS).read_bytes()
    if (
        stored["version"] > 1
        and stored.get("weights_sha256") != hashlib.sha256(content).hexdigest()
    ):
        raise InputError(f"{folder / WEIGHTS} is damaged, or is another tagger's")
    try:
        weights = load(content)
        if stored["version"] == 1:
            _from_version_1(stored, weights)
        vocabulary = Vocabulary(*(stored[key] for key in Vocabulary.__dataclass_fields__))
        table = weights["embedding.weight"]
        if len(table) != vocabulary.size + 1:
            raise ValueError("the vocabulary does not fit the embeddings")
        embedding = nn.Embedding.from_pretrained(table, max_norm=stored["max_norm"])
        architecture = Architecture(**stored["architecture"])
        with torch.device("meta"):  # so that no random numbers are drawn
            network = TaggerNetwork(embedding, architecture, len(vocabulary.tags))
        network.load_state_dict(weights, assign=True)
    except (KeyError, RuntimeError, SafetensorError, TypeError, ValueError) as error:
        raise InputError(f"{folder} holds a damaged tagger: {error!s:.200}") from None
    return vocabulary, network.requires_grad_(False).eval()
