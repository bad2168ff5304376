"""A recurrent layer over a prefix tree, forward and backward."""

from typing import NamedTuple

from statewise.training.kernels import cells
from statewise.training.kernels.cells import Tape
from statewise.training.kernels.compiler import kernel
from statewise.training.kernels.lanes import Matrix
from statewise.training.kernels.matrices import (
    fill,
    multiply,
    multiply_add,
    multiply_flipped,
    vectors_in,
)
from statewise.training.kernels.tree import Tree


class Shape(NamedTuple):
    gates: int
    units: int  # padded to fill whole vectors; padding units have zero weights and stay at zero
    span: int
    features: int  # the width of an input, with its constant 1
    classes: int


class Affine(NamedTuple):
    """An affine map, with its bias as the weight of a last input that is always 1."""

    weight: Matrix  # a row an input
    gradient: Matrix  # likewise
    flipped: Matrix  # a row an output, as in PyTorch


@kernel
def forward(
    shape: Shape, reading: Affine, recurrent: Affine, encodings: Matrix, tree: Tree, tape: Tape
) -> None:
    """Fill `tape.states`, given a row of `encodings` for each symbol."""
    width = vectors_in(shape.units, shape.span)
    vectors = shape.gates * width
    symbols = range(len(encodings))
    multiply(tape.inputs, encodings, reading.weight, shape.span, symbols, shape.features, vectors)
    for depth in range(len(tree.depth_starts) - 2):
        parents = range(int(tree.parent_starts[depth]), int(tree.parent_starts[depth + 1]))
        multiply(
            tape.products, tape.states, recurrent.weight, shape.span, parents, shape.units + 1,
            vectors,
        )  # fmt: skip
        for place in range(tree.depth_starts[depth + 1], tree.depth_starts[depth + 2]):
            node = tree.by_depth[place]
            cells.forward(shape.gates, tape, (node, tree.parent[node], tree.symbol[node]), width)


@kernel
def backward(
    shape: Shape, reading: Affine, recurrent: Affine, encodings: Matrix, tree: Tree, tape: Tape
) -> None:
    """Turn `tape.state_gradients` into both maps' gradients. Reads `recurrent.flipped`."""
    span = shape.span
    width = vectors_in(shape.units, span)
    vectors, outputs = shape.gates * width, shape.gates * shape.units
    fill(tape.input_gradients, range(len(encodings)), vectors, 0.0)
    for depth in range(len(tree.depth_starts) - 3, -1, -1):
        parents = range(int(tree.parent_starts[depth]), int(tree.parent_starts[depth + 1]))
        fill(tape.products, parents, vectors, 0.0)
        for place in range(tree.depth_starts[depth + 1], tree.depth_starts[depth + 2]):
            node = tree.by_depth[place]
            cells.backward(shape.gates, tape, (node, tree.parent[node], tree.symbol[node]), width)
        if depth > 0:
            multiply_add(
                tape.state_gradients,
                tape.products,
                recurrent.flipped,
                span,
                parents,
                outputs,
                width,
            )
    multiply_flipped(
        recurrent.gradient, tape.states, tape.products, span, range(shape.units + 1),
        int(tree.parent_starts[-1]), vectors,
    )  # fmt: skip
    multiply_flipped(
        reading.gradient, encodings, tape.input_gradients, span, range(shape.features),
        len(encodings), vectors,
    )  # fmt: skip
