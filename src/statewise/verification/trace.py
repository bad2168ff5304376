"""A network's states and gates along one string, from its graph."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from statewise.languages.automaton import String
from statewise.languages.minimal_pairs import minimal_pair_of
from statewise.languages.predicate import Predicate
from statewise.networks.traces import strongest_unit
from statewise.support.errors import InputError
from statewise.verification.refute.evaluator import Evaluator, evaluator_of
from statewise.verification.subject import Subject


def _carrier(runner: Evaluator, read: NDArray[np.int64], twin: NDArray[np.int64]) -> Any:
    """As `networks.traces.carrier`. It needs as many units in each part of the state."""
    graph, place = runner.graph, int(np.flatnonzero(read != twin)[0])
    sizes = {len(slots) for slots in graph.signals.values()}
    if len(sizes) != 1 or (cut := (place + len(read)) // 2 + 1) >= len(read):
        return None
    units = [
        np.isin(graph.following, [one[unit] for one in graph.signals.values()])
        for unit in range(*sizes)
    ]
    own, other = (
        torch.from_numpy(runner.run(one[:cut], runner.start)[1].copy()) for one in (read, twin)
    )

    def output(state: torch.Tensor) -> torch.Tensor:
        return torch.from_numpy(runner.run(read[cut:], state.numpy())[0][-1, 0].copy())

    found = strongest_unit(output, own, other, torch.from_numpy(np.array(units)))
    return found and {"unit": found[0], "share": found[1], "from": place}


def trace(subject: Subject, string: String) -> dict[str, Any]:
    """What a heat map shows. The units of a stack are numbered layer after layer."""
    spec, tokens = subject.spec, subject.spec.tokens([string]).T
    if graph := subject.graph:
        runner, regular = evaluator_of(graph), not isinstance(spec.automaton, Predicate)
        twin = minimal_pair_of(spec.automaton, string) if regular else None
        watched = graph.signals or {"output": graph.nodes[-1].slots}
        signals = {
            name: runner.run(tokens, runner.start, one)[0][:, 0] for name, one in watched.items()
        }
        carrier = twin and _carrier(runner, tokens, spec.tokens([twin]).T)
    else:
        signals, carrier = subject.layers(tokens.T), None
    if not signals:
        raise InputError(f"there is nothing to draw: {subject.reading.doubt}")
    numbers = {
        name: np.where(np.isfinite(one), one.astype(float).round(3), np.array(None))
        for name, one in signals.items()
    }
    return {
        "signals": {name: one.T.tolist() for name, one in numbers.items()},
        "carrier": carrier,
        "symbols": [spec.inputs[token] for token in tokens[:, 0]],
    }
