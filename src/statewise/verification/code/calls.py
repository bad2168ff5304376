"""Find how to call a module, on evidence. A wrong guess would refute a network that is right."""

import inspect
import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from statewise.languages.automaton import Automaton
from statewise.support.errors import InputError
from statewise.verification.check.conventions import Conventions
from statewise.verification.check.specification import Specification
from statewise.verification.code import outputs
from statewise.verification.code.watchdog import HungError, Watchdog
from statewise.verification.refute import probes
from statewise.verification.subject import NoAnswerError

Run = Callable[[Tensor], Any]  # from [string, position] to what the user's code returns
_LEAD = 10  # a convolution without padding takes no string that is shorter than its kernel
_ADVICE = "Say how to call it with forward=, or give it start, step and output"


class Call:
    """One way of calling the code, which gave outputs that fit what is asked."""

    def __init__(
        self, name: str, run: Run, asked: Specification, watchdog: Watchdog, lead: int = 0
    ) -> None:
        """`lead` symbols lengthen the trial strings, for code that takes no short ones."""
        self.name, self._run, self._watchdog, self._lead = name, run, watchdog, lead
        self.trials = [(0,) * lead + string for string in probes.telling(asked.automaton)]
        self._arranged: Callable[..., NDArray[Any]] | None = None
        self.threshold, self.quadratic = 0.0, False
        tokens = [asked.tokens([string]) for string in self.trials]
        first, second = map(self._output, tokens[:2])
        self.layout = outputs.Layout.of(first, second, (tokens[0].size, tokens[1].size))
        count, self._classes = self.layout.outputs, 0
        if count == 1 and outputs.is_answer(first):
            count = self._classes = asked.automaton.class_count
        try:
            self.spec = Specification(asked.automaton, asked.conventions, count)
        except InputError as error:
            raise NoAnswerError(f"its output has shape {list(first.shape)}: {error}") from None
        self.seen = np.array([self._single(one)[-1] for one in tokens])
        # A module that takes the string for a batch gives what it would on the last token alone.
        by_last = {one[0, -1]: row for one, row in zip(tokens, self.seen, strict=True)}
        alone = np.array([by_last[one[0, -1]] for one in tokens])
        self.remembers = not np.allclose(self.seen, alone, 1e-6, 1e-7, equal_nan=True)

    def _output(self, tokens: NDArray[np.int64]) -> Tensor:
        returned = self._watchdog.call("it", tokens.shape[1], self._run, torch.from_numpy(tokens))
        return outputs.tensor_in(returned)

    def _single(self, tokens: NDArray[np.int64]) -> NDArray[Any]:
        output, length = self._output(tokens), tokens.shape[1]
        return outputs.as_numbers(
            self._watchdog.call("its output", length, self.layout.rows, output, length)
        )

    def last_outputs(self, tokens: Tensor) -> Tensor:
        """Of one string, as tensors, for the reading of its forward."""
        return self.layout.rows(outputs.tensor_in(self._run(tokens)), tokens.shape[1])[-1]

    def settle(self) -> "Call":
        """Learn what only the chosen call needs: batches, cost, and a lone output's meaning."""
        rng, symbols = np.random.default_rng(0), len(self.spec.automaton.alphabet)
        tokens = self.spec.tokens(rng.integers(symbols, size=(4, 5 + self._lead)))
        singles = np.array([self._single(row[None]) for row in tokens])
        if not outputs.agree(self._single(tokens[:1]), singles[0]):
            raise InputError(
                "the module gives other outputs each time that it reads the same string. If it "
                "keeps its state between calls, clear that in a function given as forward="
            )
        with suppress(NoAnswerError):
            self._arranged = outputs.arrangement(self._output(tokens), singles)
        last = np.nan
        with suppress(NoAnswerError), outputs.Watcher() as watcher:
            longer = self.spec.tokens(rng.integers(symbols, size=(1, outputs.SEEN_LENGTH)))
            last = self._single(longer)[-1, 0]
        self.quadratic = watcher.quadratic
        if self.layout.outputs == 1 and not self._classes:
            self.threshold = watcher.threshold(last, np.append(singles, self.seen))
        return self

    def logits(self, tokens: NDArray[np.int64]) -> NDArray[Any]:
        if self._arranged and min(tokens.shape) > 1:
            found = self._watchdog.call(
                "its output", tokens.shape[1], self._arranged, self._output(tokens), *tokens.shape
            )
        else:
            found = np.array([self._single(row[None]) for row in tokens])
        return outputs.one_hot(found, self._classes) if self._classes else found - self.threshold

    def is_right_on_short_strings(self) -> bool:
        automaton = self.spec.automaton
        shortest = probes.all_short(automaton, 14 + len(automaton.alphabet))
        return all(
            self.spec.margins(
                self.logits(self.spec.tokens([one]))[0, -1], automaton.state_after(one)
            )
            > 0
            for one in self.trials + ([] if self._lead else shortest)
        )


def _encodings(module: nn.Module, inputs: int) -> dict[str, Callable[[Tensor], Tensor]]:
    like = next((one for one in module.parameters() if one.is_floating_point()), torch.zeros(1))
    ways: dict[str, Callable[[Tensor], Tensor]] = {"tokens": lambda tokens: tokens.to(like.device)}
    # A first layer that is wider than the inputs named may have room for others.
    first = next(
        (
            one
            for one in module.modules()
            if isinstance(one, nn.RNNBase | nn.RNNCellBase | nn.Linear)
        ),
        None,
    )
    wider = getattr(first, "input_size", getattr(first, "in_features", 0))
    for width in [inputs, *[wider] * (wider > inputs)]:
        name = "one-hot" if width == inputs else f"one-hot-of-{width}"
        ways[name] = lambda tokens, width=width: nn.functional.one_hot(tokens, width).to(like)  # type: ignore[misc]
    ways["column-of-floats"] = lambda tokens: tokens[..., None].to(like)
    return ways | {"floats": lambda tokens: tokens.to(like)}


