"""Find a recogniser in named tensors. Each tensor is used, or else refused by name."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from statewise.networks.classifier import LAYERS
from statewise.networks.families import FAMILIES, family_of
from statewise.networks.recogniser import Recogniser
from statewise.support.errors import InputError

_CELLS = {len(family.GATES): cell for cell, family in FAMILIES.items() if family.IN_TORCH}
_EMBEDDING = re.compile(r"emb|lookup|wte", re.IGNORECASE)
_INITIAL = r"(?:^|\.)_?(?:(?:init|initial|start)_?(?:{0})(?:_?state)?|(?:{0})_?(?:0|init|start))$"
_START_NAMES = {
    "hidden": re.compile(_INITIAL.format("h|hx|hid|hidden|state"), re.IGNORECASE),
    "cell": re.compile(_INITIAL.format("c|cx|cell"), re.IGNORECASE),
}


_FLARE_START = "initial_hidden_state_inputs"
_ADVICE = "For any other network, name its class with --module"


class Found(NamedTuple):
    network: Recogniser
    assumptions: list[str]
    summary: str
    tie: int  # the class that a logit of zero means


def _checked(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    for name, tensor in tensors.items():
        if not tensor.is_floating_point() or tensor.layout != torch.strided or tensor.is_meta:
            raise InputError(f"{name} is not an ordinary tensor of floats")
        if not tensor.float().isfinite().all():
            raise InputError(f"{name} holds NaN or infinite weights")
    return {name: tensor.detach().cpu().float().clone() for name, tensor in tensors.items()}


def _take_weights(layer: nn.Module, names: Mapping[str, str], left: dict[str, Tensor]) -> None:
    """`names` maps each of the layer's parameters to its name in the file."""
    weights = {}
    for own, parameter in layer.named_parameters():
        if names[own] not in left:
            raise InputError(f"{names[own]} is missing")
        weights[own] = left.pop(names[own])
        if weights[own].shape != parameter.shape:
            found, expected = list(weights[own].shape), list(parameter.shape)
            raise InputError(f"{names[own]} has shape {found}, where {expected} would fit")
    layer.load_state_dict(weights, assign=True)


