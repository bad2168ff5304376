"""A network as one small graph: its start, and a step to its next state and its outputs.

Every number that a step holds has a slot. A node fills the next few slots from earlier ones, so
reshaping is no operator: it only rearranges slots. The operators are:

    state, table    the last step's state; a row of numbers for each token, or one for all
    affine          sums of products, and of some biases, in any order
    the rest        act on each number alone, and are listed with their bounds in bounds.py
"""

import hashlib
import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from statewise.verification.check.enclosure import Floats

Slots = NDArray[np.int64]
Pieces = list[tuple[int, Any]]  # nodes, and which of their values
MOST_SLOTS = 2_000_000


class UnreadError(Exception):
    """Code cannot be turned into a graph. The message completes "its forward …"."""


class Node(NamedTuple):
    operator: str
    first: int  # of its slots
    size: int
    inputs: tuple[Slots, ...] = ()
    constants: tuple[Floats, ...] = ()

    @property
    def slots(self) -> Slots:
        return np.arange(self.first, self.first + self.size)


@dataclass(frozen=True, eq=False)
class Graph:
    """Node 0 is the state. The last node is affine, and gives the outputs."""

    nodes: Sequence[Node]
    start: Floats
    following: Slots  # of the next state
    tokens: int
    start_error: float = 0.0  # how far the real start may be from `start`
    squashed: bool = False  # the real outputs are a softmax or a sigmoid of these
    signals: dict[str, Slots] = field(default_factory=dict)  # for `trace`, by name

    @cached_property
    def owners(self) -> Slots:
        """The node of each slot."""
        return np.repeat(np.arange(len(self.nodes)), [node.size for node in self.nodes])

    def pieces(self, slots: Slots) -> Pieces:
        pieces: Pieces = []
        for number, run in itertools.groupby(slots.tolist(), self.owners.item):
            places = np.array([*run]) - self.nodes[number].first
            in_order = (np.diff(places) == 1).all()
            pieces.append(
                (number, np.s_[:, places[0] : places[-1] + 1] if in_order else np.s_[:, places])
            )
        return pieces

    def digest(self) -> str:
        found = hashlib.sha256(repr([self.start_error, len(self.nodes)]).encode())
        whole = Node("graph", 0, 0, (self.following,), (self.start,))
        for operator, _, size, inputs, constants in whole, *self.nodes:
            found.update(
                repr([operator, size, *(one.shape for one in inputs + constants)]).encode()
            )
            for array in inputs + constants:
                found.update((array + 0.0).astype("<f8").tobytes())
        return found.hexdigest()


class Reading(NamedTuple):
    """A graph that is the network on every string of two tokens or more, or why there is none."""

    graph: Graph | None
    doubt: str | None = None
    lengths: tuple[int, ...] = ()  # near which its code may do something else


class Builder:
    """Each method takes arrays of slots, of any shape, and returns one."""

    def __init__(self, tokens: int) -> None:
        self.tokens = tokens
        self._nodes: list[Node] = []
        self._following: dict[int, int] = {}
        self._signals: dict[str, list[Slots]] = {}

    def _add(self, operator: str, size: int, *parts: Any) -> Slots:
        first = sum(self._nodes[-1][1:3]) if self._nodes else 0
        if not size or first + size > MOST_SLOTS:
            raise UnreadError(f"makes an empty tensor, or over {MOST_SLOTS:,} numbers in a step")
        self._nodes.append(Node(operator, first, size, *parts))
        return self._nodes[-1].slots

    def table(self, rows: ArrayLike) -> Slots:
        numbers = np.array(rows, np.float64)
        flat = numbers.reshape(len(numbers), -1)
        return self._add("table", flat.shape[1], (), (flat,)).reshape(numbers.shape[1:])

    def constant(self, numbers: ArrayLike) -> Slots:
        return self.table(np.asarray(numbers)[None])

    def state(self, start: ArrayLike) -> Slots:
        numbers = np.array(start, np.float64)
        return self._add("state", numbers.size, (), (numbers.ravel(),)).reshape(numbers.shape)

    def keep(self, state: Slots, following: Slots) -> None:
        self._following |= zip(state.ravel().tolist(), following.ravel().tolist(), strict=True)

    def name(self, signal: str, slots: Slots) -> None:
        self._signals.setdefault(signal, []).append(slots.ravel())

    def apply(self, operator: str, *inputs: Slots) -> Slots:
        inputs = np.broadcast_arrays(*inputs)
        flat = tuple(one.ravel() for one in inputs)
        return self._add(operator, inputs[0].size, flat).reshape(inputs[0].shape)

    def affine(self, x: Slots, weight: ArrayLike, *biases: ArrayLike, care: float = 1) -> Slots:
        """Along the last axis. Its rounding is allowed `care` times that of a plain sum."""
        matrix = np.array(weight, np.float64)
        added = [np.broadcast_to(np.float64(one), len(matrix)) for one in biases if np.any(one)]  # type: ignore[arg-type]
        constants = matrix, np.reshape(added, (-1, len(matrix))), np.array(care, np.float64)
        rows = [
            self._add("affine", len(matrix), (row,), constants)
            for row in x.reshape(-1, x.shape[-1])
        ]
        return np.reshape(rows, (*x.shape[:-1], len(matrix)))

    def _head(self, outputs: Slots) -> Slots:
        """A last affine node of its own, so that differences of outputs are bounded as one sum."""
        [node] = [one for one in self._nodes if one.first <= outputs[0] < one.first + one.size]
        if node.operator != "affine" or not np.isin(outputs, node.slots).all():
            return self.affine(outputs, np.eye(len(outputs)), care=0)
        (weight, biases, care), rows = node.constants, outputs - node.first
        return self.affine(node.inputs[0], weight[rows], *biases[:, rows], care=float(care))

    def finish(self, outputs: Slots, **others: Any) -> Graph:
        """Without the nodes that the outputs do not depend on, and with all states as one."""
        head, nodes = self._head(outputs.ravel()), self._nodes
        owners = np.repeat(np.arange(len(nodes)), [node.size for node in nodes])
        needed, pending = set(), [int(owners[head[0]])]
        while pending:
            if (number := pending.pop()) not in needed:
                needed.add(number)
                own = nodes[number].slots.tolist() if nodes[number].operator == "state" else []
                read = np.concatenate(
                    [*nodes[number].inputs, [self._following[one] for one in own]]
                )
                pending += np.unique(owners[read.astype(int)]).tolist()
        kept = sorted(
            (nodes[one] for one in sorted(needed)), key=lambda one: one.operator != "state"
        )
        states = [node for node in kept if node.operator == "state"]
        if not states:  # a network with no memory gets one number that stays at zero
            self.keep(state := self.state([0]), self.apply("multiply", state, self.constant(0)))
            both = np.append(outputs.ravel(), state)
            return self.finish(self.affine(both, np.eye(len(both))[:-1], care=0), **others)
        old = np.concatenate([node.slots for node in kept])
        new = np.full(len(owners), -1)
        new[old] = np.arange(len(old))
        start = np.concatenate([node.constants[0] for node in states])
        steps = [
            node._replace(first=int(new[node.first]), inputs=tuple(new[one] for one in node.inputs))
            for node in kept[len(states) :]
        ]
        following = new[[self._following[slot] for slot in old[: len(start)]]]
        signals = {name: new[np.concatenate(parts)] for name, parts in self._signals.items()}
        signals = {name: slots[slots >= 0] for name, slots in signals.items() if slots.max() >= 0}
        nodes = [Node("state", 0, len(start)), *steps]
        return Graph(nodes, start, following, self.tokens, signals=signals, **others)
