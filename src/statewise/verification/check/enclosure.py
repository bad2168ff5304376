"""Sets of numbers that hold every value a network can compute, exactly or in float32.

An enclosure describes each value twice, and both descriptions hold:

    low <= value <= high
    value = centre + sum(terms[k] * e[k]) + at most `slack` either way, for some e in [-1, 1]^K

The second is an affine form. All values of one row share the same e, which keeps track of how
they move together. Each operation widens its result by the rounding of float32, and by far more
than the rounding of the float64 that it is computed in.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
ROUNDING = 2.0**-24 * 1.001  # of one float32 operation, relative to its result
OWN_ROUNDING = 2.0**-36  # of a float64 sum of up to 65,536 terms, relative to their sizes
UNDERFLOW = 2.0**-100
LARGEST = 1e30  # past this float32 might overflow, and nothing is claimed
SQUASH_ERROR = 2.0**-20  # assumed of a float32 sigmoid or tanh, which also keeps to its range


@dataclass(slots=True)
class Enclosure:
    """Each field is [row, value], except `terms`, which is [row, value, term]."""

    low: Floats
    high: Floats
    centre: Floats
    terms: Floats
    slack: Floats
    spread: Floats  # the sum of the terms' sizes

    @classmethod
    def box(cls, low: Floats, high: Floats) -> Self:
        centre, radius = (low + high) / 2, (high - low) / 2
        radius = radius + OWN_ROUNDING * (abs(centre) + radius)
        terms = radius[..., None] * np.eye(low.shape[1])
        return cls(low, high, centre, terms, np.zeros_like(low), radius)

    @classmethod
    def point(cls, numbers: Floats) -> Self:
        numbers, zeros = np.where(abs(numbers) < LARGEST, numbers, np.nan), np.zeros_like(numbers)
        return cls(numbers, numbers, numbers, zeros[..., None], zeros, zeros)

    def __getitem__(self, index: Any) -> "Enclosure":
        return Enclosure(*(getattr(self, name)[index] for name in self.__slots__))

    @property
    def size(self) -> Floats:
        return np.maximum(abs(self.low), abs(self.high))

    @property
    def extent(self) -> Floats:
        """Bounds the numbers in the affine form, and so the float64 error of using them."""
        return abs(self.centre) + self.spread + self.slack

    @property
    def reach(self) -> Floats:
        """How far a value can be from its centre."""
        return np.maximum(self.high - self.centre, self.centre - self.low)


def rounded(
    ends: tuple[Floats, Floats],
    form: tuple[Floats, Floats, Floats],
    extent: Floats,
    error: Floats | float = 0.0,
    spread: Floats | None = None,
) -> Enclosure:
    """Let each description narrow the other, then widen both by `error` and one rounding."""
    centre, terms, slack = form
    spread = abs(terms).sum(axis=-1) if spread is None else spread
    slack = slack + OWN_ROUNDING * extent
    low = np.maximum(ends[0], centre - spread - slack) - error
    high = np.minimum(ends[1], centre + spread + slack) + error
    below, above = ROUNDING * abs(low) + UNDERFLOW, ROUNDING * abs(high) + UNDERFLOW
    most = np.maximum(below, above)
    if not most.max() < ROUNDING * LARGEST:
        low, high = (np.where(most < ROUNDING * LARGEST, end, np.nan) for end in (low, high))
    slack = slack + error + most
    return Enclosure(low - below, high + above, centre, terms, slack, spread)


def linear(x: Enclosure, weight: Floats, offset: Floats, error: Floats) -> Enclosure:
    """weight @ x + offset, computed to within `error`."""
    sizes = abs(weight).T
    middle, radius = (x.low + x.high) / 2 @ weight.T + offset, (x.high - x.low) / 2 @ sizes
    form = x.centre @ weight.T + offset, weight @ x.terms, x.slack @ sizes
    return rounded((middle - radius, middle + radius), form, x.extent @ sizes + abs(offset), error)


def shift(x: Enclosure, offset: Floats, error: Floats) -> Enclosure:
    """x + offset, computed to within `error`."""
    form, extent = (x.centre + offset, x.terms, x.slack), x.extent + abs(offset)
    return rounded((x.low + offset, x.high + offset), form, extent, error, x.spread)


def concatenate(parts: Sequence[Enclosure]) -> Enclosure:
    """A part that no state enters has one term, of zero, which stands for any number of them."""
    if len(parts) == 1:
        return parts[0]
    count = max(part.terms.shape[2] for part in parts)
    terms = np.concatenate([np.broadcast_to(x.terms, (*x.low.shape, count)) for x in parts], 1)
    low, high, centre, slack, spread = (
        np.concatenate([getattr(part, name) for part in parts], 1)
        for name in ("low", "high", "centre", "slack", "spread")
    )
    return Enclosure(low, high, centre, terms, slack, spread)


def join(x: Enclosure, blocks: int) -> Enclosure:
    """The next state. Its slack becomes a new block of terms, which later steps can cancel.

    The first block and the newest ones are kept, up to `blocks`; an older one becomes slack.
    """
    count, slack, kept = x.low.shape[1], x.slack, [x.terms]
    if x.terms.shape[2] >= blocks * count:
        slack = slack + abs(x.terms[..., count : 2 * count]).sum(axis=-1)
        kept = [x.terms[..., :count], x.terms[..., 2 * count :]]
    # A form much looser than its interval is dropped for the interval.
    loose = x.spread + x.slack > 0.75 * (x.high - x.low)
    centre = np.where(loose, (x.low + x.high) / 2, x.centre)
    slack = np.where(loose, (x.high - x.low) / 2, slack) + OWN_ROUNDING * x.extent
    terms = np.concatenate([*kept, slack[..., None] * np.eye(count)], axis=2)
    terms[loose, :-count] = 0
    return Enclosure(x.low, x.high, centre, terms, np.zeros_like(slack), abs(terms).sum(axis=-1))
