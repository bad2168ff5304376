"""Read a module's forward for every string at once.

It runs on tensors that hold no data, and whose length is a symbol. So whatever it asks about the
length is recorded, it cannot ask about the tokens at all, and each operator passes through here.
"""

import copy
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import torch
from torch import SymInt, Tensor, nn
from torch._subclasses import FakeTensor, FakeTensorMode
from torch.fx.experimental.symbolic_shapes import ShapeEnv
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes
from torch.utils._pytree import tree_leaves

from statewise.verification.check import operators
from statewise.verification.check.bounds import BOUNDS
from statewise.verification.check.graph import Graph, Reading, UnreadError
from statewise.verification.check.layers import numbers_of
from statewise.verification.check.lowering import CELLS, LAYERS, Lowering
from statewise.verification.check.operators import Call, Kind, Value
from statewise.verification.check.specification import Specification
from statewise.verification.check.stand_ins import STAND_INS, symbolic_len, varies

EXAMPLE_LENGTH = 37  # PyTorch follows the branches that this length takes, and records why
_KEPT_WHOLE = ("batch_norm", "linear", "matmul", "one_hot", *CELLS, *LAYERS)


class _Operators(TorchDispatchMode):
    def __init__(self, length: SymInt, spec: Specification) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.length, self.lowering = length, Lowering(len(spec.inputs), spec.used_tokens)
        self.values: dict[int, tuple[Tensor, Value | UnreadError]] = {}
        self.numbers: list[Any] = []  # that the unread operators were given
        self._kept: set[int] = set()  # the memory of tensors that outlive the call

    def know(self, tensor: Tensor, kind: Kind, cases: Any) -> None:
        value = Value(kind, [torch.as_tensor(case) for case in cases])
        self.values[id(tensor)] = tensor, _fitted(value, tensor, self._layout(tensor))

    def _offset(self, size: Any) -> int:
        """The size at length 1, if it grows as the length does."""
        if (difference := (size - self.length).node.expr).free_symbols:
            self.numbers.append(size)
            raise UnreadError(f"makes a size of {_in_words(size)}")
        return int(difference) + 1

    def _layout(self, tensor: Tensor) -> tuple[int | None, tuple[int, ...]]:
        axes = [axis for axis, size in enumerate(tensor.shape) if varies(size)]
        if [self._offset(tensor.shape[axis]) for axis in axes] not in ([], [1]):
            raise UnreadError(f"makes a tensor of shape {_in_words(list(tensor.shape))}")
        shape = tuple(1 if varies(size) else int(size) for size in tensor.shape)
        return axes[0] if axes else None, shape

    def value_of(self, given: Any) -> Any:
        if isinstance(given, FakeTensor):
            value = self.values.get(id(given), (given, UnreadError("makes a tensor unseen")))[1]
            if isinstance(value, UnreadError):
                raise value
            return value
        if isinstance(given, Tensor):
            self._kept.add(given.untyped_storage().data_ptr())
            return Value(Kind.CONSTANT, [given.detach()], None, given.dtype)
        if isinstance(given, SymInt) and varies(given):
            return Value(Kind.LENGTH, [torch.tensor(self._offset(given))])
        if isinstance(given, torch.SymFloat | torch.SymBool):
            raise UnreadError(f"computes {_in_words(given)}")
        return list(map(self.value_of, given)) if isinstance(given, list | tuple) else given

    def _at_length_1(self, given: Any, case: int, copied: bool) -> Any:
        if isinstance(given, list | tuple):
            return [self._at_length_1(one, case, copied) for one in given]
        if not isinstance(value := self.value_of(given), Value):
            return value
        held = value.cases[case % len(value.cases)]
        return int(held) if isinstance(given, SymInt) else held.clone() if copied else held

    def _results(self, func: Any, args: Any, kwargs: Any, outputs: list[Tensor]) -> list[Value]:
        schema, name = func._schema, func.overloadpacket.__name__.removesuffix("_")
        given = {one.name: one.default_value for one in schema.arguments}
        given |= dict(zip(given, args, strict=False)) | kwargs
        given = {key: self.value_of(one) for key, one in given.items()}
        operands = tree_leaves(list(given.values()), lambda one: isinstance(one, Value))
        operands = [one for one in operands if isinstance(one, Value)]
        layouts = list(map(self._layout, outputs))
        call = Call(
            name, given, operands, torch.Tag.pointwise in func.tags, *layouts[0], outputs[0].dtype
        )
        if torch.Tag.nondeterministic_seeded in func.tags and name not in LAYERS:
            raise UnreadError(f"draws random numbers, in {name}")
        if kind := None if name in LAYERS else operators.kind_after(call):
            copied, runs = schema.is_mutable or name == "lift_fresh", []
            for case in range(max((len(one.cases) for one in operands), default=1)):
                named = {key: self._at_length_1(one, case, copied) for key, one in kwargs.items()}
                runs.append(tree_leaves(func(*self._at_length_1(args, case, copied), **named)))
            if "empty" in name:
                runs[0][0].fill_(101)  # whatever the memory held, it is no zero to rely on
            # Beside their values, max and sort give places. Those of a length are all 0.
            places = (
                kind if kind is Kind.TOKENS or name not in ("max", "min", "sort") else Kind.CONSTANT
            )
            kinds = [kind, *[places] * (len(outputs) - 1)]
            values = list(map(Value, kinds, zip(*runs, strict=True)))
        else:
            truths = any(one.kind is Kind.COMPUTED and one.dtype == torch.bool for one in operands)
            masks = name == "mul" and call.dtype in operators.FLOATS
            known = not truths or masks or name in ("_to_copy", "masked_fill", "where")
            if not (found := known and self.lowering.results(call)):
                raise UnreadError(f"uses {name}, which has no bound here")
            values = [Value(Kind.COMPUTED, [torch.from_numpy(np.array(one))]) for one in found]
        return list(map(_fitted, values, outputs, layouts))

    def _forget_aliases(self, changed: Tensor, before: Any, after: Value | UnreadError) -> None:
        if isinstance(before, Value) and before.cases[0].untyped_storage().data_ptr() in self._kept:
            if isinstance(after, UnreadError) or not (
                after.fixed and after.cases[0].equal(before.cases[0])
            ):
                raise UnreadError("changes the module's own tensors")
            self.values[id(changed)] = changed, before
            return
        lost = UnreadError("writes into a part of a tensor")
        for key, (tensor, _) in self.values.items():
            if tensor is not changed and tensor.untyped_storage() is changed.untyped_storage():
                self.values[key] = tensor, lost

    def __torch_dispatch__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs, name = kwargs or {}, func.overloadpacket.__name__
        if func.namespace == "prim":  # asks for a device or a layout
            return func(*args, **kwargs)
        if func.namespace != "aten" or "out" in kwargs:
            raise UnreadError(f"calls {func}")
        if name == "_local_scalar_dense":
            with _disable_current_modes():
                kind, (held, *_), *_ = self.value_of(args[0])
                if kind not in (Kind.CONSTANT, Kind.LENGTH):
                    raise UnreadError("takes a number that depends on the tokens into Python")
                return held.item() if kind is Kind.CONSTANT else self.length + (held.item() - 1)
        if "attention" in name or "transformer" in name or "conv" in name:
            raise UnreadError(f"uses {name}, which has no bound here")
        if name not in _KEPT_WHOLE:
            with self:
                if (parts := func.decompose(*args, **kwargs)) is not NotImplemented:
                    return parts
        result = _recurrence(*args) if name in LAYERS else func(*args, **kwargs)
        outputs = [one for one in tree_leaves(result) if isinstance(one, Tensor)]
        with _disable_current_modes():
            values: list[Value | UnreadError]
            try:
                values = [*self._results(func, args, kwargs, outputs)] if outputs else []
                values += [UnreadError(f"uses all that {name} gives")] * (
                    len(outputs) - len(values)
                )
            except UnreadError as error:  # it matters only if the answer depends on it
                values = [error] * len(outputs)
                self.numbers += [one for one in tree_leaves(args) if not isinstance(one, Tensor)]
            if func._schema.is_mutable:
                self._after_writing(args[0], values)
            else:
                self.values |= {id(one): (one, to) for one, to in zip(outputs, values, strict=True)}
        return result

    def _after_writing(self, changed: Any, values: Sequence[Value | UnreadError]) -> None:
        if not isinstance(changed, FakeTensor) or len(values) != 1:
            raise UnreadError("changes the module's own tensors")
        before = self.values.get(id(changed), (changed, None))[1]
        self.values[id(changed)] = changed, values[0]
        self._forget_aliases(changed, before, values[0])


