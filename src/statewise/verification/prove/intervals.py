"""A graph's step in plain intervals, in PyTorch. It is quick and differentiable, and not trusted.

An interval is a tensor of [end, row, value]. A tensor with one end holds points.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from statewise.verification.check.enclosure import ROUNDING
from statewise.verification.check.graph import Graph, Node, Pieces, Slots

Operators = Mapping[str, Callable[..., Tensor]]
OUTWARD = torch.tensor([-1, 1], dtype=torch.float32, device="cpu")[:, None, None]
TINY = 1e-12


def _hull(cases: Tensor) -> Tensor:
    return cases if len(cases) == 1 else torch.stack([cases.amin(0), cases.amax(0)])


def _extreme(share: Tensor, of: Tensor) -> Tensor:
    """For each end of a product with `of`, the end of `share` that gives it."""
    return share if len(share) == 1 else torch.where(of.detach() * OUTWARD > 0, share[1], share[0])


def _gate(gate: Tensor, x: Tensor) -> Tensor:
    return _extreme(gate, x) * x


def _lerp(old: Tensor, new: Tensor, share: Tensor) -> Tensor:
    """old + share * (new - old), about as loosely as the checker bounds those three operators."""
    if len(old) == len(new) == len(share) == 1:
        return torch.lerp(old, new, share)
    (x, dx), (y, dy), (s, ds) = ((one.mean(0), (one[-1] - one[0]) / 2) for one in (old, new, share))
    dy, ds = 2 * dy, 2 * ds  # an affine form of a curve can be twice as wide as its interval
    radius = (1 - s).abs() * dx + s.abs() * dy + ds * ((y - x).abs() + dx + dy)
    return torch.lerp(x, y, s) + OUTWARD * radius


def _square(x: Tensor) -> Tensor:
    nearest = x[:1].clamp(min=0) + x[-1:].clamp(max=0)
    return torch.cat([nearest, x.abs().amax(0, keepdim=True)][: len(x)]).square()


def _reciprocal(x: Tensor) -> Tensor:
    return torch.where(x[-1] < 0, x.clamp(max=-TINY), x.clamp(min=TINY)).reciprocal().flip(0)


def _choose(test: Tensor, x: Tensor, y: Tensor) -> Tensor:
    either = _hull(torch.cat([x, y])) if len(test) > 1 else y
    return torch.where(test[0] > 0, x, torch.where(test[-1] <= 0, y, either))


def affine(x: Tensor, weight: Tensor, biases: Tensor) -> Tensor:
    if len(x) == 1:
        return functional.linear(x, weight, biases.sum(0))
    low, high = x
    middle = functional.linear((low + high) / 2, weight, biases.sum(0))
    rounding = 2 * (weight.shape[1] + 4) * ROUNDING * (x.detach().abs().amax(0) + 1)
    width = functional.linear(high - low + rounding, weight.abs())
    return torch.addcmul(middle, OUTWARD, width, value=0.5)


OPERATORS: Operators = {
    "affine": affine,
    "add": torch.add,
    "negate": lambda x: -x.flip(0),
    "multiply": lambda x, y: _hull((x[:, None] * y).flatten(0, 1)),
    "gate": _gate,
    "forget": _gate,  # of the state itself
    "blend": lambda share, old, new: torch.lerp(new, old, _extreme(share, old - new)),
    "lerp": _lerp,
    "maximum": torch.maximum,
    "choose": _choose,
    "reciprocal": _reciprocal,
    "square": _square,
    "tanh": torch.tanh,
    "sigmoid": torch.sigmoid,
    "relu": torch.relu,
    "softplus": functional.softplus,
    "normal_cdf": torch.special.ndtr,
    "exp": lambda x: x.clamp(max=60).exp(),
    "log": lambda x: x.clamp(min=TINY).log(),
    "sqrt": lambda x: x.clamp(min=TINY).sqrt(),
    "widen": lambda x: x,
}


def constants_of(graph: Graph) -> list[NDArray[Any]]:
    """Each table, and the weights and biases of each sum, in the order of the nodes."""
    return [one for node in graph.nodes for one in node.constants[:2]]


def _operands(graph: Graph, slots: Slots, operator: str) -> list[Sequence[Slots]]:
    """If one node of that operator makes the slots: what it makes them of, in either order."""
    node = graph.nodes[graph.owners[slots[0]]]
    if node.operator != operator or not np.isin(slots, node.slots).all():
        return []
    operands = [one[slots - node.first] for one in node.inputs]
    return [operands, operands[::-1]]


def _as_lerp(graph: Graph, slots: Slots) -> Sequence[Slots]:
    """Plain intervals would count x twice in x + s * (y - x), so that it could never contract."""
    for x, step in _operands(graph, slots, "add"):
        negated = _operands(graph, step, "negate")
        for share, change in _operands(graph, negated[0][0] if negated else step, "multiply"):
            for first, second in _operands(graph, change, "add"):
                for [taken] in _operands(graph, second, "negate"):
                    own, other = (first, taken) if negated else (taken, first)
                    if np.array_equal(own, x):
                        return x, other, share
    return ()


def _simplified(graph: Graph, node: Node) -> tuple[str, Sequence[Slots]]:
    name, inputs = node.operator, node.inputs
    if lerp := _as_lerp(graph, inputs[1] if name == "choose" else node.slots):
        return "lerp", lerp
    for gate, x in _operands(graph, node.slots, "multiply"):
        if _operands(graph, gate, "sigmoid"):
            return "gate" if graph.owners[x].any() else "forget", (gate, x)
    return ("widen", inputs[:1]) if name == "limit" else (name, inputs)


class Intervals:
    """`wanted` is that of the duties."""

    def __init__(self, graph: Graph, wanted: NDArray[np.int8]) -> None:
        self.graph, self.operators = graph, OPERATORS
        self.constants = [torch.tensor(one, dtype=torch.float32) for one in constants_of(graph)]
        self.start = torch.tensor(graph.start, dtype=torch.float32)
        self._above, self._below = (torch.from_numpy(wanted * side > 0) for side in (1, -1))
        self._following = graph.pieces(graph.following)
        self._program: list[tuple[int, str, list[Pieces], slice]] = []
        needed, end = {len(graph.nodes) - 1, *dict(self._following)}, len(self.constants)
        for number, node in reversed([*enumerate(graph.nodes)][1:]):
            own, end = slice(end - len(node.constants[:2]), end), end - len(node.constants[:2])
            if number in needed:
                name, inputs = _simplified(graph, node)
                self._program.insert(0, (number, name, list(map(graph.pieces, inputs)), own))
                needed.update(graph.owners[np.concatenate([*inputs, [0]])].tolist())

    def price(self, rows: int) -> float:
        """Of a step without gradients, as a budget counts work."""
        weights = sum(one.numel() for one in self.constants)
        each = 0.002 * len(self.graph.owners) + 6e-5 * weights
        return 60 + 8 * len(self._program) + 0.001 * weights + rows * each

    def _gather(self, pieces: Pieces, values: dict[int, Tensor]) -> Tensor:
        parts = []
        for number, (_, places) in pieces:
            whole = isinstance(places, slice) and places == slice(0, values[number].shape[2])
            parts.append(values[number] if whole else values[number][:, :, places])
        if len(parts) == 1:
            return parts[0]
        ends = max(map(len, parts))
        return torch.cat([part.expand(ends, -1, -1) for part in parts], 2)

    def _margins(self, x: Tensor, weight: Tensor, biases: Tensor, duties: Tensor) -> Tensor:
        bias = biases.sum(0)
        if len(bias) == 1:  # one logit stands against zero
            weight, bias = functional.pad(weight, (0, 0, 1, 0)), functional.pad(bias, (1, 0))
        above, below = self._above[duties], self._below[duties]
        if len(bias) > 16:  # too many pairs
            logits = affine(x, weight, bias[None])
            weakest = logits[0].masked_fill(~above, torch.inf).amin(1)
            return weakest - logits[-1].masked_fill(~below, -torch.inf).amax(1)
        pairs = (weight[:, None] - weight).flatten(0, 1), (bias[:, None] - bias).view(1, -1)
        asked = (above[:, :, None] & below[:, None]).flatten(1)
        return affine(x, *pairs)[0].masked_fill(~asked, torch.inf).amin(1)

    def step(self, state: Tensor, tokens: Tensor, duties: Tensor) -> tuple[Tensor, Tensor]:
        """Row r reads tokens[r]. Returns its next state, and by how much it does duties[r]."""
        values = {0: state}
        for number, name, inputs, own in self._program[:-1]:
            if name == "table":
                [table] = self.constants[own]
                values[number] = table.index_select(0, tokens % len(table))[None]
            else:
                operands = (self._gather(pieces, values) for pieces in inputs)
                values[number] = self.operators[name](*operands, *self.constants[own])
        *_, [pieces], own = self._program[-1]
        weight, biases = self.constants[own]
        margins = self._margins(self._gather(pieces, values), weight, biases, duties)
        return self._gather(self._following, values).expand_as(state), margins
