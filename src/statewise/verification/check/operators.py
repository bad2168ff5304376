"""What each PyTorch operator does to a value that stands for every string at once.

A value holds what a tensor would be on a string of one token, and a kind that says how that
extends to all lengths. These are the operators that move, pick or count; lowering.py has the rest.
"""

import math
from collections.abc import Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from statewise.verification.check.graph import UnreadError


class Kind(Enum):
    CONSTANT = auto()  # the same at every position, for every string
    TOKENS = auto()  # at each position, the case of the token there
    LENGTH = auto()  # greater by one for each further token
    COMPUTED = auto()  # slots of the graph, in place of numbers


class Value(NamedTuple):
    kind: Kind
    cases: Sequence[Tensor]  # one for each token, or one for all
    axis: int | None = None  # the one that counts positions; without it, the last position
    dtype: torch.dtype = torch.float32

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
    dtype: torch.dtype


FLOATS, COUNTS = (torch.float32, torch.float64), (torch.int32, torch.int64)
_PLAIN = Kind.CONSTANT, Kind.TOKENS
_FILLS = ("empty", "full", "ones", "zeros")
_MOVES = (
    *("_to_copy", "_unsafe_view", "alias", "clone", "detach", "expand", "lift_fresh"),
    *("permute", "repeat", "squeeze", "t", "transpose", "unsqueeze", "view"),
)
_EXTREMES = ("all", "amax", "amin", "any", "max", "min")
_REDUCTIONS = (*_EXTREMES, "argmax", "mean", "sum")
_PICKS = (
    *("embedding", "flip", "gather", "index", "index_select", "select", "slice", "unbind"),
    *("split", "split_with_sizes", "unsafe_split"),
)
_EXACT = (
    *("abs", "add", "clamp", "div", "mul", "neg", "rsub", "sub", "where", "embedding_renorm"),
    *("cat", "copy", "fill", "masked_fill", "one_hot", "stack", "zero"),
)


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
        alike = {index.axis is None for index in indices if not index.fixed}
        return Kind.TOKENS if len(alike) < 2 else None  # a lookup in a table
    if call.name == "embedding":
        return None
    if "split" in call.name or call.name == "flip":
        dims = np.ravel(call.given.get("dim", call.given.get("dims", 0))) % source.cases[0].ndim
        return source.kind if source.axis not in dims else None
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
    if kept and source.kind in _PLAIN:  # a sum of fractions depends on its order
        whole = all(
            case.equal(case.clamp(-4096, 4096).round()) for case in map(Tensor.double, source.cases)
        )
        return source.kind if whole or call.name not in ("mean", "sum") else None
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


def _of_plain(call: Call) -> Kind | None:
    """Arithmetic that rounds alike everywhere, or not at all, is done on each token's case."""
    if call.name == "scatter":
        axes = {operand.axis for operand in call.operands}
        across = axes == {call.axis} and call.given["dim"] % len(call.shape) != call.axis
        return Kind.TOKENS if across else None
    exact = call.name in _EXACT or (call.pointwise and not call.dtype.is_floating_point)
    return Kind.TOKENS if exact else None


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
    if name in _PICKS:
        return _picked(call)
    if name in _MOVES or (name in ("cat", "stack") and len(operands) == 1):
        casts = "dtype" in call.given and (name == "view" or kinds[0] is Kind.COMPUTED)
        return None if casts else _moved(call)
    # Without an axis, a value is that of the last position, which the others must not see.
    if (
        any(one.axis is None and one.kind is not Kind.CONSTANT for one in operands)
        and call.axis is not None
    ):
        raise UnreadError(f"uses {name} on every position and on the last one together")
    if name in (*_REDUCTIONS, "sort") and len(operands) == 1:
        return _reduced(call)
    if set(kinds) <= set(_PLAIN):
        return _of_plain(call)
    return _of_length(call) if kinds[0] is Kind.LENGTH else None
