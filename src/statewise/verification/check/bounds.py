"""The bound of each operator that acts on each number alone, with its float32 rounding."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from statewise.verification.check.enclosure import (
    OWN_ROUNDING,
    ROUNDING,
    SQUASH_ERROR,
    UNDERFLOW,
    Enclosure,
    Floats,
    rounded,
)

Function = Callable[[Floats], Floats]


def add(x: Enclosure, y: Enclosure) -> Enclosure:
    form = x.centre + y.centre, x.terms + y.terms, x.slack + y.slack
    return rounded((x.low + y.low, x.high + y.high), form, x.extent + y.extent)


def _product_form(x: Enclosure, y: Enclosure) -> tuple[Floats, Floats, Floats]:
    terms = x.centre[..., None] * y.terms + y.centre[..., None] * x.terms
    slack = abs(x.centre) * y.slack + abs(y.centre) * x.slack + x.reach * y.reach
    return x.centre * y.centre, terms, slack


def multiply(x: Enclosure, y: Enclosure) -> Enclosure:
    corners = np.array([x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high])
    return rounded((corners.min(0), corners.max(0)), _product_form(x, y), x.extent * y.extent)


def blend(share: Enclosure, old: Enclosure, new: Enclosure) -> Enclosure:
    """share * old + (1 - share) * new, for a share in [0, 1], however it is bracketed."""
    ends = old.low - new.high, old.high - new.low
    form = old.centre - new.centre, old.terms - new.terms, old.slack + new.slack
    change = rounded(ends, form, old.extent + new.extent)
    centre, terms, slack = _product_form(share, change)
    shares = np.array([share.low, share.high])
    low = (shares * old.low + (1 - shares) * new.low).min(0)
    high = (shares * old.high + (1 - shares) * new.high).max(0)
    form = centre + new.centre, terms + new.terms, slack + new.slack
    extent = share.extent * change.extent + new.extent
    return rounded((low, high), form, extent, error=4 * ROUNDING * (old.size + new.size))


def _along_line(
    x: Enclosure, slope: Floats, points: Floats, values: Floats, error: Floats | float
) -> Enclosure:
    """A function, from its `values` at the ends of x and wherever its slope is `slope` or zero."""
    gaps, steepness = values - slope * points, abs(slope)
    least, most = gaps.min(0), gaps.max(0)
    centre, slack = slope * x.centre + (least + most) / 2, steepness * x.slack + (most - least) / 2
    form, ends = (centre, slope[..., None] * x.terms, slack), (values.min(0), values.max(0))
    extent = steepness * x.extent + np.maximum(-ends[0], ends[1])
    return rounded(ends, form, extent, error, steepness * x.spread)


def _squash(x: Enclosure, scale: float, middle: float) -> Enclosure:
    """scale * tanh(scale * x) + middle"""
    rise = np.tanh(scale * x.high) - np.tanh(scale * x.low)
    steepness = np.clip(rise / np.maximum(scale * (x.high - x.low), UNDERFLOW), UNDERFLOW**4, 1)
    turn = np.arccosh(steepness**-0.5) / scale  # where tanh is that steep
    points = np.clip(np.array([x.low, x.high, -turn, turn]), x.low, x.high)
    values = scale * np.tanh(scale * points) + middle
    result = _along_line(x, scale**2 * steepness, points, values, SQUASH_ERROR + OWN_ROUNDING)
    return _within(result, middle - scale, middle + scale)


def tanh(x: Enclosure) -> Enclosure:
    return _squash(x, 1.0, 0.0)


def sigmoid(x: Enclosure) -> Enclosure:
    return _squash(x, 0.5, 0.5)


def relu(x: Enclosure) -> Enclosure:
    points = np.array([x.low, x.high, np.clip(0, x.low, x.high)])
    values = np.maximum(points, 0)
    slope = (values[1] - values[0]) / np.maximum(x.high - x.low, UNDERFLOW)
    return _within(_along_line(x, slope, points, values, 0.0), 0, np.inf)


def _within(x: Enclosure, low: Floats | float, high: Floats | float) -> Enclosure:
    """For values that are known to lie from `low` to `high`."""
    return Enclosure(
        np.maximum(x.low, low), np.minimum(x.high, high), x.centre, x.terms, x.slack, x.spread
    )


def _curve(
    function: Function, slope: Function, floor: float, least: float = 0, positive: bool = False
) -> Callable[[Enclosure], Enclosure]:
    """For a function that bends one way, or one way on each side of zero and alike on both.

    In float32 it is right to SQUASH_ERROR times its size plus `floor`, and is never under `least`.
    """

    def bound(x: Enclosure) -> Enclosure:
        middle = (x.low + x.high) / 2
        points = np.clip(np.array([x.low, x.high, middle, -middle, 0 * middle]), x.low, x.high)
        values = np.where(x.low > 1e-30 if positive else True, function(points), np.nan)
        error = (SQUASH_ERROR + OWN_ROUNDING) * (abs(values).max(0) + floor)
        result = _along_line(x, slope(middle), points, values, error)
        # The error is relative, so that at the lower end is less than that at the upper.
        lowest = (values - 2 * SQUASH_ERROR * (abs(values) + floor)).min(0) - UNDERFLOW
        return _within(result, np.maximum(lowest, least), np.inf)

    return bound


def _normal_cdf(x: Floats) -> Floats:
    return torch.special.ndtr(torch.from_numpy(x)).numpy()  # type: ignore[no-any-return]


def reciprocal(x: Enclosure) -> Enclosure:
    """Of numbers of one sign."""
    bound = _curve(np.reciprocal, lambda a: -1 / a**2, 0, positive=True)
    return choose(x, bound(x), negate(bound(negate(x))))


def negate(x: Enclosure) -> Enclosure:
    return Enclosure(-x.high, -x.low, -x.centre, -x.terms, x.slack, x.spread)


def _either(first: Any, second: Any, x: Enclosure, y: Enclosure, *ends: Floats) -> Enclosure:
    """x where `first` holds, y where `second` does, and elsewhere just the `ends`."""
    low, high = ends
    radius = (high - low) / 2 + OWN_ROUNDING * (abs(low) + abs(high))

    def picked(name: str, otherwise: Any) -> Any:
        one, other = (mask[..., None] if name == "terms" else mask for mask in (first, second))
        return np.where(one, getattr(x, name), np.where(other, getattr(y, name), otherwise))

    return Enclosure(*map(picked, Enclosure.__slots__, (low, high, (low + high) / 2, 0, radius, 0)))


def maximum(x: Enclosure, y: Enclosure) -> Enclosure:
    """It is exact, so a running maximum can rest at the very edge of a box."""
    ends = np.maximum(x.low, y.low), np.maximum(x.high, y.high)
    return _either(x.low >= y.high, y.low >= x.high, x, y, *ends)


def choose(test: Enclosure, x: Enclosure, y: Enclosure) -> Enclosure:
    """x where `test` is above zero, and y elsewhere. A tiny difference may be flushed to zero."""
    ends = np.minimum(x.low, y.low), np.maximum(x.high, y.high)
    return _either(test.low > UNDERFLOW, test.high <= 0, x, y, *ends)


def limit(cell: Enclosure, forget: Enclosure, before: Enclosure) -> Enclosure:
    """For `cell` = sigmoid(forget) * `before` + at most 1, which passes no such power of two.

    In exact arithmetic, it cannot grow past 1 + exp(forget). In float32, adding at most 1 to a
    power of two from 2^24 up rounds back to it.
    """
    fraction, power = np.frexp(before.size)
    power = np.maximum(power - (fraction == 0.5), np.maximum(24, forget.high / np.log(2) + 1.01))
    bound = np.exp2(np.ceil(power))
    return _within(cell, -bound, bound)


def widen(x: Enclosure) -> Enclosure:
    """For a value that PyTorch computes in another order, to within that of a sigmoid."""
    return rounded((x.low, x.high), (x.centre, x.terms, x.slack), x.extent, SQUASH_ERROR, x.spread)


BOUNDS: dict[str, Callable[..., Enclosure]] = {
    **{one.__name__: one for one in (add, multiply, negate, reciprocal, maximum, choose)},
    **{one.__name__: one for one in (tanh, sigmoid, relu, blend, limit, widen)},
    "exp": _curve(np.exp, np.exp, 0),
    "log": _curve(np.log, np.reciprocal, 1, -np.inf, positive=True),
    "sqrt": _curve(np.sqrt, lambda a: 0.5 / np.sqrt(a), 0, positive=True),
    "square": _curve(np.square, lambda a: 2 * a, 0),
    "softplus": _curve(lambda a: np.logaddexp(a, 0), lambda a: (1 + np.tanh(a / 2)) / 2, 1),
    "normal_cdf": _curve(_normal_cdf, lambda a: np.exp(-a * a / 2) / np.sqrt(2 * np.pi), 1),
}