def _in_words(expression: Any) -> str:
    return re.sub(r"\bs\d+\b", "length", str(expression))


def _fitted(value: Value, output: Tensor, layout: Any) -> Value:
    (kind, cases, *_), (axis, shape) = value, layout
    if kind is Kind.TOKENS and all(case.equal(cases[0]) for case in cases):
        kind, cases = Kind.CONSTANT, cases[:1]
    allowed = operators.COUNTS if kind is Kind.LENGTH else (*operators.FLOATS, torch.bool)
    if kind in (Kind.LENGTH, Kind.COMPUTED) and output.dtype not in allowed:
        raise UnreadError(f"computes in {output.dtype}, which a proof does not cover")
    return Value(kind, [case.reshape(shape) for case in cases], axis, output.dtype)


def _recurrence(read: Tensor, *others: Any) -> tuple[Tensor, ...]:
    """Results of the right shapes. PyTorch's own would step through the positions."""
    packed = not isinstance(others[2], bool)
    starts, both_ways = tree_leaves(others[packed]), others[-1 if packed else -2]
    outputs = read.new_empty([*read.shape[:-1], starts[0].shape[-1] * (1 + both_ways)])
    return outputs, *(read.new_empty(start.shape) for start in starts)


class _Functions(TorchFunctionMode):
    """Puts the stand-ins in place, and sees the errors that forward catches."""

    failure: Exception | None = None

    def __torch_function__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        try:
            if any(map(torch.is_autocast_enabled, ("cpu", "cuda"))):
                raise UnreadError("uses autocast, which a proof does not cover")
            if func == Tensor.data.__set__:  # type: ignore[attr-defined]
                raise UnreadError("assigns to a tensor's data")
            result = STAND_INS[func](*args, **kwargs or {}) if func in STAND_INS else None
            return func(*args, **kwargs or {}) if result is None else result
        except Exception as error:
            self.failure = self.failure or error
            raise


