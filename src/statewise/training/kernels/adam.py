"""`torch.optim.Adam` with its default betas, after `clip_grad_norm_`."""

from statewise.training.kernels.compiler import kernel
from statewise.training.kernels.lanes import (
    LANES,
    Matrix,
    at_most,
    broadcast,
    fma,
    load,
    sqrt,
    store,
)

# The rows of a pack's flat memory.
WEIGHT, GRADIENT, MEAN, VARIANCE = range(4)
_BETA1, _BETA2, _EPSILON = 0.9, 0.999, 1e-8


@kernel
def update(
    flat: Matrix, span: int, count: int, rate: float, decay: float, clip: float, scratch: Matrix
) -> None:
    """Take step number `count`, counted from 1. A `clip` of zero clips nothing."""
    vectors = flat.shape[1] // LANES
    scale = broadcast(1.0)
    if clip > 0:
        squares = broadcast(0.0)
        for vector in range(vectors):
            gradient = load(flat, GRADIENT, vector)
            squares = fma(gradient, gradient, squares)
        if span == 1:
            store(scratch, 0, 0, squares)
            total = 0.0
            for lane in range(LANES):
                total += scratch[0, lane]
            squares = broadcast(total)
        scale = at_most(clip / (sqrt(squares) + 1e-6), 1.0)
    stride = -rate / (1 - _BETA1**count)
    unbias = 1 / (1 - _BETA2**count)
    for vector in range(vectors):
        weight, mean = load(flat, WEIGHT, vector), load(flat, MEAN, vector)
        gradient = fma(weight, decay, load(flat, GRADIENT, vector) * scale)
        mean = fma(gradient - mean, 1 - _BETA1, mean)
        variance = fma(gradient * gradient, 1 - _BETA2, load(flat, VARIANCE, vector) * _BETA2)
        store(flat, MEAN, vector, mean)
        store(flat, VARIANCE, vector, variance)
        store(
            flat, WEIGHT, vector, fma(mean / (sqrt(variance * unbias) + _EPSILON), stride, weight)
        )
