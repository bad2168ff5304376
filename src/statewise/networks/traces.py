"""Look inside recurrent layers as they read one string.

`read` is the encoded string, as [position, input]. A state is [part, layer, unit], where the
parts are the hidden state and any others that its family has. `advance` and `signals` also
take a batch, which comes first in `read` and just before the units in a state.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from statewise.networks.families import family_of


def zero_state(rnn: nn.RNNBase) -> Tensor:
    return torch.zeros(len(family_of(rnn).STATE), rnn.num_layers, rnn.hidden_size)


def advance(rnn: nn.RNNBase, read: Tensor, state: Tensor) -> Tensor:
    _, last = rnn(read, tuple(state) if len(state) > 1 else state[0])
    return torch.stack(last if len(state) > 1 else [last])


@torch.no_grad()
def signals(rnn: nn.RNNBase, read: Tensor, start: Tensor) -> dict[str, Tensor]:
    """[position, unit] for each gate and state, by the lecture's names, layer after layer.

    The states are the layer's own, and the gates are worked out from them.
    """
    states, family = [start], family_of(rnn)
    for position in read.split(1, dim=-2):
        states.append(advance(rnn, position, states[-1]))
    along, found = torch.stack(states, dim=-2), []
    now, earlier = along[..., 1:, :], along[..., :-1, :]
    for layer, (reading, recurrent, *biases) in enumerate(rnn.all_weights):
        below, size = now[0, layer - 1] if layer else read, rnn.hidden_size
        own = nn.functional.linear(below, reading, *biases[:1]).split(size, dim=-1)
        before = nn.functional.linear(earlier[0, layer], recurrent, *biases[1:]).split(size, dim=-1)
        parts = zip(family.STATE[::-1], now.flip(0), strict=True)
        found.append(
            family.gates(own, before) | {f"{name} state": one[layer] for name, one in parts}
        )
    return {name: torch.cat([one[name] for one in found], dim=-1) for name in found[0]}


def strongest_unit(
    output: Callable[[Any], Any], own: Any, other: Any, masks: Any
) -> tuple[int, float] | None:
    """The mask under which the twin's state moves the output farthest towards the twin's."""

    def centred(state: Any) -> Any:
        logits = output(state)
        return logits - logits.mean() * (len(logits) > 1)  # softmax ignores a common shift

    usual = centred(own)
    if (gap := centred(other) - usual).norm() < 1e-4:
        return None
    shares = torch.stack([(centred(other.where(mask, own)) - usual) @ gap for mask in masks])
    share, unit = (shares / (gap @ gap)).max(dim=0)
    return int(unit), float(share)


@torch.no_grad()
def carrier(
    rnn: nn.RNNBase, head: nn.Module, start: Tensor, read: Tensor, twin: Tensor
) -> dict[str, Any] | None:
    """The unit that does most to carry the difference between two strings to the last output.

    Halfway from their last difference to the end, one unit at a time takes its state from the
    twin. `share` is how far the output then moves towards the twin's.
    """
    differences = (read != twin).any(dim=1).nonzero().flatten().tolist()
    if not differences:
        return None
    cut = (differences[-1] + len(read)) // 2 + 1

    def output(state: Tensor) -> Any:
        return head((advance(rnn, read[cut:], state) if cut < len(read) else state)[0, -1])

    own, other = (advance(rnn, string[:cut], start) for string in (read, twin))
    masks = torch.eye(own[0].numel(), dtype=torch.bool).view(-1, *own[0].shape)
    found = strongest_unit(output, own, other, masks)
    return found and {"unit": found[0], "share": found[1], "from": differences[0]}


def trace(
    rnn: nn.RNNBase, head: nn.Module, start: Tensor, read: Tensor, twin: Tensor | None
) -> dict[str, Any]:
    """What a heat map shows. `twin` may stop early, at the position whose output depends on it."""
    found = signals(rnn, read, start)
    return {
        "signals": {name: one.T.double().round(decimals=3).tolist() for name, one in found.items()},
        "carrier": None if twin is None else carrier(rnn, head, start, read[: len(twin)], twin),
    }