def _refill(container: Any, content: Any) -> None:
    container.clear()
    (container.extend if isinstance(container, list) else container.update)(content)


def _containers(module: nn.Module) -> list[Any]:
    """The attributes of each layer, and the lists and dictionaries among them."""
    held = (one for layer in module.modules() for one in (vars(layer), *vars(layer).values()))
    return [one for one in held if isinstance(one, dict | list)]


def _contents(module: nn.Module) -> list[Any]:
    every = _containers(module)
    return [one for held in every for one in (held.values() if isinstance(held, dict) else held)]


@contextmanager
def _prepared(module: nn.Module) -> Iterator[None]:
    """Python's `len` would make the length a number. And no empty tensor may stay in the module."""
    with ExitStack() as undoing:
        for held in _containers(module):
            undoing.callback(_refill, held, copy.copy(held))
        for layer in module.modules():
            names = getattr(layer.forward, "__globals__", {"len": len})
            if "len" not in names and not names["__name__"].startswith("torch."):
                names["len"] = symbolic_len
                undoing.callback(names.pop, "len")
        yield


def _failure_in_words(error: Exception) -> str:
    if isinstance(error, UnreadError):
        return str(error)
    first_line = str(error).strip().partition("\n")[0]
    return f"could not be run without data ({type(error).__name__}: {first_line:.160})"


