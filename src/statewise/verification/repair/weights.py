"""Find where a network's own weights stand in its graph, so that the graph can be trained."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from statewise.verification.check.enclosure import Floats
from statewise.verification.check.graph import Graph
from statewise.verification.prove.intervals import constants_of

MOST_WEIGHTS = 2**22
FIRST_TAG, BETWEEN_TAGS = 2.0**-6, 2.0**-29  # neighbours in float32


def flat(tensors: Sequence[Tensor]) -> Tensor:
    return torch.cat([torch.zeros(0), *(one.detach().cpu().double().flatten() for one in tensors)])


@torch.no_grad()
def _fill(tensors: Sequence[Tensor], numbers: Tensor) -> None:
    for one in tensors:
        one.copy_(numbers[: one.numel()].view_as(one))
        numbers = numbers[one.numel() :]


def _numbers(graph: Graph) -> Floats:
    return np.concatenate([graph.start, *(one.ravel() for one in constants_of(graph))])


class Weights:
    """`read` gives the graph of the `tensors` as they are then. This changes them in place.

    A tensor is trained if the graph holds its very numbers. It stays as it is if the network
    first computes something from it, as in `exp(self.log_a)`, or starts from it.
    """

    def __init__(
        self, tensors: Sequence[Tensor], others: Sequence[Tensor], read: Callable[[], Graph | None]
    ) -> None:
        self._read, self.tensors = read, list(tensors)
        self._norm = float(flat([*tensors, *others]).norm()) or 1.0
        if not (found := self._tagged(self.tensors)):
            self.tensors = [one for one in tensors if self._tagged([one])]
            found = self._tagged(self.tensors) or self._tagged(self.tensors[:0])
        assert found
        self.graph, sources = found
        self._whole, numbers = flat(self.tensors), _numbers(self.graph)[len(self.graph.start) :]
        own, places = np.unique(sources[sources >= 0], return_inverse=True)
        fixed, rest = np.unique(numbers[sources < 0], return_inverse=True)
        sources[sources >= 0], sources[sources < 0] = places, len(own) + rest
        self._own, self._sources = torch.from_numpy(own), torch.from_numpy(sources)
        self._fixed = torch.from_numpy(fixed).float()
        self._shapes = [one.shape for one in constants_of(self.graph)]
        self.old = self._whole[self._own].float()

    def _tagged(self, tensors: Sequence[Tensor]) -> tuple[Graph, NDArray[np.int64]] | None:
        """Number the weights up and then down, and see which each constant copies, or else -1."""
        old = flat(tensors)
        tags = FIRST_TAG + BETWEEN_TAGS * torch.arange(len(old), dtype=torch.float64)
        try:
            _fill(tensors, tags)
            graph = self._read()
            _fill(tensors, -tags.flip(0))
            mirrored = self._read()
        finally:
            _fill(tensors, old)
        if not (graph and mirrored) or len(up := _numbers(graph)) != len(
            down := _numbers(mirrored)
        ):
            return None
        places, others = ((one - FIRST_TAG) / BETWEEN_TAGS for one in (up, -down))
        copied = (
            (places + others == len(old) - 1) & (places >= 0) & (others >= 0) & (places % 1 == 0)
        )
        if not (copied | (up == down)).all() or copied[: len(graph.start)].any():
            return None
        return graph, np.where(copied, places, -1).astype(int)[len(graph.start) :]

    def constants(self, weights: Tensor) -> list[Tensor]:
        """The graph's, with gradients."""
        numbers = torch.cat([weights, self._fixed]).index_select(0, self._sources)
        parts = numbers.split([int(np.prod(shape)) for shape in self._shapes])
        return [part.view(shape) for part, shape in zip(parts, self._shapes, strict=True)]

    def moved(self, weights: Tensor) -> float:
        """The norm of the change over the old norm, which takes in the tensors that stay."""
        return float((weights - self.old).norm()) / self._norm

    def put(self, weights: Tensor) -> None:
        """Give them to the network."""
        _fill(self.tensors, self._whole.index_put((self._own,), weights.detach().double()))
