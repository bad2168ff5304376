"""Exponentials and logarithms on lanes, to within a few float32 rounding errors."""

import math

from statewise.training.kernels.compiler import inline
from statewise.training.kernels.lanes import Lanes, at_least, at_most, exponent, fma, from_exponent

_LN2 = math.log(2)
_LN2_HEAD = 710 / 1024  # few bits, so that its whole multiples are exact
# Adding this rounds to a whole number and leaves it, biased as an exponent, in the low bits.
_ROUNDER = 1.5 * 2**23 + 127


@inline
def _split_exp(x: Lanes) -> tuple[Lanes, Lanes]:
    """A power of two and a small `rest` with exp(x) = power * (1 + rest)."""
    x = at_most(at_least(x, -87.0), 87.0)
    rounded = fma(x, 1 / _LN2, _ROUNDER)
    whole = rounded - _ROUNDER
    r = fma(whole, _LN2_HEAD - _LN2, fma(whole, -_LN2_HEAD, x))
    square = r * r
    series = fma(fma(square, 1 / 720, fma(r, 1 / 120, 1 / 24)), square, fma(r, 1 / 6, 1 / 2))
    return from_exponent(rounded), fma(series, square, r)


@inline
def exp(x: Lanes) -> Lanes:
    power, rest = _split_exp(x)
    return fma(power, rest, power)


@inline
def sigmoid(x: Lanes) -> Lanes:
    return 1.0 / (1.0 + exp(0.0 - x))


@inline
def tanh(x: Lanes) -> Lanes:
    power, rest = _split_exp(x + x)
    less_one = fma(power, rest, power - 1.0)  # keeps its relative accuracy near zero
    return less_one / (less_one + 2.0)


@inline
def log(x: Lanes) -> Lanes:
    """For positive, normal x."""
    biased = exponent(x * math.sqrt(2))
    power = from_exponent(biased + 1.5 * 2**23)
    z = (x - power) / (x + power)
    square = z * z
    series = fma(fma(fma(square, 2 / 7, 2 / 5), square, 2 / 3), square, 2.0)
    return fma(biased - 127.0, _LN2, z * series)
