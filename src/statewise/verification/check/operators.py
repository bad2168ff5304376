"""What each PyTorch operator does to a value that stands for every string at once.

A value holds what a tensor would be on a string of one token, and a kind that says how that
extends to all lengths. An operator with no rule here leaves its result unread.
"""

import math
from collections.abc import Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

import torch
from torch import Tensor

from statewise.networks.recogniser import Recogniser


class Kind(Enum):
    CONSTANT = auto()  # the same at every position, for every string
    TOKENS = auto()  # at each position, the case of the token there
    LENGTH = auto()  # greater by one for each further token
    # These hold labels in place of numbers, and speak only of the last position.
    STATE = auto()  # the recurrent layer's: 1, 2, … for its hidden units
    PRODUCTS = auto()  # the head's, before its bias: 1 and 2 for the classes
    LOGITS = auto()
    SQUASHED = auto()  # probabilities, or their logarithms


class Value(NamedTuple):
    kind: Kind
    cases: Sequence[Tensor]  # one for each token, or one for all
    axis: int | None = None  # the one that counts positions

    @property
    def fixed(self) -> bool:
        return self.kind is Kind.CONSTANT and self.axis is None

    def is_all(self, kind: Kind, number: float) -> bool:
        return self.kind is kind and bool((self.cases[0] == number).all())


class Call(NamedTuple):
    name: str
    given: dict[str, Any]  # by name, with values in place of tensors and of the length
    operands: list[Value]  # the values among those
    pointwise: bool
    axis: int | None  # of the result
    shape: tuple[int, ...]  # of the result, at length 1


class UnreadError(Exception):
    """The message completes "its forward …"."""


ACROSS_THE_BATCH = "gives the recurrent layer the positions as a batch"
FLOATS, COUNTS = (torch.float32, torch.float64), (torch.int32, torch.int64)
_PLAIN = Kind.CONSTANT, Kind.TOKENS
_FILLS = ("empty", "full", "ones", "zeros")
_MOVES = (
    *("_to_copy", "_unsafe_view", "alias", "clone", "detach", "expand", "lift_fresh"),
    *("permute", "repeat", "squeeze", "t", "transpose", "unsqueeze", "view"),
)
_EXTREMES = ("all", "amax", "amin", "any", "max", "min")
_REDUCTIONS = (*_EXTREMES, "argmax", "mean", "sum")
_ELEMENTWISE = ("cat", "copy", "fill", "masked_fill", "one_hot", "stack", "zero")


def labels(count: int) -> Tensor:
    return torch.arange(1, count + 1, dtype=torch.float32)


def _holds(value: Any, tensor: Tensor | None) -> bool:
    """Is it that constant? A float64 module is judged by its weights in float32."""
    if value is None or tensor is None:
        present = tensor if value is None else value.cases[0]
        return present is None or ((value is None or value.fixed) and not present.any())
    own = value.cases[0].float().cpu()
    return bool(value.fixed and own.squeeze().equal(tensor.squeeze()))


def _is_all(value: Any, number: int) -> bool:
    return value.is_all(Kind.CONSTANT, number) if isinstance(value, Value) else value == number


def _is_last(index: Any) -> bool:
    if isinstance(index, Value):
        return index.is_all(Kind.LENGTH, 0) or (index.fixed and _is_all(index, -1))
    return bool(index == -1)


def _moved(call: Call) -> Kind | None:
    source = call.operands[0]
    if source.axis is None:
        return source.kind if call.axis is None or source.kind is Kind.CONSTANT else None
    if call.name.endswith("view"):  # positions stay whole only if as much comes before them
        before = math.prod(source.cases[0].shape[: source.axis])
        return source.kind if before == math.prod(call.shape[: call.axis]) else None
    return source.kind


def _picked(call: Call) -> Kind | None:
    """Any part along the other axes; and along the positions, all of them or the last."""
    source, *indices = call.operands
    if any(index.cases[0].dtype not in COUNTS for index in indices):
        return None
    if source.fixed and indices and all(index.kind in _PLAIN for index in indices):
        return Kind.TOKENS  # a lookup in a table
    if call.name == "embedding":
        return None
    picks = call.given.get("indices")
    if picks is None:
        index = call.given.get("index", call.given.get("start"))
        picks = [None] * (call.given["dim"] % source.cases[0].ndim) + [index or 0]
    along = picks[source.axis] if source.axis is not None and source.axis < len(picks) else None
    if along is None:
        whole = source.axis is None or call.name != "gather"
        return source.kind if whole and all(index.fixed for index in indices) else None
    if call.name == "slice":
        known = call.axis is not None or (_is_last(along) and call.shape[len(picks) - 1] == 1)
    else:
        known = call.name != "unbind" and all(one.fixed or one is along for one in indices)
        known &= _is_last(along) or (source.kind is Kind.CONSTANT and _is_all(along, 0))
    return source.kind if known and not any(one.axis is not None for one in indices) else None


def _reduced(call: Call) -> Kind | None:
    source = call.operands[0]
    kept = (source.axis is None) == (call.axis is None)
    if call.name == "sort":
        return source.kind if source.axis is None and source.cases[0].numel() == 1 else None
    if kept and source.kind in _PLAIN:
        return source.kind
    if kept and math.prod(call.shape) == source.cases[0].numel():
        return source.kind if call.name not in ("all", "any", "argmax") else None
    if source.kind is Kind.CONSTANT and call.name in _EXTREMES:
        return Kind.CONSTANT
    counts = call.name == "sum" and math.prod(call.shape) == source.cases[0].numel()
    return Kind.LENGTH if counts and source.is_all(Kind.CONSTANT, 1) else None


