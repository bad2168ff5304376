"""For a batch of one string, equals of the PyTorch functions that would make its length a number.

One that returns None leaves the call to PyTorch.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import SymInt, Tensor, nn
from torch._subclasses import FakeTensor

from statewise.verification.check.graph import UnreadError
from statewise.verification.check.operators import COUNTS


def varies(size: Any) -> bool:
    return isinstance(size, SymInt) and bool(size.node.expr.free_symbols)


def symbolic_len(sized: Any) -> Any:
    return sized.shape[0] if isinstance(sized, FakeTensor) and sized.ndim else len(sized)


def _tensor(data: Any, *kinds: Any, **options: Any) -> Tensor | None:
    if isinstance(data, np.ndarray) and data.dtype == object:
        data = data.tolist()
    if isinstance(data, list | tuple) and len(data) == 1 and varies(data[0]) and not kinds:
        return torch.full([1], data[0], dtype=options.get("dtype") or torch.int64)
    return None


def _numpy(tensor: Tensor, **_: Any) -> Any:
    return np.array(tensor.tolist(), object) if tensor.dtype in COUNTS else None


def _item_of(tensor: Tensor, index: Any) -> Tensor | None:
    parts = list(index) if isinstance(index, tuple) else [index]
    for axis, part in enumerate(parts):
        if isinstance(part, FakeTensor) and not part.ndim and part.dtype in COUNTS:
            part = part.item()
        if varies(part):
            rest = (*parts[:axis], *parts[axis + 1 :])
            selected = tensor.select(axis, part)
            return selected[rest] if (found := _item_of(selected, rest)) is None else found
        if not isinstance(part, slice) and type(part) is not int:
            break
    return None


def _packed(rows: Tensor, lengths: Tensor, batch_first: bool) -> tuple[Tensor, Tensor]:
    length = rows.shape[int(batch_first)]
    if rows.shape[1 - batch_first] != 1 or lengths.item() != length:
        raise UnreadError("packs something else than the whole string")
    return rows.select(1 - batch_first, 0), lengths.new_ones([length])


def _unpacked(
    rows: Tensor, sizes: Tensor, batch_first: bool, _: float, length: int
) -> tuple[Tensor, Tensor]:
    if length != rows.shape[0] or not (sizes == 1).all():
        raise UnreadError("pads to another length than the string's")
    return rows.unsqueeze(1 - batch_first), sizes.new_full([1], length)


def _padded(rows: Sequence[Tensor], batch_first: bool, *_: Any) -> Tensor | None:
    return rows[0].unsqueeze(1 - batch_first).clone() if len(rows) == 1 else None


def _pooled(x: Tensor, size: Any, padding: int = 0, dilation: int = 1, **_: Any) -> Tensor | None:
    whole = varies(size) and size == x.shape[-1] and (padding, dilation) == (0, 1)
    return x.amax(-1, keepdim=True) if whole else None


def _adaptive(x: Tensor, size: Any, return_indices: bool = False) -> Tensor | None:
    return x.amax(-1, keepdim=True) if size in (1, (1,)) and not return_indices else None


def _bilinear(x: Tensor, y: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return nn.functional.linear(
        (x[..., None] * y[..., None, :]).flatten(-2), weight.flatten(1), bias
    )


STAND_INS: dict[Any, Callable[..., Any]] = {
    torch.as_tensor: _tensor,
    torch.tensor: _tensor,
    nn.functional.max_pool1d: _pooled,
    nn.functional.adaptive_max_pool1d: _adaptive,
    torch.bilinear: _bilinear,
    Tensor.numpy: _numpy,
    Tensor.__getitem__: _item_of,
    torch._pack_padded_sequence: _packed,
    torch._pad_packed_sequence: _unpacked,
    torch._C._nn.pad_sequence: _padded,
}
