"""Elman's network: h = tanh(W x + U h)."""

from typing import Any

TITLE, GATES, STATE, BIASED = "plain RNN", ("hidden state",), ("hidden",), ()
IN_TORCH = True


def layer() -> Any:
    from torch import nn

    return nn.RNN


def gates(read: Any, recalled: Any) -> dict[str, Any]:
    return {}
