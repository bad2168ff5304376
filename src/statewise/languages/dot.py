"""Automata in Graphviz's language, parsed by Graphviz itself."""

import html
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from statewise.languages.alphabets import expanded
from statewise.languages.automaton import Automaton
from statewise.languages.transitions import EMPTY_MOVES, automaton_of
from statewise.support.errors import InputError

_OUTPUTS = {"1": True, "true": True, "accept": True, "0": False, "false": False, "reject": False}


class _Node(NamedTuple):
    name: str
    label: str
    marked: bool  # as accepting
    edges: list[tuple[str, int]]  # a label, and the node that it leads to


def _each(graph: Any, first: Callable[[], Any], following: Any) -> Iterator[Any]:
    with suppress(StopIteration):  # Graphviz's lists end in this
        item = first()
        while item is not None:
            yield item
            item = following(graph, item)


def _nodes(text: str) -> dict[int, _Node]:
    """By the library's plain calls, since its classes cannot hold the usual node called ""."""
    from pygraphviz import AGraph, DotError, graphviz

    def attribute(item: Any, name: bytes) -> str:
        return str((graphviz.agget(item, name) or b"").decode(errors="replace")).strip()

    try:
        # A strict graph would keep only one of two edges between the same states.
        graph = AGraph().from_string(re.sub(r"(?im)^\s*strict\s+(?=digraph)", "", text))
    except DotError:
        raise InputError("it is not valid Graphviz") from None
    if not graph.directed:
        raise InputError("it is a graph, and an automaton is a digraph")
    nodes, handle = {}, graph.handle
    for node in _each(handle, lambda: graphviz.agfstnode(handle), graphviz.agnxtnode):
        rings, shape = attribute(node, b"peripheries"), attribute(node, b"shape").lower()
        marked = rings not in ("0", "1") if rings else shape.startswith(("double", "triple"))
        edges = _each(handle, lambda: graphviz.agfstout(handle, node), graphviz.agnxtout)  # noqa: B023
        nodes[int(node)] = _Node(
            (graphviz.agnameof(node) or b"").decode(errors="replace"),
            attribute(node, b"label"),
            marked,
            [(attribute(edge, b"label"), int(graphviz.aghead(edge))) for edge in edges],
        )
    return nodes


def _take_start(nodes: dict[int, _Node]) -> int:
    """Where the one bare arrow from nowhere points. Its tail is no state, and is removed."""
    entered = {target for node in nodes.values() for _, target in node.edges}
    starts = set()
    for number, node in list(nodes.items()):
        if number not in entered and all(one.lower() in ("", "start") for one, _ in node.edges):
            starts |= {target for _, target in node.edges}
            if node.edges:
                del nodes[number]
    starts = starts or {number for number, node in nodes.items() if node.label.lower() == "start"}
    if len(starts) != 1:
        raise InputError(
            f"{len(starts) or 'no'} states are marked as the start. Draw one arrow without a "
            "label into it, as in `__start0 [shape=none]; __start0 -> q0`"
        )
    return starts.pop()


def _lines(label: str) -> list[str]:
    return re.split(r"\\[nlr]|\n|(?i:<br\s*/?>)", label)


def _symbols(label: str, known: Collection[str]) -> list[str]:
    if label in known or label == "," or re.fullmatch(r"\(\w+(,\w+)+\)", label):
        return [label]
    parts = (part for line in _lines(label) for part in re.findall(r"[^\s,]+", line))
    symbols = [html.unescape(part) if part.endswith(";") else part for part in parts]
    if not symbols or any(one in EMPTY_MOVES and one not in known for one in symbols):
        raise InputError(f"it is not deterministic: an edge reads no symbol (label {label!r:.40})")
    return [one for part in symbols for one in ([part] if part in known else expanded(part))]


def reads_as_itself(symbol: str) -> bool:
    with suppress(InputError):
        return _symbols(symbol, ()) == [symbol]
    return False


def _accepts(output: str) -> bool:
    if (word := output.strip("{} ").lower()) not in _OUTPUTS:
        raise InputError(
            f"the output {word!r:.40} does not say whether a string is accepted. Use 1 and 0, or "
            "true and false"
        )
    return _OUTPUTS[word]


def _class_of(output: str) -> int:
    number = output.strip("{} ")
    return int(number) if re.fullmatch("[0-9]{1,3}", number) else _accepts(output)


def read_dot(text: str, known: Collection[str] = ()) -> Automaton:
    """A DFA, a Moore machine or a Mealy machine. A label that is a `known` symbol is not split."""
    nodes = _nodes(text)
    start = _take_start(nodes)
    states = [node for node in nodes.values() if node.edges or node.label not in ("", "\\N")]
    moore = bool(states) and all(re.search(r"\||\s/\s", node.label) for node in states)
    marked = {number for number, node in nodes.items() if node.marked}
    edges = [(number, *edge) for number, node in nodes.items() for edge in node.edges]
    names = {number: node.name for number, node in nodes.items()}
    if not (marked or moore) and edges and all("/" in label[1:] for _, label, _ in edges):
        return _mealy(edges, start, names, known)
    labels = dict.fromkeys(marked, 1)
    if moore and not marked:
        outputs = {number: re.split(r"\||\s/\s", node.label) for number, node in nodes.items()}
        labels = {number: _class_of(parts[-1]) for number, parts in outputs.items() if parts[1:]}
    elif not marked:
        raise InputError("nothing in it says which states accept. Give those shape=doublecircle")
    moves = ((state, one, to) for state, label, to in edges for one in _symbols(label, known))
    machine = max(labels.values()) > 1
    return automaton_of(moves, start, lambda one: labels.get(one, 0), names.__getitem__, machine)


def _mealy(
    edges: list[tuple[int, str, int]], start: int, names: dict[int, str], known: Collection[str]
) -> Automaton:
    """A string is accepted if its last output says so, so a state also holds that output."""
    moves = []
    for state, label, target in edges:
        for line in filter(None, _lines(label)):
            for pair in line.split(",") if line.count("/") > line.count(",") > 0 else [line]:
                read, _, output = pair.rpartition("/")
                moves += [
                    ((state, last), symbol, (target, _accepts(output)))
                    for symbol in _symbols(read.strip(), known)
                    for last in (False, True)
                ]
    return automaton_of(moves, (start, False), lambda one: one[1], lambda one: names[one[0]])
