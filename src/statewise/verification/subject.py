"""What is judged: a network that can be run on strings, and perhaps read as a graph."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

from statewise.languages.automaton import Automaton, String
from statewise.networks.checkpoints import open_checkpoint
from statewise.networks.recogniser import Recogniser
from statewise.networks.state_dicts import read_network
from statewise.support.errors import InputError
from statewise.verification.check.conventions import Conventions
from statewise.verification.check.graph import Graph, Reading
from statewise.verification.check.layers import graph_of
from statewise.verification.check.specification import Specification

# From [string, position] to [string, position, output], with every position or only the last.
Logits = Callable[[NDArray[np.int64]], NDArray[Any]]


class NoAnswerError(InputError):
    """The user's code raised an error on a string, or did not return."""


@dataclass(frozen=True)
class Subject:
    spec: Specification
    logits: Logits
    name: str  # what a verdict is about
    read: Callable[[], Reading]
    assumptions: Sequence[str] = ()
    network: Recogniser | None = None  # its weights as they read without its code, if they do
    is_code: bool = True  # the user's own, which is slow to read and may do anything
    quadratic: bool = False  # its memory grows with the square of the length
    # For code that has no graph: what each of its layers gives along a string, [position, unit].
    layers: Callable[[NDArray[np.int64]], dict[str, NDArray[Any]]] = lambda _: {}
    module: nn.Module | None = None

    @cached_property
    def reading(self) -> Reading:
        return self.read()

    @cached_property
    def graph(self) -> Graph | None:
        """For a search. Only one that the reading gave is known to be the network."""
        if self.reading.graph or not self.network:
            return self.reading.graph
        return graph_of(self.network, self.spec.used_tokens)

    def after(self, string: String) -> NDArray[Any]:
        """The outputs, from that string alone."""
        found: NDArray[Any] = self.logits(self.spec.tokens([string]))[0, -1]
        return found

    def margin(self, string: String, spec: Specification | None = None) -> float:
        spec = spec or self.spec
        return float(spec.margins(self.after(string), spec.automaton.state_after(string)))

    def after_nothing(self) -> NDArray[Any] | None:
        """Most code cannot be run on the empty string."""
        if self.spec.frame[0] or self.spec.frame[1]:
            return self.after(())
        return self.network.at_start() if self.network else None


def subject_of_tensors(
    tensors: Mapping[str, Tensor], automaton: Automaton, conventions: Conventions
) -> Subject:
    conventions.check(automaton.alphabet)
    tokens, predicts = (
        len(conventions.inputs or automaton.alphabet),
        conventions.task == "next-symbol",
    )
    network, assumptions, summary, tie = read_network(
        tensors, tokens, conventions.nonlinearity, predicts
    )
    spec = Specification(automaton, conventions, network.head.out_features, tie)

    def read() -> Reading:
        return Reading(graph_of(network, spec.used_tokens))

    name = f"the network as read ({summary})"
    return Subject(spec, network.logits, name, read, assumptions, network, is_code=False)


def with_recorded_inputs(
    conventions: Conventions, recorded: tuple[str, ...] | None, automaton: Automaton
) -> Conventions:
    """Our own files know the order of their inputs."""
    if recorded and not conventions.inputs and set(recorded) == set(automaton.alphabet):
        return replace(conventions, inputs=recorded)
    return conventions


def subject_of_file(path: Path, automaton: Automaton, conventions: Conventions) -> Subject:
    try:
        tensors, recorded, passed_over, *_ = open_checkpoint(path)
        conventions = with_recorded_inputs(conventions, recorded, automaton)
        subject = subject_of_tensors(tensors, automaton, conventions)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    notes = [f"these are notes on training: {', '.join(passed_over):.200}"] * bool(passed_over)
    return replace(subject, assumptions=[*subject.assumptions, *notes])
