"""Kinds of recurrent layer, a file each. Planning reads them, so none imports PyTorch at its top.

TITLE     its name in prose
GATES     the blocks of its weights, in order, by the lecture's names
STATE     the parts of its state
BIASED    the gates that `forget_bias` and `input_bias` add to
IN_TORCH  `torch.nn` has it, and so do the kernels, the reader of checkpoints and the prover
layer     gives its reference: a class that is built and called as `nn.RNN` is
gates     from each block's two affine maps, of the input and the state, to what `trace` draws
"""

from collections.abc import Iterable
from typing import Any

from statewise.support.plugins import Plugins

FAMILIES = Plugins("networks.families")


def family_of(layer: Any) -> Any:
    """Of one of PyTorch's own layers, whose mode is such as LSTM or RNN_RELU."""
    return FAMILIES[layer.mode.lower().partition("_")[0]]


def in_order(cells: Iterable[str]) -> list[str]:
    """The simplest first."""
    return sorted(cells, key=lambda cell: (len(FAMILIES[cell].GATES), cell))
