"""Why a network cannot be repaired, or was not."""

import numpy as np

from statewise.languages.automaton import Automaton
from statewise.verification.check.dynamics import too_large
from statewise.verification.check.graph import Graph
from statewise.verification.repair.search import Search
from statewise.verification.subject import Subject

MOST_STATES, MOST_VALUES = 1000, 2**24
POORLY = 0.95


def _is_affine(graph: Graph) -> bool:
    """Is the next state A(token) @ state + b(token)?"""
    degrees = (graph.owners == 0).astype(int)
    for node in graph.nodes[1:]:
        found = [int(degrees[slots].max()) for slots in node.inputs]
        if node.operator == "multiply":
            degrees[node.slots] = sum(found)
        elif node.operator in ("affine", "add", "negate", "choose"):
            degrees[node.slots] = max(*found, 2 * found[0] * (node.operator == "choose"))
        else:
            degrees[node.slots] = 2 * any(found)
    return bool(degrees[graph.following].max() <= 1)


def _remembers_for_ever(automaton: Automaton) -> bool:
    """Can strings of any length leave two states apart? If not, a bounded suffix decides."""
    apart = ~np.eye(len(automaton.transitions), dtype=bool)
    while True:
        still = np.any([apart[np.ix_(to, to)] for to in np.transpose(automaton.transitions)], 0)
        if np.array_equal(still, apart):
            return bool(apart.any())
        apart = still


def obstacle(subject: Subject) -> str | None:
    """What rules a repair out before it starts."""
    graph, spec = subject.reading.graph, subject.spec
    if not graph:
        return f"only what can be proved can be repaired, and {subject.reading.doubt}"
    states, symbols = len(spec.automaton.transitions), len(spec.automaton.alphabet)
    if states > MOST_STATES or states * symbols * len(graph.owners) > MOST_VALUES:
        return (
            f"a repair takes up to {MOST_STATES:,} states, and {MOST_VALUES:,} for the product of "
            f"states, symbols and the numbers in a step. Here they are {states:,}, {symbols:,} and "
            f"{len(graph.owners):,}"
        )
    if _is_affine(graph) and not spec.predicts and _remembers_for_ever(spec.automaton):
        return (
            "its family cannot be proved to hold this language. Its step is affine in its state, "
            "so it either forgets or lets rounding errors build up, and the language must "
            "remember without end"
        )
    return too_large(graph)


def failure(subject: Subject, search: Search, untrained: int) -> str:
    assert subject.reading.graph
    size, states = len(subject.reading.graph.start), len(subject.spec.automaton.transitions)
    if search.rejected:
        found = f"regions closed, but the checker did not accept them ({search.rejected})"
    elif search.attempts < 3:
        found = "it had too little time. Give it more --seconds or --steps"
    elif search.told_apart < POORLY:
        found = (
            f"it told the automaton's {states} states apart only {int(100 * search.told_apart)}% "
            f"of the time. A state of {size} numbers may be too few units, or its family may not "
            "hold the language"
        )
    else:
        found = (
            f"it told the automaton's {states} states apart, but no regions closed. A state of "
            f"{size} numbers may be too few units to correct its errors, or it may need more time"
        )
    kept = f". {untrained} of its tensors could not be trained" * bool(untrained)
    return f"in {search.attempts} attempt{'s' * (search.attempts != 1)}, {found}{kept}"
