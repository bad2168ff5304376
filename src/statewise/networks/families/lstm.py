"""Long short-term memory. PyTorch calls its update gate the input gate."""

from typing import Any

TITLE, STATE, BIASED = "LSTM", ("hidden", "cell"), ("forget gate", "update gate")
GATES = ("update gate", "forget gate", "add gate", "output gate")
IN_TORCH = True


def layer() -> Any:
    from torch import nn

    return nn.LSTM


def gates(read: Any, recalled: Any) -> dict[str, Any]:
    i, f, g, o = (one + other for one, other in zip(read, recalled, strict=True))
    found = {"forget gate": f.sigmoid(), "update gate": i.sigmoid(), "add gate": g.tanh()}
    return found | {"output gate": o.sigmoid()}
