"""Find how to call a user's `nn.Module`, and whether it computes what we read from its weights."""

import itertools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from statewise.languages.automaton import String
from statewise.support.errors import InputError
from statewise.verification.check.operators import ACROSS_THE_BATCH
from statewise.verification.check.specification import Specification, answer_of
from statewise.verification.refute import probes
from statewise.verification.refute.refuters import Accepts, NoAnswerError, Original

Forward = Callable[[Tensor], Any]  # from a row of token numbers to the module's output
TOLERANCE = 2e-3
SHORT_PROBES, LONG_PROBES = 14, (12, 40)
SQUASHED_MARGIN = 2.0**-16  # a score nearer to zero may round to a probability of exactly a half
_IN_USE = threading.RLock()  # two calls may be given one module, or modules that share layers


class _Call(NamedTuple):
    outputs: Callable[[Tensor], Tensor]  # after the last token
    probabilities: bool


def nonlinearity_of(module: nn.Module) -> str:
    layers = (layer for layer in module.modules() if isinstance(layer, nn.RNN | nn.RNNCell))
    return next((str(layer.nonlinearity) for layer in layers), "tanh")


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


def _usual_calls(module: nn.Module, spec: Specification) -> Iterator[tuple[Forward, Forward]]:
    """Tokens or encodings; batch first, time first or unbatched; without lengths, and with."""
    like = next(module.parameters())
    encodings: list[Callable[[Tensor], Tensor]] = [lambda tokens: tokens.to(like.device)]
    if spec.encoding != "embedding":
        encodings += [
            lambda tokens: spec.network.inputs[tokens].to(like),
            lambda tokens: tokens.to(like),
        ]

    def call(encode: Callable[[Tensor], Tensor], axis: int | None, lengths: bool) -> Forward:
        def forward(tokens: Tensor) -> Any:
            inputs = encode(tokens) if axis is None else encode(tokens).unsqueeze(axis)
            return module(inputs, *[torch.tensor([tokens.shape[0]])] * lengths)

        return forward

    for form in itertools.product(encodings, (0, 1, None)):
        yield call(*form, False), call(*form, True)


def _last_outputs(call: Forward, count: int) -> Callable[[Tensor], Tensor]:
    """The `count` numbers given after the last token, also if there are some after every token."""

    def outputs(tokens: Tensor) -> Tensor:
        output = call(tokens)
        tensor: Tensor = output[0] if isinstance(output, tuple | list) else output
        return tensor.detach().reshape(-1, count)[-1]

    return outputs


def _score(outputs: Tensor, probabilities: bool) -> float:
    """Above zero for class 1. Logits and log-probabilities give the score itself."""
    first, *second = map(float, outputs.tolist())
    return second[0] - first if second else 2 * first - 1 if probabilities else first


class _Probes:
    """Short strings, on which a way of calling the module must give what our reading does."""

    def __init__(self, spec: Specification) -> None:
        self._spec, automaton, rng = spec, spec.automaton, np.random.default_rng(0)
        strings = probes.all_short(automaton, SHORT_PROBES + len(automaton.alphabet))
        self._strings = strings + [
            one for n in LONG_PROBES for one in probes.drawn(automaton, n, 6, rng)
        ]
        self._scores = np.array([spec.network.score(spec.tokens(one)) for one in self._strings])
        self._mismatches: list[tuple[int, str]] = []
        self._failure = ""

    def matched(self, guess: Forward) -> _Call | None:
        spec, scores = self._spec, self._scores
        call = _last_outputs(guess, spec.network.head.out_features)
        try:
            outputs = [call(torch.tensor(spec.tokens(string))) for string in self._strings]
        except Exception as error:  # a wrong guess fails in whatever way the user's code does
            self._failure = f"{type(error).__name__}: {error}"
            return None
        for probabilities, expected in (False, scores), (True, np.tanh(scores / 2)):
            seen = np.array([_score(one, probabilities) for one in outputs])
            slack = TOLERANCE * min(1, abs(expected).max())
            # A NaN says nothing of the call. It is a wrong answer, which the search then shows.
            differs = ~np.isclose(seen, expected, TOLERANCE, slack) & ~np.isnan(seen)
            if not differs.any():
                return _Call(call, probabilities)
            at = int(differs.argmax())
            text = spec.automaton.spell(self._strings[at])
            words = f"on {text:.60} it gives {seen[at]:.4g}, and our reading {expected[at]:.4g}"
            self._mismatches.append((int(differs.sum()), words))
        return None

    def refusal(self) -> InputError:
        if not self._mismatches:
            return InputError(
                f"the module could not be called ({self._failure:.200}). Say how, with forward="
            )
        return InputError(
            "the module's forward does not match our reading of its weights: "
            f"{min(self._mismatches)[1]}. We assumed: {'; '.join(self._spec.assumptions())}. "
            "For the search alone, pass a function from a list of symbols to a bool"
        )


def _answers(call: _Call, spec: Specification) -> Accepts:
    def accepts(string: String) -> bool | None:
        try:
            outputs = call.outputs(torch.tensor(spec.tokens(string)))
        except Exception as error:
            message = f"On a string of length {len(string):,} it raises {error!r:.200}."
            raise NoAnswerError(message) from error
        return answer_of(_score(outputs, call.probabilities), spec.conventions.accept_class)

    return accepts


def _read(module: nn.Module, call: _Call, spec: Specification) -> tuple[Specification, Original]:
    accepts, network = _answers(call, spec), spec.network

    from statewise.verification.check.forward import read_forward  # slow to import

    tokens = [*spec.symbol_tokens, *spec.frame[0], *spec.frame[1]]
    doubt, squashed, lengths = read_forward(module, call.outputs, network, tokens)
    if network.head.out_features == 1 and squashed != call.probabilities:
        doubt = doubt or "it is not clear whether its output is a logit or a probability"
    if doubt:
        return spec, Original(accepts, doubt, lengths)
    read = "its forward was read for every length, in evaluation mode and on one string at a time"
    margin, layout = SQUASHED_MARGIN * squashed, [*spec.layout, read]
    return replace(spec, layout=layout, guesses=(), margin=margin), Original(accepts)


def examine(
    module: nn.Module, spec: Specification, forward: Forward | None
) -> tuple[Specification, Original]:
    """The module's own answers, and any doubt that they are always those of our reading."""
    trial = _Probes(spec)
    for guesses in [[forward]] if forward else _usual_calls(module, spec):
        if not (calls := list(filter(None, map(trial.matched, guesses)))):
            continue
        if forward:
            doubt = "what forward= does at every length cannot be read"
            return spec, Original(_answers(calls[0], spec), doubt)
        # Where lengths are optional, the module must be right both with them and without.
        readings = [_read(module, call, spec) for call in calls]
        found = max(readings, key=lambda one: (bool(one[1].doubt), one[0].margin))
        # A network with no memory also matches when its string is taken for a batch.
        if ACROSS_THE_BATCH not in str(found[1].doubt):
            return found
    raise trial.refusal()
