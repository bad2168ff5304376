"""A user's module or function, as the subject of a verdict."""

import copy
import functools
import itertools
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.utils._pytree import tree_leaves, tree_map

from statewise.languages.automaton import Automaton
from statewise.support.errors import InputError
from statewise.verification.check.conventions import Conventions
from statewise.verification.check.graph import Reading
from statewise.verification.check.specification import Specification
from statewise.verification.code import outputs
from statewise.verification.code.calls import Call, Run, find_calls
from statewise.verification.code.watchdog import Watchdog
from statewise.verification.refute import probes
from statewise.verification.subject import NoAnswerError, Subject, subject_of_tensors

Forward = Callable[[Tensor], Any]  # from a row of token numbers to the module's output
DECLARED = ("start", "step", "output")
_IN_USE = threading.RLock()  # two calls may be given one module, or modules that share layers


@contextmanager
def evaluating(module: nn.Module) -> Iterator[None]:
    """In evaluation mode, with the embeddings as `max_norm` leaves them. Both are undone after."""
    with _IN_USE, torch.no_grad():
        modes = {layer: layer.training for layer in module.modules()}
        tables = {
            layer: layer.weight.clone()
            for layer in modes
            if isinstance(layer, nn.Embedding) and layer.max_norm is not None
        }
        try:
            for layer in [*tables] * 8:  # rounding can leave a rescaled row just too long
                rows = torch.arange(layer.num_embeddings, device=layer.weight.device)
                nn.Embedding.forward(layer, rows)
            module.eval()
            yield
        finally:
            for layer, table in tables.items():
                layer.weight.copy_(table)
            for one, training in modes.items():
                one.training = training


def copy_of(module: nn.Module) -> nn.Module:
    """Tensors that a call left in it, such as its last state, are copied without their history."""
    left = (one for layer in module.modules() for one in tree_leaves(vars(layer)))
    cut = {id(one): one.detach().clone() for one in left if getattr(one, "grad_fn", None)}
    try:
        with _IN_USE:
            return copy.deepcopy(module, cut)
    except Exception as error:
        raise InputError(f"the module could not be copied: {error!s:.200}") from error


def _only_call(name: str, run: Run, asked: Specification, watchdog: Watchdog) -> Call:
    try:
        return Call(name, run, asked, watchdog).settle()
    except NoAnswerError as error:
        raise InputError(f"{name} gave no answer: {error}") from error.__cause__


def _layers_along(
    module: nn.Module, call: Call, tokens: NDArray[np.int64]
) -> dict[str, NDArray[Any]]:
    """The outputs of its own layers, and of those in a list, that have a row for each position."""
    found: dict[str, list[Tensor]] = {}
    with ExitStack() as hooks:
        for name, layer in module.named_modules():
            if re.fullmatch(r"\w+(\.(layers\.)?\d+)?", name):
                seen = found[name] = []
                hooks.enter_context(
                    layer.register_forward_hook(lambda *given, seen=seen: seen.append(given[-1]))
                )
        call.logits(tokens)
    length, rows = tokens.shape[1], {}
    for name, results in found.items():
        with suppress(NoAnswerError, StopIteration, RuntimeError):
            every = torch.stack(list(map(outputs.tensor_in, results)))
            axis = next(axis for axis, size in enumerate(every.shape) if size == length)
            rows[name] = outputs.as_numbers(every.movedim(axis, 0).reshape(length, -1))
    return rows


def _of_call(
    module: nn.Module, call: Call, name: str, read: Callable[[], Reading], *assumptions: str
) -> Subject:
    meaning = [f"its one output is compared with {call.threshold:.3g}"] * bool(call.threshold)
    return Subject(
        call.spec,
        call.logits,
        name,
        read,
        [*assumptions, *meaning],
        quadratic=call.quadratic,
        layers=functools.partial(_layers_along, module, call),
        module=module,
    )


def _same_answers(one: NDArray[Any], other: NDArray[Any]) -> bool:
    """`other` are logits, and `one` may be those, their probabilities, or the logs of those."""
    if one.shape != other.shape:
        return False
    logits = torch.from_numpy(other).double()
    squashed = [
        logits.sigmoid(),
        logits.sigmoid() - 0.5,
        logits.softmax(-1),
        logits.log_softmax(-1),
    ]
    return any(outputs.agree(one, form.numpy()) for form in [logits, *squashed])


def _probed(logits: Callable[[Any], NDArray[Any]], spec: Specification) -> NDArray[Any]:
    return np.array([logits(spec.tokens([one]))[0, -1] for one in probes.telling(spec.automaton)])


def _with_weights(subject: Subject, module: nn.Module) -> Subject:
    """Its state_dict may read as a plain recogniser. That guides a search, if the two agree."""
    layers = (one for one in module.modules() if isinstance(one, nn.RNN | nn.RNNCell))
    conventions = replace(
        subject.spec.conventions, nonlinearity=next((one.nonlinearity for one in layers), "tanh")
    )
    with suppress(AttributeError, InputError):  # a module may keep more than tensors in there
        plain = subject_of_tensors(module.state_dict(), subject.spec.automaton, conventions)
        if _same_answers(_probed(subject.logits, subject.spec), _probed(plain.logits, plain.spec)):
            own = [one for one in plain.assumptions if "max_norm" not in one]
            return replace(subject, network=plain.network, assumptions=[*own, *subject.assumptions])
    return subject


