import numba
import numpy as np
import pytest
from scipy.special import expit

from statewise.training.kernels import functions
from statewise.training.kernels.lanes import LANES, load, store

SIGNED = np.concatenate([np.linspace(-80, 80, 16_000), np.geomspace(1e-20, 1, 1600)])


def applied(function, numbers):
    @numba.njit
    def apply(rows):
        for row in range(len(rows)):
            store(rows, row, 0, function(load(rows, row, 0)))

    rows = numbers.astype(np.float32).reshape(-1, LANES)
    apply(rows)
    return rows.ravel()


@pytest.mark.parametrize(
    ("name", "exact", "numbers"),
    [
        ("exp", np.exp, SIGNED),
        ("sigmoid", expit, SIGNED),
        ("tanh", np.tanh, SIGNED),
        ("log", np.log, np.geomspace(1, 1e6, 16_000)),
    ],
)
def test_relative_error_is_a_few_roundings(name, exact, numbers):
    expected = exact(numbers.astype(np.float32).astype(float))
    np.testing.assert_allclose(applied(getattr(functions, name), numbers), expected, rtol=1e-6)


def test_tanh_saturates_and_keeps_nan():
    extremes = np.resize([np.inf, -np.inf, 1e30, np.nan], LANES)
    np.testing.assert_array_equal(applied(functions.tanh, extremes)[:4], [1, -1, 1, np.nan])
