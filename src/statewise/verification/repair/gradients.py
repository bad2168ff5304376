"""Interval operators for training, which get a network out of the places where it would stick."""

from typing import Any

import torch
from torch import Tensor

from statewise.verification.prove.intervals import OPERATORS, Operators

MOST_KEPT = 0.8


class _Squash(torch.autograd.Function):
    """On the way out of saturation its slope is at least `leak`. The way in gets no such help."""

    @staticmethod
    def forward(context: Any, x: Tensor, is_tanh: bool, leak: float) -> Tensor:
        y = x.tanh() if is_tanh else x.sigmoid()
        context.save_for_backward(x, y)
        context.is_tanh, context.leak = is_tanh, leak if is_tanh else leak / 4
        return y

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Any:
        x, y = context.saved_tensors
        slope = (1 if context.is_tanh else y) - y * y
        return gradient * slope.maximum((gradient * x > 0).float() * context.leak), None, None


def leaking(leak: float, kept: list[Tensor]) -> Operators:
    """Each gate that keeps the state adds its upper ends to `kept`."""

    def noted(name: str) -> Any:
        def operator(share: Tensor, *others: Tensor) -> Tensor:
            kept.append(share[-1])
            return OPERATORS[name](share, *others)

        return operator

    return {
        **OPERATORS,
        "tanh": lambda x: _Squash.apply(x, True, leak),  # type: ignore[no-untyped-call]
        "sigmoid": lambda x: _Squash.apply(x, False, leak),  # type: ignore[no-untyped-call]
        **{name: noted(name) for name in ("blend", "forget")},
    }


def holding(kept: list[Tensor]) -> Tensor | float:
    """A penalty on those gates. One that keeps all of the state lets no box contract."""
    return sum(((share - MOST_KEPT).relu().sum(1).mean() for share in kept), 0.0)