def _finished(lowering: Lowering, output: Value, threshold: float) -> Graph:
    if output.dtype not in operators.FLOATS:
        raise UnreadError("returns its answer, and not the logits")
    slots = lowering.slots(output).ravel()
    logits = lowering.unsquashed.get(tuple(slots.tolist()))
    squashed = logits is not None and (len(slots) > 1 or threshold == 0.5)
    if threshold and not squashed:
        slots = lowering.graph.affine(slots, [[1]], -threshold)
    graph = lowering.graph.finish(
        logits if logits is not None and squashed else slots, squashed=squashed
    )
    for name in {node.operator for node in graph.nodes} - {"affine", "state", "table", *BOUNDS}:
        raise UnreadError(f"uses {name}, which has no bound here")
    return graph


def _read(
    module: nn.Module,
    spec: Specification,
    threshold: float,
    what: str,
    run: Callable[[_Operators, Tensor], Tensor],
) -> Reading:
    shapes = ShapeEnv()
    fakes = FakeTensorMode(shape_env=shapes, allow_non_fake_inputs=True, static_shapes=True)
    row = fakes.from_tensor(torch.zeros(EXAMPLE_LENGTH, dtype=torch.int64), static_shapes=False)
    seen, functions = _Operators(row.shape[0], spec), _Functions()  # type: ignore[arg-type]
    seen.know(row, Kind.TOKENS, spec.used_tokens)
    graph = doubt = None
    try:
        # In inference mode, layers reach the operators whole.
        with _prepared(module), torch.inference_mode(), fakes, seen, functions:
            output = run(seen, row)
        if functions.failure:
            raise functions.failure
        graph = _finished(seen.lowering, seen.value_of(output), threshold)
    except Exception as error:  # the user's code fails in its own ways
        doubt = _failure_in_words(error)

    conditions = [_in_words(guard.expr) for guard in shapes.guards]
    if not varies(row.shape[0]):
        doubt = "loops over the positions, or turns the length into a plain number"
    elif conditions:
        doubt = f"depends on the length, and was read only where {' and '.join(conditions):.200}"
    numbers = set(map(int, re.findall(r"\b\d+\b", str([conditions, seen.numbers]))))
    return Reading(None, f"{what} {doubt}", tuple(sorted(numbers))) if doubt else Reading(graph)


def read_forward(
    module: nn.Module, call: Callable[[Tensor], Tensor], spec: Specification, threshold: float
) -> Reading:
    """`call` takes a batch of one string to what `module` gives after its last token."""
    return _read(module, spec, threshold, "its forward", lambda _, row: call(row[None]))


def read_steps(module: Any, spec: Specification, threshold: float) -> Reading:
    """Of a module that has `start`, `step` and `output`. The step reads the string's last token."""
    start = module.start()
    parts = [start] if isinstance(start, Tensor) else list(start)
    if not all(map(torch.equal, parts, tree_leaves(module.start()))):
        return Reading(None, "its start is not the same each time")
    contents = _contents(module)

    def run(seen: _Operators, row: Tensor) -> Tensor:
        graph, before = seen.lowering.graph, [torch.empty_like(part) for part in parts]
        with _disable_current_modes():
            slots = [graph.state(numbers_of(part)) for part in parts]
            for tensor, own in zip(before, slots, strict=True):
                seen.know(tensor, Kind.COMPUTED, [own])
        after = module.step(before[0] if isinstance(start, Tensor) else tuple(before), row[-1:])
        for number, (own, part) in enumerate(zip(slots, tree_leaves(after), strict=True)):
            if (part.shape, part.dtype) != (parts[number].shape, parts[number].dtype):
                raise UnreadError("changes the shape or the type of the state")
            with _disable_current_modes():
                following = seen.lowering.slots(seen.value_of(part)).astype(int)
            graph.keep(own, following)
            graph.name("state" if len(parts) == 1 else f"state {number}", following)
        output: Tensor = module.output(after)
        if [*map(id, contents)] != [*map(id, _contents(module))]:
            raise UnreadError("keeps something in the module, outside the state")
        return output

    return _read(module, spec, threshold, "its step", run)
