"""Find how to call a user's `nn.Module`, and confirm that it computes what we read from it."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from statewise.languages.automaton import String
from statewise.networks.arithmetic import fixed_arithmetic
from statewise.support.errors import InputError
from statewise.verification import probes
from statewise.verification.question import Question

Forward = Callable[[Tensor], Any]  # from a row of token numbers to the module's output
TOLERANCE = 2e-3
SHORT_PROBES, LONG_PROBES = 14, (12, 40, 300)


def nonlinearity_of(module: nn.Module) -> str:
    layers = (layer for layer in module.modules() if isinstance(layer, nn.RNN | nn.RNNCell))
    return next((str(layer.nonlinearity) for layer in layers), "tanh")


def _usual_calls(module: nn.Module, question: Question) -> Iterator[Forward]:
    """Tokens or their encodings; batch first, time first or unbatched; with lengths or without."""
    like = next(module.parameters())
    encodings: list[Callable[[Tensor], Tensor]] = [lambda tokens: tokens.to(like.device)]
    if question.encoding != "embedding":
        encodings += [
            lambda tokens: question.network.inputs[tokens].to(like),
            lambda tokens: tokens.to(like),
        ]

    def call(encode: Callable[[Tensor], Tensor], axis: int | None, lengths: bool) -> Forward:
        def forward(tokens: Tensor) -> Any:
            inputs = encode(tokens) if axis is None else encode(tokens).unsqueeze(axis)
            return module(inputs, *[torch.tensor([len(tokens)])] * lengths)

        return forward

    return itertools.starmap(call, itertools.product(encodings, (0, 1, None), (False, True)))


def _last_outputs(output: Any, count: int) -> Tensor:
    """The `count` numbers given after the last token, also if there are some after every token."""
    tensor: Tensor = output[0] if isinstance(output, tuple | list) else output
    return tensor.detach().reshape(-1, count)[-1].double().cpu()


def _view(outputs: Tensor, probabilities: bool) -> float:
    """Above zero for class 1. Logits and log-probabilities give the score itself."""
    if len(outputs) == 2:
        return float(outputs[1] - outputs[0])
    return float(2 * outputs[0] - 1 if probabilities else outputs[0])


@fixed_arithmetic()  # on a busy machine, several threads make tiny calls very slow
def confirmed_answers(
    module: nn.Module, question: Question, forward: Forward | None
) -> Callable[[String], bool]:
    """The module's own answers, through the first way of calling it that matches our reading."""
    automaton, rng = question.automaton, np.random.default_rng(0)
    strings = probes.all_short(automaton, SHORT_PROBES + len(automaton.alphabet))
    strings += [one for length in LONG_PROBES for one in probes.drawn(automaton, length, 6, rng)]
    scores = np.array([question.network.score(question.tokens(string)) for string in strings])
    count = question.network.head.out_features

    def outputs_of(call: Forward, string: String) -> Tensor:
        with torch.no_grad():
            return _last_outputs(call(torch.tensor(question.tokens(string))), count)

    closest: tuple[int, str] | None = None
    failure = ""
    for call in [forward] if forward else _usual_calls(module, question):
        try:
            outputs = [outputs_of(call, string) for string in strings]
        except Exception as error:  # a wrong guess fails in whatever way the user's code does
            failure = f"{type(error).__name__}: {error}"
            continue
        for probabilities, expected in (False, scores), (True, np.tanh(scores / 2)):
            seen = np.array([_view(one, probabilities) for one in outputs])
            differs = ~np.isclose(
                seen, expected, rtol=TOLERANCE, atol=TOLERANCE * min(1, abs(expected).max())
            )
            if not differs.any():
                accept_class = question.conventions.accept_class
                return lambda string: (
                    (_view(outputs_of(call, string), probabilities) > 0) == accept_class
                )
            first = int(differs.argmax())
            text = automaton.spell(strings[first])
            mismatch = (
                int(differs.sum()),
                f"on {text:.60} it gives {seen[first]:.4g}, and our reading {expected[first]:.4g}",
            )
            closest = min(closest or mismatch, mismatch)
    if closest:
        raise InputError(
            f"the module's forward does not match our reading of its weights: {closest[1]}. We "
            f"assumed: {'; '.join(question.assumptions())}. To search without reading the weights, "
            "pass a function from a list of symbols to a bool"
        )
    raise InputError(f"the module could not be called ({failure:.200}). Say how, with forward=")
