"""A graph's step, on enclosures of its state."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from statewise.verification.check import enclosure as sets
from statewise.verification.check.bounds import BOUNDS
from statewise.verification.check.enclosure import LARGEST, ROUNDING, UNDERFLOW, Enclosure, Floats
from statewise.verification.check.graph import Graph, Node, Pieces

MOST_STATE, MOST_WIDTH, MOST_TOKENS = 1024, 32_768, 4096
TERM_BLOCKS, MOST_TERMS = 32, 8192  # how many steps' errors stay apart; any number is sound
SQUASHED_MARGIN = 2.0**-14  # logits nearer than this may round to equal probabilities
SQUASHED_RANGE = 60  # and one farther than this below the greatest may round to none
Numbers = NDArray[np.intp]


def too_large(graph: Graph) -> str | None:
    sizes = len(graph.start), len(graph.owners), graph.tokens
    if all(map(int.__le__, sizes, (MOST_STATE, MOST_WIDTH, MOST_TOKENS))):
        return None
    return (
        f"the prover takes a state of up to {MOST_STATE:,} numbers, {MOST_WIDTH:,} numbers in a "
        f"step and {MOST_TOKENS:,} inputs, and this network has {', '.join(map(str, sizes))}"
    )


class _Sums:
    """An affine node. What comes of the token alone is added up once, for each token."""

    def __init__(self, node: Node, fixed: NDArray[np.bool_], known: Enclosure | None) -> None:
        weight, biases, care = node.constants
        self.weight, reading = weight[:, ~fixed], weight[:, fixed]
        low, high = (known.low, known.high) if known else np.zeros((2, 1, 0))
        size = np.maximum(abs(low), abs(high))
        self._offset = (low + high) / 2 @ reading.T + biases.sum(axis=0)
        self._doubt = (high - low) / 2 @ abs(reading).T
        self._sizes = size @ abs(reading).T + abs(biases).sum(axis=0)
        count = (self.weight != 0).sum(axis=1) + (size != 0).sum(axis=1).max() + len(biases)
        self._share = care * count * ROUNDING / (1 - count * ROUNDING)
        self._flushed = UNDERFLOW * (1 + max(abs(weight).max(), np.nanmax(size, initial=0)))
        self._magnitudes = abs(self.weight).T
        self.only_adds = np.array_equal(self.weight, np.eye(len(weight)))

    def offset_and_error(self, x: Enclosure, tokens: Numbers) -> tuple[Floats, Floats]:
        """The error is that of a float32 sum in any order."""
        rows, size = tokens % len(self._offset), x.size
        sizes = size @ self._magnitudes + self._sizes[rows]
        flushed = self._flushed + UNDERFLOW * size.max(axis=1, keepdims=True)
        error = self._share * sizes + flushed + self._doubt[rows]
        return self._offset[rows], np.where(sizes < LARGEST, error, np.nan)

    def __call__(self, x: Enclosure, tokens: Numbers) -> Enclosure:
        offset, error = self.offset_and_error(x, tokens)
        if self.only_adds:
            return sets.shift(x, offset, error)
        return sets.linear(x, self.weight, offset, error)


class Dynamics:
    """`wanted` has a row for each duty: outputs marked 1 must be above all those marked -1."""

    @np.errstate(all="ignore")
    def __init__(self, graph: Graph, wanted: NDArray[np.int8], blocks: int | None = None) -> None:
        self.graph, self.start, self._wanted = graph, graph.start, wanted
        self._blocks = blocks or int(np.clip(MOST_TERMS // len(graph.start), 2, TERM_BLOCKS))
        self._known: dict[int, Enclosure] = {}  # nodes that no state enters, for every token
        self._contrasts: dict[int, tuple[Floats, Floats]] = {}
        self._steps: list[tuple[int, _Sums | None, list[Pieces]]] = []
        every, state = np.arange(graph.tokens), graph.nodes[0]
        for number, node in enumerate(graph.nodes[1:], 1):
            if node.operator == "table":
                self._known[number] = Enclosure.point(
                    node.constants[0][every % len(node.constants[0])]
                )
                continue
            fixed = [np.isin(graph.owners[slots], [*self._known]) for slots in node.inputs]
            settled, inputs, sums = all(map(np.all, fixed)), node.inputs, None
            if node.operator == "affine":
                apart = fixed[0] & (not settled)
                known = graph.pieces(inputs[0][apart])
                sums = _Sums(node, apart, self._gather(known, {}, every) if known else None)
                inputs = (inputs[0][~apart],)
            step = number, sums, list(map(graph.pieces, inputs))
            if settled and node is not graph.nodes[-1]:
                self._known[number] = self._compute(step, {}, every)
            else:
                self._steps.append(step)
        self._following = graph.pieces(graph.following)
        # Terms are large, so a value is let go as soon as it has been read for the last time.
        last = {read: one for one, _, inputs in self._steps for part in inputs for read, _ in part}
        last |= {read: 0 for read, _ in self._following}
        self._spent = {one: [read for read in last if last[read] == one] for one in last.values()}
        self.nodes = len(self._steps)
        self.width = state.size + sum(graph.nodes[number].size for number, *_ in self._steps)

    def _gather(self, pieces: Pieces, values: dict[int, Enclosure], tokens: Numbers) -> Enclosure:
        for number, _ in pieces:
            if number not in values:
                values[number] = self._known[number][tokens]
        return sets.concatenate([values[number][places] for number, places in pieces])

    def _compute(self, step: Any, values: dict[int, Enclosure], tokens: Numbers) -> Enclosure:
        number, sums, inputs = step
        operands = (self._gather(pieces, values, tokens) for pieces in inputs)
        bound = BOUNDS.get(self.graph.nodes[number].operator)
        found: Enclosure = bound(*operands) if bound else sums(*operands, tokens)
        return found

    def _contrast(self, duty: int) -> tuple[Floats, Floats]:
        """Differences of outputs, and what each must exceed. One logit stands against zero."""
        if duty not in self._contrasts:
            wanted, squashed = self._wanted[duty], self.graph.squashed
            rows = np.eye(len(wanted))[:, -self.graph.nodes[-1].size :]
            above, below = rows[wanted > 0], rows[wanted < 0]
            rivals = np.vstack([below, above]) if squashed and len(above) > 1 else below
            least = np.where(np.arange(len(rivals)) < len(below), SQUASHED_MARGIN, -SQUASHED_RANGE)
            differences = (above[:, None] - rivals).reshape(-1, rows.shape[1])
            self._contrasts[duty] = differences, np.tile(least, len(above)) * squashed
        return self._contrasts[duty]

    def step(
        self, state: Enclosure, tokens: Numbers, duties: Numbers
    ) -> tuple[Enclosure, NDArray[np.bool_]]:
        """Row r reads tokens[r]. Returns its next state, and if its outputs surely do duties[r]."""
        values = {0: state}
        for step in self._steps[:-1]:
            values[step[0]] = self._compute(step, values, tokens)
            for number in self._spent.get(step[0], ()):
                del values[number]
        _, head, [pieces] = self._steps[-1]
        assert head
        x, right = self._gather(pieces, values, tokens), np.ones(len(tokens), bool)
        offset, error = head.offset_and_error(x, tokens)
        for duty in np.unique(duties).tolist():
            (contrast, least), rows = self._contrast(duty), np.flatnonzero(duties == duty)
            if len(least):
                parts = (
                    contrast @ head.weight,
                    offset[rows] @ contrast.T,
                    error[rows] @ abs(contrast).T,
                )
                right[rows] = (sets.linear(x[rows], *parts).low > least).all(axis=1)
        following = self._gather(self._following, values, tokens)
        following.terms = np.broadcast_to(following.terms, state.terms.shape)
        return sets.join(following, self._blocks), right