def _of_length(call: Call) -> Kind | None:
    length, *others = call.operands
    if not all(other.fixed for other in others) or call.given.get("alpha", 1) != 1:
        return None
    if call.name in ("add", "sub"):
        return Kind.LENGTH
    # What passes a lower bound at length 1 passes it at every length.
    bound = call.given.get("min", call.given.get("other"))
    if type(bound) is not int or call.given.get("max") is not None:
        return None
    if call.name in ("clamp", "clamp_min") and (length.cases[0] >= bound).all():
        return Kind.LENGTH
    passes = (length.cases[0] >= bound + (call.name == "gt")).all()
    return Kind.CONSTANT if call.name in ("ge", "gt") and passes else None


def kind_after(call: Call) -> Kind | None:
    """Of an operator whose result at length 1 is found by running it."""
    name, operands = call.name, call.operands
    kinds = [operand.kind for operand in operands]
    if call.axis is None and all(operand.fixed for operand in operands):
        return Kind.CONSTANT
    if name.removeprefix("new_").removesuffix("_like") in _FILLS:
        filling = call.given.get("fill_value")
        if isinstance(filling, Value):
            return Kind.LENGTH if call.axis is None else None
        return Kind.CONSTANT
    if name in _MOVES or (name in ("cat", "stack") and len(operands) == 1):
        return None if name == "view" and "dtype" in call.given else _moved(call)
    if name in ("embedding", "gather", "index", "index_select", "select", "slice", "unbind"):
        return _picked(call)
    if name in (*_REDUCTIONS, "sort") and len(operands) == 1:
        return _reduced(call)
    if set(kinds) <= set(_PLAIN):
        if name == "scatter":
            axes = {operand.axis for operand in operands}
            across = axes == {call.axis} and call.given["dim"] % len(call.shape) != call.axis
            return Kind.TOKENS if across else None
        known = call.pointwise or name in (*_ELEMENTWISE, "embedding_renorm")
        return Kind.TOKENS if known else None
    if kinds[0] is Kind.LENGTH:
        return _of_length(call)
    changes_nothing = {"mul": ("other", 1), "masked_fill": ("mask", 0)}.get(name)
    if changes_nothing and _is_all(call.given[changes_nothing[0]], changes_nothing[1]):
        return kinds[0]
    return None


def through_head(call: Call, network: Recogniser) -> Value | None:
    """The head, and what keeps the order of its logits."""
    if not call.operands:
        return None
    (source, *others), head = call.operands, network.head
    held, classes = source.cases[0], labels(head.out_features)
    if source.kind is Kind.STATE and call.name in ("linear", "matmul") and others:
        weight = head.weight if call.name == "linear" else head.weight.T
        units = labels(head.in_features)
        whole = held.shape[-1:] == units.shape and held.flatten().equal(units)
        if whole and source.axis != held.ndim - 1 and _holds(others[0], weight):
            bias = call.given.get("bias")
            if _holds(bias, head.bias) or bias is None:
                kind = Kind.LOGITS if _holds(bias, head.bias) else Kind.PRODUCTS
                return Value(kind, [classes])
    if not held.flatten().equal(classes) or math.prod(call.shape) != len(classes):
        return None
    if source.kind is Kind.PRODUCTS and call.name == "add" and call.given.get("alpha", 1) == 1:
        added = others and call.shape[-1:] == classes.shape and _holds(others[0], head.bias)
        return Value(Kind.LOGITS, [classes]) if added else None
    if len(classes) == 1:
        squashes = source.kind is Kind.LOGITS and call.name == "sigmoid"
    elif call.name in ("_softmax", "_log_softmax"):
        squashes = source.kind is Kind.LOGITS and held.shape[call.given["dim"]] == 2
    else:
        squashes = source.kind is Kind.SQUASHED and call.name in ("exp", "log")
    return Value(Kind.SQUASHED, [classes]) if squashes else None


def through_recurrence(call: Call, network: Recogniser, tokens: Sequence[int]) -> list[Value]:
    """The outputs and last states of `lstm`, `gru`, `rnn_tanh` or `rnn_relu`."""
    given, rnn = call.given, network.rnn
    read, weights = call.operands[0], given["params"]
    starts = given["hx"] if isinstance(given["hx"], list) else [given["hx"]]
    ours = list(rnn.parameters())
    same = call.name == network.cell and not given["bidirectional"] and len(weights) == len(ours)
    if not (same and all(map(_holds, weights, ours))):
        raise UnreadError("runs another recurrent layer than the one in its state_dict")
    if read.axis == 1 - given.get("batch_first", False) and read.cases[0].ndim == 3:
        raise UnreadError(ACROSS_THE_BATCH)
    rows = [case.flatten().float().cpu() for case in read.cases]
    if not (
        read.kind in _PLAIN
        and read.axis == int(given.get("batch_first", False))
        and ("data" not in given or _is_all(given["batch_sizes"], 1))
        and torch.stack(rows).expand(len(tokens), -1).equal(network.inputs[list(tokens)])
    ):
        raise UnreadError("gives the recurrent layer other inputs than those that were read")
    start = torch.cat([part.cases[0].flatten().double().cpu() for part in starts])
    if not (all(part.fixed for part in starts) and start.equal(network.start.double())):
        raise UnreadError("starts from another state than the one that was read")
    if given["train"] and given["dropout"]:
        raise UnreadError("draws random numbers, for dropout between layers")
    top = labels(rnn.hidden_size)
    every = torch.cat([0 * top.repeat(rnn.num_layers - 1), top])
    return [Value(Kind.STATE, [part]) for part in (top, every, 0 * every)[: 1 + len(starts)]]
