"""Find the logits in what a user's code returns."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.overrides import TorchFunctionMode

from statewise.verification.subject import NoAnswerError

SEEN_LENGTH = 13  # of the string on which the functions that the code calls are watched


def tensor_in(returned: Any) -> Tensor:
    """The logits come by that name, or first."""
    found = getattr(returned, "logits", returned)
    if isinstance(found, Mapping) and found:
        found = next(
            (found[key] for key in ("logits", "output", "out") if key in found), [*found.values()]
        )
    if isinstance(found, tuple | list):
        found = next((one for one in found if isinstance(one, Tensor) and one.ndim), found)
    if not isinstance(found, Tensor) or not found.numel():
        raise NoAnswerError(f"it returns {found!r:.60}, and not a tensor of logits")
    return found


class Layout(NamedTuple):
    """Of the outputs for one string."""

    axis: int | None  # that counts the positions, if there are outputs after each
    outputs: int

    @classmethod
    def of(cls, first: Tensor, second: Tensor, lengths: tuple[int, int]) -> Self:
        """From the outputs for two strings of those lengths."""
        sizes = list(itertools.zip_longest(first.shape, second.shape))
        axes = [axis for axis, (one, other) in enumerate(sizes) if one != other]
        if [sizes[axis] for axis in axes] not in ([], [lengths]):
            raise NoAnswerError(
                f"its output has shape {list(first.shape)} for {lengths[0]} inputs and "
                f"{list(second.shape)} for {lengths[1]}, which is no row of logits "
                "for each string or position"
            )
        return cls(axes[0], first.numel() // lengths[0]) if axes else cls(None, first.numel())

    def rows(self, output: Tensor, length: int) -> Tensor:
        """[position, output]"""
        if self.axis is None or length == 1:
            return output.reshape(1, self.outputs)
        return output.movedim(self.axis, 0).reshape(length, self.outputs)


def as_numbers(output: Tensor) -> NDArray[np.float64]:
    return output.detach().cpu().double().numpy()


def agree(one: NDArray[Any], other: NDArray[Any]) -> bool:
    slack = 2e-3 * min(1, np.nanmax(abs(np.nan_to_num(other)), initial=0))
    return one.shape == other.shape and np.allclose(one, other, 2e-3, slack, equal_nan=True)


def arrangement(
    output: Tensor, singles: NDArray[Any]
) -> Callable[[Tensor, int, int], NDArray[Any]] | None:
    """The order of a batch's outputs that gives each string's own, `singles`, if there is one."""
    for order in itertools.permutations(range(3)):

        def arranged(output: Tensor, count: int, length: int, order: Sequence[int] = order) -> Any:
            sizes = count, length if singles.shape[1] > 1 else 1, singles.shape[2]
            return (
                as_numbers(output).reshape([sizes[at] for at in order]).transpose(np.argsort(order))
            )

        if output.numel() == singles.size and agree(arranged(output, *singles.shape[:2]), singles):
            return arranged
    return None


class Watcher(TorchFunctionMode):
    """Sees whether the code compares every position with every other, and what it squashes."""

    def __init__(self) -> None:
        self.quadratic, self._squashed = (
            False,
            {"sigmoid": set[float](), "log_sigmoid": set[float]()},
        )

    def __torch_function__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        result, name = func(*args, **kwargs or {}), getattr(func, "__name__", "").rstrip("_")
        self.quadratic |= "attention" in name or "transformer" in name
        if isinstance(result, Tensor):
            self.quadratic |= (
                sum(size >= SEEN_LENGTH and size - SEEN_LENGTH < 3 for size in result.shape) > 1
            )
            if name in self._squashed and result.numel() <= SEEN_LENGTH + 2:
                self._squashed[name].update(result.flatten().tolist())
        return result

    def threshold(self, last: float, others: NDArray[Any]) -> float:
        """Above which a single output means class 1. `last` is that of the watched call."""
        if last in self._squashed["log_sigmoid"]:
            return math.log(0.5)
        probable = 0 <= others.min() < 0.5 < others.max() <= 1  # as logits, these would all accept
        return 0.5 if last in self._squashed["sigmoid"] or probable else 0.0


def one_hot(classes: NDArray[Any], count: int) -> NDArray[np.float64]:
    """Logits for code that returns its answer itself. A class that is not there is wrong."""
    found = classes == np.arange(count)
    return np.where(found.any(axis=-1, keepdims=True), found, np.nan)


def is_answer(output: Tensor) -> bool:
    return output.dtype == torch.bool or not output.is_floating_point()
