"""Open a model file as named tensors, without running any code from it."""

import json
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from statewise.networks.model_file import FORMAT_VERSION
from statewise.support.errors import InputError

MOST_BYTES = 2**30
TORCH_SUFFIXES = (".pt", ".pth", ".ckpt", ".bin", ".tar")


class Checkpoint(NamedTuple):
    tensors: dict[str, Tensor]
    alphabet: tuple[str, ...] | None = None  # our own files record the order of their inputs


def _flatten(content: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Tensor]]:
    """The tensors of a checkpoint, apart from an optimiser's state and notes such as the loss."""
    only_tensors = all(isinstance(value, Tensor) for value in content.values())
    for key, value in content.items():
        if isinstance(value, list | tuple) and not str(key).endswith(("loss", "losses")):
            value = dict(enumerate(value))
        if isinstance(value, Mapping) and "param_groups" not in value and key != "callbacks":
            yield from _flatten(value, f"{prefix}{key}.")
        elif isinstance(value, Tensor) and (
            only_tensors or (value.is_floating_point() and value.ndim)
        ):
            yield f"{prefix}{key}", value


def _open_torch(path: Path) -> Checkpoint:
    try:
        with warnings.catch_warnings(action="ignore"):
            content = torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:  # a damaged pickle can raise nearly anything
        if "Unsupported global" in str(error) or "TorchScript" in str(error):
            raise InputError(
                "it holds Python objects, which could run code. Save `model.state_dict()` instead"
            ) from None
        raise InputError("it is cut off, or is not a PyTorch file") from None
    if not isinstance(content, Mapping):
        raise InputError(f"it holds a {type(content).__name__}, not a state_dict")
    return Checkpoint(dict(_flatten(content)))


def _open_safetensors(path: Path) -> Checkpoint:
    try:
        with safe_open(path, "pt") as file:
            tensors = {name: file.get_tensor(name) for name in file.offset_keys()}
            about = json.loads((file.metadata() or {}).get("statewise", "{}"))
    except (SafetensorError, json.JSONDecodeError) as error:
        raise InputError(f"it is cut off, or is not a safetensors file ({error})") from None
    if about.get("version", FORMAT_VERSION) != FORMAT_VERSION:
        raise InputError(f"its format version, {about['version']}, needs a newer statewise")
    return Checkpoint(tensors, tuple(about["alphabet"]) if "alphabet" in about else None)


def open_checkpoint(path: Path) -> Checkpoint:
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"it passes the limit of {MOST_BYTES // 2**20:,} MiB")
    if path.is_dir():
        raise InputError("it is a folder, not a model file")
    return _open_torch(path) if path.suffix.lower() in TORCH_SUFFIXES else _open_safetensors(path)
