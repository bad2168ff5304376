"""PyTorch's arithmetic, in the graph's few operators. Each keeps the positions apart."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from statewise.verification.check.enclosure import LARGEST, Floats
from statewise.verification.check.graph import Builder, Slots, UnreadError
from statewise.verification.check.layers import cell_step, numbers_of, stack_step
from statewise.verification.check.operators import Call, Kind, Value

LAYERS = ("gru", "lstm", "rnn_relu", "rnn_tanh")
CELLS = tuple(f"{name}_cell" for name in LAYERS)
ACROSS_THE_BATCH = "gives the recurrent layer the positions as a batch"
NORMALISING = 4  # PyTorch finds a mean and a variance in its own way, with a few more roundings
_SAME = ("exp", "log", "reciprocal", "relu", "sigmoid", "sqrt", "square", "tanh")


class Lowering:
    """A method for each operator. A comparison is held as slots above zero, or as ~slots if not."""

    def __init__(self, tokens: int, used: Sequence[int]) -> None:
        self.graph, self._used = Builder(tokens), list(used)
        self.unsquashed: dict[tuple[int, ...], Slots] = {}  # the logits of each softmax and sigmoid
        self._apply, self._call = self.graph.apply, Call("", {}, [], False, None, (), torch.float32)

    def slots(self, value: Any) -> Slots:
        if not isinstance(value, Value):  # PyTorch rounds a plain number to the tensor's type
            return (
                value if isinstance(value, np.ndarray) else self.graph.constant(self._number(value))
            )
        if value.kind is Kind.LENGTH:
            raise UnreadError("computes with the length")
        if value.kind is Kind.COMPUTED:
            return value.cases[0].numpy()
        if value.kind is Kind.CONSTANT:
            return self.graph.constant(numbers_of(value.cases[0]))
        rows = np.zeros((self.graph.tokens, *value.cases[0].shape))
        rows[self._used] = numbers_of(torch.stack(list(value.cases)))
        return self.graph.table(rows)

    def _number(self, number: float) -> float:
        return float(number if self._call.dtype == torch.float64 else np.float32(number))

    def _fixed(self, *values: Any) -> list[Floats]:
        if not all(value.fixed for value in values if value):
            raise UnreadError(
                f"gives {self._call.name} weights or a start that depend on the input"
            )
        return [numbers_of(value.cases[0]) for value in values if value]

    def results(self, call: Call) -> Sequence[Slots] | None:
        self._call, given, name = call, list(call.given.values()), call.name
        found = None
        if name in LAYERS:
            return self._layer(name, call.given)
        if name in CELLS:
            x, state, *weights = given
            state = [
                self.slots(part)[0] for part in (state if isinstance(state, list) else [state])
            ]
            if len(self.slots(x)) == 1:
                return cell_step(
                    self.graph, name[:-5], self.slots(x)[0], state, self._fixed(*weights)
                )
        elif name in _SAME:
            found = self._apply(name, x := self.slots(given[0]))
            if name == "sigmoid" and x.size == 1:
                self.unsquashed[found.item(),] = x
            elif name in ("exp", "log") and x.size > 1 and (*x.flat,) in self.unsquashed:
                self.unsquashed[(*found.flat,)] = self.unsquashed[(*x.flat,)]
        elif method := getattr(self, f"on_{name.lstrip('_')}", None):
            found = method(*given)
        return None if found is None else found if isinstance(found, list) else [found]

    def _layer(self, cell: str, given: dict[str, Any]) -> list[Slots]:
        read = given.get("input") or given["data"]
        starts = given["hx"] if isinstance(given["hx"], list) else [given["hx"]]
        if given["bidirectional"]:
            raise UnreadError("reads the string in both directions")
        if given["train"] and given["dropout"]:
            raise UnreadError("draws random numbers, for dropout between layers")
        if "data" in given and not given["batch_sizes"].is_all(Kind.CONSTANT, 1):
            raise UnreadError("packs something else than the whole string")
        if read.axis not in (None, int(given.get("batch_first", False))):
            raise UnreadError(ACROSS_THE_BATCH)
        if math.prod(read.cases[0].shape[:-1]) != 1:
            raise UnreadError("runs a recurrent layer over something else than the string")
        x = self.slots(read).ravel()
        if read.axis is None:  # one position, as in a step that is written by hand
            state = [self.slots(part)[:, 0] for part in starts]
        else:
            state = [self.graph.state(part[:, 0]) for part in self._fixed(*starts)]
        following = stack_step(self.graph, cell, x, state, self._fixed(*given["params"]))
        for part, new in zip(state if read.axis is not None else [], following, strict=False):
            self.graph.keep(part, new)
        return [following[0][-1], *following]

    def _axes(self, x: Value, dims: Any) -> tuple[int, ...]:
        count = x.cases[0].ndim
        axes = tuple(
            dim % max(count, 1)
            for dim in np.ravel(dims if dims not in (None, []) else range(count))
        )
        if x.axis in axes:
            raise UnreadError(f"uses {self._call.name} across the positions")
        return axes

    def _last(self, x: Value, dims: Any) -> Slots:
        """With those axes as one, at the end."""
        slots, axes = self.slots(x), self._axes(x, dims)
        moved = np.moveaxis(slots, axes, range(-len(axes), 0))
        return moved.reshape(*moved.shape[: moved.ndim - len(axes)], -1)

    def _sum(self, x: Slots, scale: float = 1, *biases: float, care: float = 1) -> Slots:
        return self.graph.affine(x, np.full((1, x.shape[-1]), scale), *biases, care=care)

    def on_neg(self, x: Any) -> Slots:
        return self._apply("negate", self.slots(x))

    def on_mul(self, x: Any, y: Any) -> Slots:
        factors = (
            self.on_where(one, 1, 0) if getattr(one, "dtype", None) is torch.bool else one
            for one in (x, y)
        )
        return self._apply("multiply", *map(self.slots, factors))

    def on_add(self, x: Any, y: Any, alpha: float = 1) -> Slots:
        return self._apply(
            "add", self.slots(x), self.slots(y) if alpha == 1 else self.on_mul(y, alpha)
        )

    def on_sub(self, x: Any, y: Any, alpha: float = 1) -> Slots:
        return self.on_add(x, self.on_neg(y), alpha)

    def on_rsub(self, x: Any, y: Any, alpha: float = 1) -> Slots:
        return self.on_sub(y, x, alpha)

    def on_div(self, x: Any, y: Any, rounding: str | None = None) -> Slots | None:
        return None if rounding else self.on_mul(x, self._apply("reciprocal", self.slots(y)))

    def on_addcmul(self, x: Any, y: Any, z: Any, scale: float) -> Slots:
        return self.on_add(x, self.on_mul(y, z), scale)

    def on_lerp(self, x: Any, y: Any, share: Any) -> Slots:
        """PyTorch goes from the nearer end. Each end's rounding is allowed for."""
        change = self.on_sub(y, x)
        ways = (
            self.on_add(x, self.on_mul(share, change)),
            self.on_sub(y, self.on_mul(self.on_sub(1, share), change)),
        )
        return self._apply("choose", self.on_sub(0.5, self.on_abs(share)), *ways)

    def on_rsqrt(self, x: Any) -> Slots:
        return self._apply("reciprocal", self._apply("sqrt", self.slots(x)))

    def on_pow(self, x: Any, power: Any) -> Slots | None:
        powers: dict[float, Callable[[], Slots]] = {
            2: lambda: self._apply("square", self.slots(x)),
            3: lambda: self.on_mul(x, self._apply("square", self.slots(x))),
            0.5: lambda: self._apply("sqrt", self.slots(x)),
            -0.5: lambda: self.on_rsqrt(x),
        }
        return powers[power]() if isinstance(power, int | float) and power in powers else None

    def on_maximum(self, x: Any, y: Any) -> Slots:
        return self._apply("maximum", self.slots(x), self.slots(y))

    def on_minimum(self, x: Any, y: Any) -> Slots:
        return self.on_neg(self.on_maximum(self.on_neg(x), self.on_neg(y)))

    def on_abs(self, x: Any) -> Slots:
        return self.on_sub(self._apply("relu", self.on_add(x, x)), x)

    def on_clamp(self, x: Any, low: Any, high: Any = None) -> Slots:
        raised = self.slots(x) if low is None else self.on_maximum(x, low)
        return raised if high is None else self.on_minimum(raised, high)

    on_hardtanh = on_clamp_min = on_clamp

    def on_leaky_relu(self, x: Any, slope: float) -> Slots:
        below = self._apply("relu", self.on_neg(x))
        return self.on_sub(self._apply("relu", self.slots(x)), self.on_mul(below, slope))

    def on_silu(self, x: Any) -> Slots:
        return self.on_mul(x, self._apply("sigmoid", self.slots(x)))

    def on_gelu(self, x: Any, approximate: str) -> Slots:
        if approximate == "none":
            return self.on_mul(x, self._apply("normal_cdf", self.slots(x)))
        inner = self.on_mul(self.on_add(x, self.on_pow(x, 3), 0.044715), math.sqrt(8 / math.pi))
        return self.on_mul(x, self._apply("widen", self._apply("sigmoid", inner)))

    def on_softplus(self, x: Any, beta: float, linear_from: float) -> Slots | None:
        return self._apply("softplus", self.slots(x)) if beta == 1 and linear_from >= 20 else None

    def on_log_sigmoid_forward(self, x: Any) -> Slots:
        return self.on_neg(self._apply("softplus", self.on_neg(x)))

    def on_gt(self, x: Any, y: Any) -> Slots:
        return self.on_sub(x, y)

    def on_lt(self, x: Any, y: Any) -> Slots:
        return self.on_sub(y, x)

    def on_ge(self, x: Any, y: Any) -> Slots:
        return ~self.on_sub(y, x)

    def on_le(self, x: Any, y: Any) -> Slots:
        return ~self.on_sub(x, y)

    def on_where(self, test: Value, x: Any, y: Any) -> Slots:
        if test.kind is Kind.CONSTANT:
            return np.where(test.cases[0].cpu(), self.slots(x), self.slots(y))
        tests, ways = self.slots(test), (self.slots(x), self.slots(y))
        chosen = np.where(tests < 0, *ways[::-1]), np.where(tests < 0, *ways)
        return self._apply("choose", np.where(tests < 0, ~tests, tests), *chosen)

    def on_masked_fill(self, x: Any, mask: Value, filling: Any) -> Slots:
        return self.on_where(mask, filling, x)

    def on_to_copy(self, x: Value, *_: Any) -> Slots:
        if x.dtype == torch.bool != self._call.dtype:
            return self.on_where(x, 1, 0)
        if self._call.dtype == torch.bool != x.dtype:
            raise UnreadError("turns numbers into truth values")
        narrows = (x.dtype, self._call.dtype) == (torch.float64, torch.float32)
        return self.on_mul(x, 1) if narrows else self.slots(x)

    def on_cat(self, parts: list[Value], dim: int) -> Slots:
        return np.concatenate([self.slots(part) for part in parts if part.cases[0].numel()], dim)

    def on_stack(self, parts: list[Value], dim: int) -> Slots:
        return np.stack(list(map(self.slots, parts)), dim)

    def on_linear(self, x: Value, weight: Value, bias: Value | None) -> Slots:
        matrix, *added = self._fixed(weight, bias)
        return self.graph.affine(self._last(x, -1), np.atleast_2d(matrix), *added)

    def on_matmul(self, x: Value, y: Value) -> Slots:
        dims = x.cases[0].ndim, y.cases[0].ndim
        if y.fixed and dims[1] <= 2:
            return self.graph.affine(self._last(x, -1), np.atleast_2d(self._fixed(y)[0].T))
        left, right = self._last(x, -1), self._last(y, -min(2, dims[1]))
        return self._sum(
            self.on_mul(np.atleast_2d(left)[..., None, :], np.atleast_2d(right)[..., None, :, :])
        )

    on_mm = on_bmm = on_mv = on_dot = on_matmul

    def on_addmm(self, bias: Value, x: Value, y: Value, beta: float, alpha: float) -> Slots | None:
        transposed = y._replace(cases=[y.cases[0].T])
        return (
            self.on_linear(x, transposed, bias)
            if beta == alpha == 1 == bias.cases[0].ndim
            else None
        )

    def on_sum(self, x: Value, *others: Any) -> Slots:
        return self._sum(self._last(x, self._call.given.get("dim")))

    def on_mean(self, x: Value, *others: Any) -> Slots:
        slots = self._last(x, self._call.given.get("dim"))
        return self._sum(slots, 1 / slots.shape[-1], care=2)

    def on_linalg_vector_norm(self, x: Value, order: float, dim: Any, *_: Any) -> Slots | None:
        squares = self._sum(self._apply("square", self._last(x, dim)))
        return self._apply("sqrt", squares) if order == 2 else None

    def on_amax(self, x: Value, dim: Any = None, *_: Any) -> Slots | None:
        """Over the positions, it is one more part of the state."""
        if isinstance(dim, Value):
            return self.on_maximum(x, dim)
        if (
            x.axis is None
            or dim is None
            or [one % x.cases[0].ndim for one in np.ravel(dim)] != [x.axis]
        ):
            return None
        state = self.graph.state(np.full(x.cases[0].shape, np.float32(-2 * LARGEST)))
        self.graph.keep(state, greatest := self.on_maximum(state, x))
        self.graph.name("greatest state", greatest)
        return greatest

    on_max = on_amax

    def on_native_layer_norm(
        self, x: Value, shape: Any, weight: Any, bias: Any, epsilon: float
    ) -> Slots:
        slots = self._last(x, [*range(-len(shape), 0)])
        count = slots.shape[-1]
        centred = self.graph.affine(slots, np.eye(count) - 1 / count, care=NORMALISING)
        variance = self._sum(
            self._apply("square", centred), 1 / count, self._number(epsilon), care=NORMALISING
        )
        found = self.on_mul(centred, self.on_rsqrt(variance)).reshape(x.cases[0].shape)
        found = self.on_mul(found, weight) if weight else found
        return self.on_add(found, bias) if bias else found

    def on_batch_norm(
        self,
        x: Value,
        weight: Any,
        bias: Any,
        mean: Any,
        variance: Any,
        training: bool,
        _: float,
        epsilon: float,
        *__: Any,
    ) -> Slots | None:
        if training or not mean:
            return None
        centre, spread = self._fixed(mean, variance)
        scale = (self._fixed(weight) or [np.ones(1)])[0] / np.sqrt(spread + epsilon)
        found = self.graph.affine(
            self._last(x, 1), np.diag(scale), -centre * scale, *self._fixed(bias), care=NORMALISING
        )
        return np.moveaxis(found, -1, 1)

    def _squashing(self, logits: Slots, found: Slots, dim: int) -> Slots:
        if logits.size == logits.shape[-1] > 1:
            self.unsquashed[(*found.flat,)] = logits
        return np.moveaxis(found, -1, dim)

    def on_softmax(self, x: Value, dim: int, _: bool) -> Slots:
        """1 / sum(exp(other - own)), which cannot overflow once far rivals are held at 60."""
        logits = self._last(x, dim)
        gaps = self.on_minimum(self.on_sub(logits[..., None, :], logits[..., None]), 60)
        total = self._sum(self._apply("exp", gaps), care=2)[..., 0]
        return self._squashing(logits, self._apply("widen", self._apply("reciprocal", total)), dim)

    def on_log_softmax(self, x: Value, dim: int, _: bool) -> Slots:
        """It has no bound, so it is read only as the last step, where it keeps the order."""
        logits = self._last(x, dim)
        return self._squashing(logits, self._apply("log_softmax", logits), dim)
