"""Open a model file as named tensors, without running any code from it."""

import io
import json
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from statewise.networks.mixers import MIXERS
from statewise.networks.model_file import FORMAT_VERSION
from statewise.support.errors import InputError

MOST_BYTES = 2**30
TORCH_ENDINGS = (".pt", ".pth", ".bin", ".ckpt")
# The last word of a name, and the name of a part, that mark a note on training.
_NOTE = re.compile(
    r"(^|[^a-z])(acc|accurac(y|ies)|epochs?|f1|iter(ation)?s?|loss(es)?|lr|metrics?|perplexity|ppl"
    r"|scores?|seed|steps?|(rng|random)(_?states?)?|(loss|acc|accuracy)_?(history|list))$"
)
_NOTES = re.compile(r"callbacks|history|loops|metrics|optim|scheduler|grad_?scaler|rng|random")


class Checkpoint(NamedTuple):
    tensors: dict[str, Tensor]
    alphabet: tuple[str, ...] | None = None  # our own files record the order of their inputs
    passed_over: Sequence[str] = ()
    content: Any = None  # all of a PyTorch file, around those very tensors
    metadata: dict[str, str] | None = None  # of a safetensors file


def _flatten(content: Mapping[Any, Any], notes: list[str], prefix: str = "") -> Iterator[Any]:
    """Each tensor that could be a weight. The names of the others go into `notes`.

    All of a state_dict could be. Around one, only a name can show that a tensor is not.
    """
    state_dict = all(isinstance(value, Tensor) for value in content.values())
    for key, value in content.items():
        name, word = f"{prefix}{key}", str(key).lower()
        if isinstance(value, list | tuple | set):
            value = dict(enumerate(value))
        if isinstance(value, Tensor):
            found, is_note = [(name, value)], not state_dict and bool(_NOTE.search(word))
        elif isinstance(value, Mapping):
            found = list(_flatten(value, notes, f"{name}."))
            is_note = "param_groups" in value or bool(_NOTE.search(word) or _NOTES.search(word))
            is_note = is_note and not any("weight_hh" in inner for inner, _ in found)
        else:
            continue
        if not is_note:
            yield from found
        elif found:
            notes.append(name)


def _open_torch(file: IO[bytes]) -> Checkpoint:
    try:
        with warnings.catch_warnings(action="ignore"):
            content = torch.load(file, map_location="cpu", weights_only=True)
    except Exception as error:  # a damaged pickle can raise nearly anything
        if "Unsupported global" in str(error) or "TorchScript" in str(error):
            raise InputError(
                "it holds Python objects, which could run code. Save `model.state_dict()` instead"
            ) from None
        raise InputError("it is cut off, or is neither a PyTorch nor a safetensors file") from None
    if not isinstance(content, Mapping):
        raise InputError(f"it holds a {type(content).__name__}, not a state_dict")
    notes: list[str] = []
    return Checkpoint(dict(_flatten(content, notes)), None, notes, content)


def _recorded_alphabet(metadata: Mapping[str, str]) -> tuple[str, ...] | None:
    """Whatever else is there belongs to another program."""
    try:
        about = json.loads(metadata["statewise"])
        version, alphabet = about["version"], tuple(map(str, about.get("alphabet", ())))
    except (KeyError, RecursionError, TypeError, ValueError):
        return None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(f"its format version, {version}, needs a newer statewise")
    return alphabet or None


def recorded_mixer(path: Path) -> str | None:
    """Of a file that statewise wrote. A fault is left for `open_checkpoint` to name."""
    with suppress(
        AttributeError, KeyError, OSError, RecursionError, SafetensorError, TypeError, ValueError
    ):
        with safe_open(path, "pt") as file:
            mixer = json.loads(file.metadata()["statewise"])["mixer"]
        return str(mixer) if mixer in MIXERS else None
    return None


def _open_safetensors(path: Path) -> Checkpoint:
    try:
        with safe_open(path, "pt") as file:
            tensors = {name: file.get_tensor(name) for name in file.offset_keys()}
            metadata = file.metadata()
            return Checkpoint(tensors, _recorded_alphabet(metadata or {}), metadata=metadata)
    except SafetensorError as error:
        raise InputError(f"it is cut off, or is not a safetensors file ({error})") from None


def open_checkpoint(path: Path) -> Checkpoint:
    """Projects give PyTorch's files any ending, so the ending does not tell the two apart."""
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"it passes the limit of {MOST_BYTES // 2**20:,} MiB")
    if path.is_dir():
        raise InputError("it is a folder, not a model file")
    with path.open("rb") as file:
        has_json_header = file.read(9)[8:] == b"{"
        file.seek(0)
        return _open_safetensors(path) if has_json_header else _open_torch(file)


def as_bytes(checkpoint: Checkpoint, suffix: str) -> bytes:
    """In the format that the ending names, or else in the one that it came in."""
    tensors, content = checkpoint.tensors, checkpoint.content
    if suffix.lower() in TORCH_ENDINGS or (
        content is not None and suffix.lower() != ".safetensors"
    ):
        torch.save(tensors if content is None else content, buffer := io.BytesIO())
        return buffer.getvalue()
    apart = {name: one.detach().clone().contiguous() for name, one in tensors.items()}
    saved = save(apart, checkpoint.metadata)
    # safetensors writes its metadata in an order that changes from run to run.
    end = 8 + int.from_bytes(saved[:8], "little")
    header = json.dumps(json.loads(saved[8:end]), sort_keys=True, separators=(",", ":")).encode()
    header += b" " * (-len(header) % 8)
    return len(header).to_bytes(8, "little") + header + saved[end:]
