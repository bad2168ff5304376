"""The gated recurrent unit. PyTorch calls its forget gate the update gate."""

from typing import Any

TITLE, STATE, BIASED = "GRU", ("hidden",), ("forget gate",)
GATES = ("reset gate", "forget gate", "add gate")
IN_TORCH = True


def layer() -> Any:
    from torch import nn

    return nn.GRU


def gates(read: Any, recalled: Any) -> dict[str, Any]:
    reset, forget = ((read[gate] + recalled[gate]).sigmoid() for gate in (0, 1))
    return dict(zip(GATES, (reset, forget, (read[2] + reset * recalled[2]).tanh()), strict=True))