def _second_arguments(module: nn.Module) -> Iterator[dict[str, Callable[[Tensor], list[Any]]]]:
    """In the order in which they are tried."""
    yield {"": lambda tokens: []}
    yield {"with-lengths": lambda tokens: [torch.full(tokens.shape[:1], tokens.shape[1])]}
    if start := getattr(module, "init_hidden", None) or getattr(module, "initHidden", None):
        sized = bool(inspect.signature(start).parameters)
        yield {"with-init_hidden": lambda tokens: [start(*tokens.shape[:1] * sized)]}
    yield {"with-None": lambda tokens: [None]}
    yield {
        f"with-a-{truth}-mask": lambda tokens, truth=truth: [torch.full(tokens.shape, truth)]  # type: ignore[misc]
        for truth in (True, False)
    }


_LAYOUTS: dict[str, Callable[[Tensor], Tensor]] = {
    "batch-first": lambda inputs: inputs,
    "time-first": lambda inputs: inputs.transpose(0, 1).contiguous(),
    "unbatched": lambda inputs: inputs.squeeze(0),
}


def _run_of(module: nn.Module, encode: Any, lay_out: Any, more: Any) -> Run:
    return lambda tokens: module(lay_out(encode(tokens)), *more(tokens))


def find_calls(
    module: nn.Module, automaton: Automaton, conventions: Conventions, watchdog: Watchdog
) -> Iterator[list[Call]]:
    """Calls that give the same outputs. Each list has one, and its twin if lengths are optional."""
    asked = Specification.of_any_size(automaton, conventions)
    encodings, wanted = _encodings(module, len(asked.inputs)), set((conventions.call or "").split())
    failures: list[tuple[bool, str]] = []

    def tried(encoding: str, layout: str, second: str, more: Any, lead: int = 0) -> Call | None:
        name = f"{encoding} {layout} {second}".strip()
        try:
            run = _run_of(module, encodings[encoding], _LAYOUTS[layout], more)
            return Call(name, run, asked, watchdog, lead) if wanted <= set(name.split()) else None
        except HungError as error:
            raise InputError(f"the module hangs: called with {name}, {error}") from None
        except NoAnswerError as error:
            failures.append((" raised " in str(error), f"called with {name}, {error}"))
            return None

    tiers, found = list(_second_arguments(module)), list[Call]()
    for lead, tier in itertools.product((0, _LEAD), tiers):
        if lead and found and tier is tiers[0]:
            break
        forms = itertools.product(encodings, _LAYOUTS, tier.items())
        found += filter(
            None, (tried(way, layout, second, more, lead) for way, layout, (second, more) in forms)
        )
        if any(call.remembers for call in found):
            break
    if not found:
        told = min(
            failures,
            key=lambda one: one[0],
            default=(0, f"no way of calling it is named {conventions.call!r}"),
        )[1]
        raise InputError(f"the module could not be called: {told}. {_ADVICE}")
    for call in _chosen(module, found):
        _check_inputs(module, call)
        encoding, layout, *second = call.name.split()
        twin = None if second else tried(encoding, layout, *next(iter(tiers[1].items())))
        yield [call, twin.settle()] if twin and outputs.agree(twin.seen, call.seen) else [call]


def _chosen(module: nn.Module, found: list[Call]) -> Iterator[Call]:
    remembering = [call for call in found if call.remembers]
    if (
        not remembering
        and len(inspect.signature(module.forward).parameters) > 1
        and all(call.layout.axis is not None for call in found)
    ):
        raise InputError(f"the module seems to take one step, and not a whole string. {_ADVICE}")
    groups: list[list[Call]] = []
    for call in remembering or found:
        alike = next((one for one in groups if outputs.agree(call.seen, one[0].seen)), None)
        groups.append([call]) if alike is None else alike.append(call)
    right = [
        one for one in groups if len(groups) == 1 or one[0].settle().is_right_on_short_strings()
    ]
    if len(right) != 1:
        choices = " or ".join(f'--call "{one[0].name}"' for one in right or groups)
        raise InputError(
            f"the module can be called in ways that give different outputs. Choose {choices}"
        )
    return (call.settle() for call in right[0])


def _check_inputs(module: nn.Module, call: Call) -> None:
    """If it has inputs that were not named, the symbols may be any of them."""
    count, name = len(call.spec.inputs), ""
    if call.name.startswith("one-hot-of"):
        name = f"the module has {call.name.split()[0].rpartition('-')[2]} inputs"
    for title, layer in module.named_modules():
        if isinstance(layer, nn.Embedding) and layer.num_embeddings > count:
            read: list[Tensor] = []
            tokens = call.spec.tokens(call.trials[1:2])
            with layer.register_forward_pre_hook(lambda _, given, read=read: read.append(given[0])):
                call.logits(tokens)
            if any(one.flatten().tolist() == tokens[0].tolist() for one in read):
                name = f"{title}.weight has {layer.num_embeddings} inputs"
    if name and not call.is_right_on_short_strings():
        raise InputError(
            f"{name}, which does not fit {count} symbols. If some are padding, start or end "
            "symbols, name each input in order with --inputs"
        )
