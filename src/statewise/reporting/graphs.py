"""Draw automata."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import networkx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyArrowPatch

from statewise.reporting import drawing

RADIUS = 0.22
MOST_DRAWN = 200
_ARROW: dict[str, Any] = {"arrowstyle": "-|>", "shrinkA": 0, "shrinkB": 0}
_WHITE = {"facecolor": "white", "edgecolor": "none", "pad": 0.6}


def _turned(direction: Any, angle: float) -> Any:
    cosine, sine = np.cos(angle), np.sin(angle)
    return (
        np.array([[cosine, -sine], [sine, cosine]]) @ direction / (np.linalg.norm(direction) or 1)
    )


def state(axes: Axes, place: Any, label: str = "", final: bool = False, size: float = 9.5) -> None:
    axes.add_patch(Circle(place, RADIUS, facecolor="white", edgecolor=drawing.INK))
    if final:
        axes.add_patch(Circle(place, 0.78 * RADIUS, fill=False, edgecolor=drawing.INK))
    axes.text(place[0], place[1], label, ha="center", va="center", color="#666666", size=size)


def _arrow(
    axes: Axes, ends: Any, bend: float, at: Any, label: str, colour: str, size: float
) -> None:
    curve = f"arc3,rad={bend}"
    axes.add_patch(
        FancyArrowPatch(
            *map(tuple, ends), connectionstyle=curve, color=colour, mutation_scale=size, **_ARROW
        )
    )
    axes.text(
        at[0],
        at[1],
        label,
        ha="center",
        va="center",
        weight="bold",
        color=colour,
        size=size,
        bbox=_WHITE,
    )


def edge(
    axes: Axes,
    start: Any,
    end: Any,
    label: str,
    colour: str = drawing.INK,
    bend: float = 0,
    size: float = 9.5,
) -> None:
    start, end = np.array(start, float), np.array(end, float)
    ends = (
        start + RADIUS * _turned(end - start, -2 * bend),
        end + RADIUS * _turned(start - end, 2 * bend),
    )
    bulge = _turned(end - start, -np.pi / 2) * bend * np.linalg.norm(ends[1] - ends[0]) / 2
    _arrow(axes, ends, bend, (ends[0] + ends[1]) / 2 + bulge, label, colour, size)


def loop(axes: Axes, place: Any, outward: Any, label: str, size: float = 9.5) -> None:
    ends = [np.array(place) + RADIUS * _turned(outward, angle) for angle in (0.8, -0.8)]
    _arrow(axes, ends, -2.2, np.array(place) + 0.66 * _turned(outward, 0), label, drawing.INK, size)


def draw_automaton(axes: Axes, automaton: Mapping[str, Any]) -> bool:
    """`automaton` has an alphabet, transitions and accepting. Says if a dead state was left out."""
    accepting, rows = automaton["accepting"], list(enumerate(automaton["transitions"]))
    classes = automaton.get("classes")
    dead = {
        one for one, row in rows if one and not (classes or accepting[one]) and set(row) == {one}
    }
    labels = defaultdict(list)
    for source, row in rows:
        for symbol, target in zip(automaton["alphabet"], row, strict=True):
            if target not in dead:
                labels[source, target].append(symbol)
    graph = networkx.Graph([pair for pair in labels if pair[0] != pair[1]])
    graph.add_node(0)
    axes.set_axis_off()
    if len(graph) > MOST_DRAWN:
        axes.text(0.5, 0.5, "too large to draw", ha="center")
        return False

    places = networkx.kamada_kawai_layout(graph)
    typical = np.median([math.dist(places[a], places[b]) for a, b in graph.edges] or [1])
    start_on_the_left = np.array([-1 if places[0][0] > 0 else 1, 1])
    places = {one: 1.5 * start_on_the_left * place / typical for one, place in places.items()}
    corners = np.array([[-1.1], [1.1]]) + np.quantile(list(places.values()), [0, 1], axis=0)
    size = float(np.clip(62 / np.ptp(corners, axis=0).max(), 4.5, 10))

    def away(one: int) -> Any:
        """The direction that is furthest from the state's edges."""
        options = np.array([_turned([0, 1], angle) for angle in np.arange(16) * np.pi / 8])
        taken = [_turned(places[other] - places[one], 0) for other in graph[one]] or [[0, -1]]
        return options[(options @ np.transpose(taken)).max(axis=1).argmin()]

    for one, place in places.items():
        state(
            axes, place, str(classes[one] if classes else one), accepting[one] and not classes, size
        )
    for (source, target), symbols in labels.items():
        if source == target:
            loop(axes, places[source], away(source), " ".join(symbols), size)
        else:
            bend = 0.25 * ((target, source) in labels)
            edge(axes, places[source], places[target], " ".join(symbols), bend=bend, size=size)
    entry = _turned(away(0), 1.5 * ((0, 0) in labels))
    edge(axes, places[0] + 0.9 * entry, places[0], "", size=size)
    axes.set(xlim=corners[:, 0], ylim=corners[:, 1], aspect="equal")
    return bool(dead)


def side_by_side(automata: Mapping[str, Mapping[str, Any]]) -> Figure:
    largest = max(len(automaton["accepting"]) for automaton in automata.values())
    figure, [panels] = drawing.panels(columns=len(automata), height=3.2 if largest < 8 else 4.6)
    for panel, (title, automaton) in zip(panels, automata.items(), strict=True):
        hidden = ", the dead one not drawn" * draw_automaton(panel, automaton)
        panel.set_title(f"{title}\n{len(automaton['accepting'])} states{hidden}")
        panel.set_anchor("N")
    return figure
