"""A network's states along some strings, on their two principal axes, for a figure."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from statewise.verification.refute import probes
from statewise.verification.subject import Subject

STRINGS, LENGTH, PATH_POINTS = 30, 30, 300


def portrait(subject: Subject, counterexample: Sequence[str] | None) -> dict[str, Any]:
    """The subject must have a graph."""
    from statewise.verification.refute.evaluator import evaluator_of  # Numba is slow to import

    spec, automaton, graph = subject.spec, subject.spec.automaton, subject.graph
    assert graph
    runner, watched = evaluator_of(graph), graph.signals.get("hidden state", graph.following)

    def along(string: Sequence[int]) -> Any:
        states = runner.run(spec.tokens([string]).T, runner.start, watched)[0][:, 0]
        return np.nan_to_num(states[len(spec.frame[0]) :][: len(string)]).astype(float)

    strings = [*filter(None, probes.drawn(automaton, LENGTH, STRINGS, np.random.default_rng(0)))]
    usual = np.concatenate([*map(along, strings)])
    middle = usual.mean(axis=0)
    axes = np.linalg.svd(usual - middle, full_matrices=False)[2][:2].T
    path = along([*map(automaton.alphabet.index, counterexample or ())])
    path = path[:: -(-(-len(path) // PATH_POINTS) or 1)][::-1]
    return {
        "points": ((usual - middle) @ axes).round(3).tolist(),
        "states": [state for one in strings for state in automaton.states_along(one)],
        "path": ((path - middle) @ axes).round(3).tolist(),
    }
