"""A Numba type for 16 floats, so that kernels read as scalar code and always run as SIMD.

LLVM lowers it to whatever vectors the processor has. Plain numbers mix in and are broadcast.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model
from numpy.typing import NDArray

LANES = 16
VECTOR = ir.VectorType(ir.FloatType(), LANES)
_BITS = ir.VectorType(ir.IntType(32), LANES)

Lanes: TypeAlias = Any
Matrix: TypeAlias = NDArray[np.float32]
Indices: TypeAlias = NDArray[np.int32]


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_lanes = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, VECTOR))


def emit_shuffle(builder: Any, first: Any, second: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(_BITS, picks))


def emit_broadcast(builder: Any, number: Any) -> Any:
    single = builder.insert_element(ir.Constant(VECTOR, None), number, ir.IntType(32)(0))
    return emit_shuffle(builder, single, single, [0] * LANES)


def emit_call(builder: Any, name: str, *vectors: Any) -> Any:
    signature = ir.FunctionType(VECTOR, [VECTOR] * len(vectors))
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v16f32")
    return builder.call(function, vectors)


def emit_load(builder: Any, address: Any) -> Any:
    return builder.load(builder.bitcast(address, VECTOR.as_pointer()), align=4)


def emit_store(builder: Any, address: Any, vector: Any) -> None:
    builder.store(vector, builder.bitcast(address, VECTOR.as_pointer()), align=4)


def emit_addressing(context: Any, builder: Any, kind: Any, value: Any) -> Callable[..., Any]:
    """A function from a row and a column to the address of that float in a C-ordered matrix."""
    matrix = context.make_array(kind)(context, builder, value)
    width = builder.extract_value(matrix.shape, 1)
    data = matrix.data
    return lambda row, column: builder.gep(
        data, [builder.add(builder.mul(row, width), column)], inbounds=True
    )


def _vector_address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    row, vector = (context.cast(builder, values[i], signature.args[i], types.intp) for i in (1, 2))
    address = emit_addressing(context, builder, signature.args[0], values[0])
    return address(row, builder.mul(vector, vector.type(LANES)))


def _load(_: Any, matrix: Any, row: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit_load(builder, _vector_address(context, builder, signature, values))

    return _lanes(matrix, row, vector), generate


def _store(_: Any, matrix: Any, row: Any, vector: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        stored = _as_vector(context, builder, signature.args[3], values[3])
        emit_store(builder, _vector_address(context, builder, signature, values), stored)

    return types.void(matrix, row, vector, value), generate


load: Callable[[Matrix, int, int], Lanes] = intrinsic(_load)
store: Callable[[Matrix, int, int, Lanes], None] = intrinsic(_store)


def _as_vector(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if kind == _lanes:
        return value
    return emit_broadcast(builder, context.cast(builder, value, kind, types.float32))


def _define(emit: Callable[..., Any], symbol: Any = None) -> Callable[..., Lanes]:
    """Teach Numba a lane-wise operation: the operator `symbol`, or else a new function."""

    def function(*operands: Lanes) -> Lanes:
        raise TypeError("operations on lanes exist only inside kernels")

    class Typing(AbstractTemplate):  # type: ignore[misc]
        def generic(self, kinds: Any, _: Any) -> Any:
            return _lanes(*kinds) if symbol is None or _lanes in kinds else None

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(signature.args, values, strict=True)
        return emit(builder, *(_as_vector(context, builder, *pair) for pair in pairs))

    if symbol is None:
        Typing.key = function
        infer_global(function, types.Function(Typing))
        lower_builtin(function, types.VarArg(types.Any))(generate)
    else:
        infer_global(symbol)(Typing)
        for kinds in (_lanes, _lanes), (_lanes, types.Number), (types.Number, _lanes):
            lower_builtin(symbol, *kinds)(generate)
    return function


def _each(kind: Any, number: float) -> Any:
    return ir.Constant(kind, [number] * LANES)


def _indicator(relation: str) -> Callable[..., Any]:
    return lambda b, x, y: b.uitofp(b.fcmp_ordered(relation, x, y), VECTOR)


for _symbol, _emit in {
    operator.add: ir.IRBuilder.fadd,
    operator.sub: ir.IRBuilder.fsub,
    operator.mul: ir.IRBuilder.fmul,
    operator.truediv: ir.IRBuilder.fdiv,
}.items():
    _define(_emit, _symbol)

broadcast = _define(lambda b, x: x)
fma = _define(lambda b, x, y, z: emit_call(b, "fma", x, y, z))
sqrt = _define(lambda b, x: emit_call(b, "sqrt", x))
# Both keep a NaN in their first operand, so that a diverged network stays visibly diverged.
at_least = _define(lambda b, x, y: b.select(b.fcmp_ordered(">", y, x), y, x))
at_most = _define(lambda b, x, y: b.select(b.fcmp_ordered("<", y, x), y, x))
# These two give 1.0 or 0.0.
exceeds = _define(_indicator(">"))
equals = _define(_indicator("=="))
# The float whose exponent field is the low byte of x, and the reverse: x's exponent field.
from_exponent = _define(
    lambda b, x: b.bitcast(b.shl(b.bitcast(x, _BITS), _each(_BITS, 23)), VECTOR)
)
exponent = _define(lambda b, x: b.sitofp(b.lshr(b.bitcast(x, _BITS), _each(_BITS, 23)), VECTOR))