def _confirmed(reading: Reading, call: Call) -> Reading:
    """A last guard against a fault in the reading: the graph must give what the module does."""
    from statewise.verification.refute.evaluator import evaluator_of

    if reading.graph:
        runner = evaluator_of(reading.graph)
        ours = _probed(lambda tokens: runner.run(tokens.T, runner.start)[0][-1:], call.spec)
        if not _same_answers(_probed(call.logits, call.spec), ours.astype(float)):
            return Reading(None, "its graph, as read, does not give the module's own outputs")
    return reading


def _stepping(module: Any) -> Run:
    def run(tokens: Tensor) -> Tensor:
        def for_each(part: Tensor) -> Tensor:
            return part.expand(len(tokens), *part.shape[1:]).clone()

        start, found = module.start(), []
        state = for_each(start) if isinstance(start, Tensor) else tuple(map(for_each, start))
        for position in tokens.unbind(1):
            state = module.step(state, position)
            found.append(module.output(tree_map(torch.clone, state)))
        return torch.stack(found, 1)

    return run


def _declared(module: nn.Module, asked: Specification, watchdog: Watchdog) -> Subject:
    name = "the module's start, step and output"
    call = _only_call(name, _stepping(module), asked, watchdog)
    if type(module).forward is not nn.Module.forward:
        others: Sequence[Call] = ()
        with suppress(InputError):
            others = [
                one for one, *_ in find_calls(module, asked.automaton, asked.conventions, watchdog)
            ]
        if others and not any(
            _same_answers(one.seen, call.seen) or _same_answers(call.seen, one.seen)
            for one in others
        ):
            raise InputError(
                f"the module's forward disagrees with its {', '.join(DECLARED)} on short strings"
            )

    def read() -> Reading:
        from statewise.verification.check.forward import read_steps  # slow to import

        return _confirmed(read_steps(module, call.spec, call.threshold), call)

    return _of_call(module, call, name, read)


def subject_of_module(
    module: nn.Module,
    automaton: Automaton,
    conventions: Conventions,
    forward: Forward | None,
    watchdog: Watchdog,
) -> Subject:
    asked = Specification.of_any_size(automaton, conventions)
    if forward:
        call = _only_call("forward=", lambda tokens: forward(tokens.squeeze(0)), asked, watchdog)
        unread = Reading(None, "what forward= does at every length cannot be read")
        return _with_weights(_of_call(module, call, "the module", lambda: unread), module)
    if all(
        callable(getattr(module, name, None)) and name not in module._modules
        for name in DECLARED[:2]
    ) and callable(getattr(module, "output", None)):
        return _declared(module, asked, watchdog)
    alike = find_calls(module, automaton, conventions, watchdog)
    first = next(alike)
    known = [first]  # a repair reads it again

    def read() -> Reading:
        from statewise.verification.check.forward import read_forward  # slow to import
        from statewise.verification.check.lowering import ACROSS_THE_BATCH

        # A network with no memory gives the same when its string is taken for a batch.
        for calls in itertools.chain(known[:], alike):
            known[:] = [calls]
            # Where lengths are optional, it must be the same network with them and without.
            readings = [
                read_forward(module, one.last_outputs, one.spec, one.threshold) for one in calls
            ]
            found = next((one for one in readings if one.doubt), readings[0])
            if len({one.graph and one.graph.digest() for one in readings}) > 1 and not found.doubt:
                return Reading(None, "its forward is another network when it is given lengths")
            if ACROSS_THE_BATCH not in str(found.doubt):
                break
        return _confirmed(found, calls[0])

    called = f"it is called with {first[0].name}, in evaluation mode and on one string at a time"
    return _with_weights(_of_call(module, first[0], "the module", read, called), module)


def subject_of_function(
    function: Callable[[list[str]], Any],
    automaton: Automaton,
    conventions: Conventions,
    watchdog: Watchdog,
) -> Subject:
    """It gives True or False, a machine's class, or a row of logits."""

    def answer(tokens: Sequence[int]) -> NDArray[Any]:
        symbols = [automaton.alphabet[token] for token in tokens]
        given = watchdog.call("the function", len(symbols), function, symbols)
        found = np.ravel(given.tolist() if hasattr(given, "tolist") else given)
        if (
            found.dtype.kind not in "biuf"
            or (len(found) == 1 and found.dtype.kind == "f")
            or (len(found) == 1 and not automaton.classes and found[0] not in (0, 1))
        ):
            raise InputError(
                "the function must return True or False, a machine's class or a row of logits, "
                f"and it gave {given!r:.80}"
            )
        return outputs.one_hot(found, automaton.class_count) if len(found) == 1 else found

    spec = Specification(automaton, conventions, len(answer([0])))
    unread = Reading(None, "a function shows no weights")
    return Subject(
        spec,
        lambda tokens: np.array([[answer(row)] for row in tokens.tolist()], float),
        "the function",
        lambda: unread,
    )
