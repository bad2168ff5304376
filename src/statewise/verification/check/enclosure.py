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
from typing import Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
ROUNDING = 2.0**-24 * 1.001  # of one float32 operation, relative to its result
OWN_ROUNDING = 2.0**-36  # of a float64 sum of up to 65,536 terms, relative to their sizes
UNDERFLOW = 2.0**-100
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

    def __getitem__(self, index: tuple[slice, slice] | NDArray[np.intp]) -> "Enclosure":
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


def _result(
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
    slack = slack + error + np.maximum(below, above)
    return Enclosure(low - below, high + above, centre, terms, slack, spread)


def linear(x: Enclosure, weight: Floats, offset: Floats, error: Floats) -> Enclosure:
    """weight @ x + offset, computed to within `error`."""
    sizes = abs(weight).T
    middle, radius = (x.low + x.high) / 2 @ weight.T + offset, (x.high - x.low) / 2 @ sizes
    form = x.centre @ weight.T + offset, weight @ x.terms, x.slack @ sizes
    return _result((middle - radius, middle + radius), form, x.extent @ sizes + abs(offset), error)


def shift(x: Enclosure, offset: Floats, error: Floats) -> Enclosure:
    """x + offset, computed to within `error`."""
    form, extent = (x.centre + offset, x.terms, x.slack), x.extent + abs(offset)
    return _result((x.low + offset, x.high + offset), form, extent, error, x.spread)


def add(x: Enclosure, y: Enclosure) -> Enclosure:
    form = x.centre + y.centre, x.terms + y.terms, x.slack + y.slack
    return _result((x.low + y.low, x.high + y.high), form, x.extent + y.extent)


def _product_form(x: Enclosure, y: Enclosure) -> tuple[Floats, Floats, Floats]:
    terms = x.centre[..., None] * y.terms + y.centre[..., None] * x.terms
    slack = abs(x.centre) * y.slack + abs(y.centre) * x.slack + x.reach * y.reach
    return x.centre * y.centre, terms, slack


def multiply(x: Enclosure, y: Enclosure) -> Enclosure:
    corners = np.array([x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high])
    return _result((corners.min(0), corners.max(0)), _product_form(x, y), x.extent * y.extent)


def blend(share: Enclosure, old: Enclosure, new: Enclosure) -> Enclosure:
    """share * old + (1 - share) * new, for a share in [0, 1], however it is bracketed."""
    ends = old.low - new.high, old.high - new.low
    form = old.centre - new.centre, old.terms - new.terms, old.slack + new.slack
    change = _result(ends, form, old.extent + new.extent)
    centre, terms, slack = _product_form(share, change)
    shares = np.array([share.low, share.high])
    low = (shares * old.low + (1 - shares) * new.low).min(0)
    high = (shares * old.high + (1 - shares) * new.high).max(0)
    form = centre + new.centre, terms + new.terms, slack + new.slack
    extent = share.extent * change.extent + new.extent
    return _result((low, high), form, extent, error=4 * ROUNDING * (old.size + new.size))


def _along_line(
    x: Enclosure, slope: Floats, points: Floats, values: Floats, error: float
) -> Enclosure:
    """A rising function, from its `values` at the ends of x and wherever its slope is `slope`."""
    gaps = values - slope * points
    least, most = gaps.min(0), gaps.max(0)
    centre, slack = slope * x.centre + (least + most) / 2, slope * x.slack + (most - least) / 2
    form = centre, slope[..., None] * x.terms, slack
    extent = slope * x.extent + abs(values).max(0)
    return _result((values[0], values[1]), form, extent, error, slope * x.spread)


def _squash(x: Enclosure, scale: float, middle: float) -> Enclosure:
    """scale * tanh(scale * x) + middle"""
    rise = np.tanh(scale * x.high) - np.tanh(scale * x.low)
    steepness = np.clip(rise / np.maximum(scale * (x.high - x.low), UNDERFLOW), UNDERFLOW**4, 1)
    turn = np.arccosh(steepness**-0.5) / scale  # where tanh is that steep
    points = np.clip(np.array([x.low, x.high, -turn, turn]), x.low, x.high)
    values = scale * np.tanh(scale * points) + middle
    result = _along_line(x, scale**2 * steepness, points, values, SQUASH_ERROR + OWN_ROUNDING)
    return clamp(result, middle - scale, middle + scale)


def tanh(x: Enclosure) -> Enclosure:
    return _squash(x, 1.0, 0.0)


def sigmoid(x: Enclosure) -> Enclosure:
    return _squash(x, 0.5, 0.5)


def relu(x: Enclosure) -> Enclosure:
    points = np.array([x.low, x.high, np.clip(0, x.low, x.high)])
    values = np.maximum(points, 0)
    slope = (values[1] - values[0]) / np.maximum(x.high - x.low, UNDERFLOW)
    return clamp(_along_line(x, slope, points, values, 0.0), 0, np.inf)


def clamp(x: Enclosure, low: float, high: float) -> Enclosure:
    """For values that are known to lie from `low` to `high`."""
    return Enclosure(
        np.maximum(x.low, low), np.minimum(x.high, high), x.centre, x.terms, x.slack, x.spread
    )


def join(parts: Sequence[Enclosure], blocks: int) -> Enclosure:
    """The next state. Its slack becomes a new block of terms, which later steps can cancel.

    The first block and the newest ones are kept, up to `blocks`; an older one becomes slack.
    """
    x = Enclosure(
        *(
            np.concatenate([getattr(part, name) for part in parts], 1)
            for name in Enclosure.__slots__
        )
    )
    count = x.low.shape[1]
    terms, slack = x.terms, x.slack
    if terms.shape[2] >= blocks * count:
        slack = slack + abs(terms[..., count : 2 * count]).sum(axis=-1)
        terms = np.delete(terms, slice(count, 2 * count), axis=2)
    # A form much looser than its interval is dropped for the interval.
    loose = x.spread + x.slack > 0.75 * (x.high - x.low)
    centre = np.where(loose, (x.low + x.high) / 2, x.centre)
    slack = np.where(loose, (x.high - x.low) / 2, slack) + OWN_ROUNDING * x.extent
    terms = np.concatenate([terms * ~loose[..., None], slack[..., None] * np.eye(count)], axis=2)
    return Enclosure(x.low, x.high, centre, terms, np.zeros_like(slack), abs(terms).sum(axis=-1))