def _take_rnn(left: dict[str, Tensor], nonlinearity: str, assumptions: list[str]) -> nn.RNNBase:
    found = [match for name in left if (match := re.fullmatch(r"(.*)weight_hh(_l0)?", name))]
    if len(found) != 1:
        seen = ", ".join(match[0] for match in found) or ", ".join([*left][:8]) or "no tensor"
        raise InputError(
            f"expected the weight_hh of one RNN, GRU or LSTM, and found {seen}. {_ADVICE}"
        )
    name, prefix, suffix = found[0][0], found[0][1], found[0][2] or ""
    if other := [one for one in left if one.startswith(prefix) and one.endswith("_reverse")]:
        raise InputError(f"a bidirectional layer is not read: {', '.join(other)}. {_ADVICE}")
    recurrent, reading = left[name], left.get(f"{prefix}weight_ih{suffix}")
    if reading is None or not reading.ndim == recurrent.ndim == 2 or not reading.numel():
        raise InputError(f"{name} and {prefix}weight_ih{suffix} must both be matrices")
    projection = left.get(f"{prefix}weight_hr_l0", recurrent)
    rows, hidden = len(recurrent), projection.shape[-1]
    if not hidden or rows % hidden or rows // hidden not in _CELLS:
        raise InputError(f"{name} has shape {[rows, hidden]}, which fits no RNN, GRU or LSTM")
    cell = _CELLS[rows // hidden]
    options: dict[str, Any] = {
        "num_layers": sum(one.startswith(f"{prefix}weight_hh_l") for one in left) or 1,
        "bias": any(f"{prefix}bias_{part}{suffix}" in left for part in ("ih", "hh")),
    }
    kind = FAMILIES[cell].TITLE
    if projection is not recurrent and len(FAMILIES[cell].STATE) > 1 and len(projection) < hidden:
        options["proj_size"] = len(projection)
    if not FAMILIES[cell].BIASED:  # it has no gates
        options["nonlinearity"], kind = nonlinearity, f"{kind} with {nonlinearity}"
    elif nonlinearity != "tanh":
        raise InputError(f"only a plain RNN can have {nonlinearity}, and this is a {kind}")
    rnn: nn.RNNBase = LAYERS[cell](reading.shape[1], hidden, device="meta", **options)
    names = {own: prefix + (own if suffix else own[:-3]) for own, _ in rnn.named_parameters()}
    assumptions.append(f"{kind}, {rnn.num_layers} × {hidden} units")
    for own in names:  # some projects keep one of the two biases, since they are only added
        if own.startswith("bias") and names[own] not in left:
            left[names[own]] = recurrent.new_zeros(rows)
            assumptions.append(f"{names[own]} is absent, and taken as zero")
    _take_weights(rnn, names, left)
    return rnn


def _matrices(left: dict[str, Tensor], width: int) -> list[str]:
    return [
        name
        for name, tensor in left.items()
        if name.split(".")[-1] == "weight" and tensor.ndim == 2 and tensor.shape[1] == width
    ]


def _bias_of(weight: str) -> str:
    return weight.removesuffix("weight") + "bias"


def _take_head(left: dict[str, Tensor], hidden: int) -> nn.Linear:
    found = _matrices(left, hidden)
    biased = [name for name in found if _bias_of(name) in left]  # an embedding has no bias
    found = biased or [name for name in found if not _EMBEDDING.search(name)]
    found = [name for name in found if len(left[name]) in (1, 2)] * (len(found) > 1) or found
    if len(found) != 1:
        shapes = ", ".join(f"{name} {list(tensor.shape)}" for name, tensor in left.items())
        raise InputError(
            f"expected one linear head from {hidden} units, and found "
            f"{shapes or 'no tensor beside the recurrent layer'}. {_ADVICE}"
        )
    [name] = found
    head = nn.Linear(hidden, len(left[name]), bias=_bias_of(name) in left, device="meta")
    _take_weights(head, {"weight": name, "bias": _bias_of(name)}, left)
    return head


def _find_embedding(left: dict[str, Tensor], width: int) -> str | None:
    """A square matrix could as well be a linear layer, so then its name has to say what it is."""
    found = [
        name
        for name in _matrices(left, width)
        if _bias_of(name) not in left and (len(left[name]) != width or _EMBEDDING.search(name))
    ]
    return found[0] if len(found) == 1 else None


def _take_start(left: dict[str, Tensor], rnn: nn.RNNBase, assumptions: list[str]) -> list[Tensor]:
    parts = []
    for part, units in zip(
        family_of(rnn).STATE, (rnn.proj_size or rnn.hidden_size, rnn.hidden_size), strict=False
    ):
        zeros = torch.zeros(rnn.num_layers, units, dtype=torch.float32)
        found = [
            name
            for name in left
            if _START_NAMES[part].search(name) and left[name].numel() == zeros.numel()
        ]
        parts.append(left.pop(found[0]).reshape(zeros.shape) if found else zeros)
        assumptions.append(f"the {part} state starts at {found[0] if found else 'zero'}")
    return parts


def _from_flare(left: dict[str, Tensor], tokens: int, predicts: bool) -> dict[str, Tensor]:
    """Its start passes through tanh, and it may have heads and an input for other tasks."""
    heads = ["next_symbols_head", "language_modeling_head"] if predicts else ["recognition_head"]
    head = next((one for one in heads if any(one in name for name in left)), heads[0])
    plain = {}
    for name, tensor in left.items():
        if name.endswith(_FLARE_START):
            plain["tanh.h0"] = tensor.double().tanh().float()
        elif head in name:  # one that shares the embeddings has their name
            plain[re.sub("(shared_)?embeddings$", "weight", name)] = tensor
        elif re.search("(recognition|next_symbols|language_modeling)_head", name):
            continue
        elif name.endswith("embeddings"):
            plain["embeddings.weight"] = tensor[: tokens if len(tensor) == tokens + 1 else None]
        else:
            plain[name] = tensor
    return plain


def read_network(
    tensors: Mapping[str, Tensor], tokens: int, nonlinearity: str = "tanh", predicts: bool = False
) -> Found:
    """`tokens` is the number of different inputs that the network should be able to read."""
    left, flare = _checked(tensors), any(name.endswith(_FLARE_START) for name in tensors)
    left = _from_flare(left, tokens, predicts) if flare else left
    assumptions: list[str] = []
    rnn = _take_rnn(left, nonlinearity, assumptions)
    head = _take_head(left, rnn.proj_size or rnn.hidden_size)
    start = _take_start(left, rnn, assumptions)
    if embedding := _find_embedding(left, rnn.input_size):
        encoding, inputs, source = "embedding", left.pop(embedding), f"{embedding} has"
        assumptions.append(
            f"{embedding} is an embedding with a row for each input and no max_norm, and not a "
            "Linear without a bias"
        )
    elif rnn.input_size == 1:
        encoding, inputs, source = "index", torch.arange(float(tokens))[:, None], ""
    else:
        encoding, inputs, source = "one-hot", torch.eye(rnn.input_size), "the network has"
    if left:
        raise InputError(
            f"these tensors have no place in a recogniser: {', '.join(left)}. {_ADVICE}"
        )
    if len(inputs) != tokens:
        raise InputError(
            f"{source} {len(inputs)} inputs, which does not fit {tokens} symbols. If some are "
            "padding, start or end symbols, name each input in order with --inputs"
        )
    if any(tensor.dtype != torch.float32 for tensor in tensors.values()):
        assumptions.append("the weights are converted to float32")
    summary = f"{assumptions[0]}, {f'embedding {embedding}' if embedding else f'{encoding} inputs'}"
    network = Recogniser(inputs.float(), rnn, head, start, squashed_start=flare)
    return Found(network, assumptions, "FLaRe's " * flare + summary, int(flare))
