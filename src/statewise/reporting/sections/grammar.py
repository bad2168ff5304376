"""A drawing of the embedded Reber grammar."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle, FancyArrowPatch, FancyBboxPatch

from statewise.reporting import drawing
from statewise.reporting.parts import Figure, Section
from statewise.reporting.records import Outcome

_RADIUS = 0.22
_PLACES = [(0, 0), (1.2, 0), (2.2, 1), (2.2, -1), (4.2, 1), (4.2, -1), (5.2, 0), (6.4, 0)]
_WHITE = {"facecolor": "white", "edgecolor": "none", "pad": 1}


def _state(axes: Axes, place: tuple[float, float], label: str = "", final: bool = False) -> Circle:
    circle = Circle(place, _RADIUS, facecolor="white", edgecolor=drawing.INK)
    axes.add_patch(circle)
    if final:
        axes.add_patch(Circle(place, 0.75 * _RADIUS, fill=False, edgecolor=drawing.INK))
    axes.text(*place, label, ha="center", va="center", color="#666666")
    return circle


def _edge(axes: Axes, start: Any, end: Any, symbol: str, colour: str = drawing.INK) -> None:
    start, end = np.array(start, float), np.array(end, float)
    if (start == end).all():
        outward = np.sign(start[1])
        ends = [start + _RADIUS * np.array([side, outward * 0.7]) for side in (-0.7, 0.7)]
        bend, label = f"arc3,rad={-2.2 * outward}", start + np.array([0, 0.72 * outward])
    else:
        inset = _RADIUS * (end - start) / np.linalg.norm(end - start)
        ends, bend, label = [start + inset, end - inset], "arc3", (start + end) / 2
    style: dict[str, Any] = {"arrowstyle": "-|>", "mutation_scale": 11, "shrinkA": 0, "shrinkB": 0}
    axes.add_patch(FancyArrowPatch(*map(tuple, ends), connectionstyle=bend, color=colour, **style))
    axes.text(
        label[0],
        label[1],
        symbol,
        ha="center",
        va="center",
        weight="bold",
        color=colour,
        bbox=_WHITE,
    )


def _figure(edges: list[tuple[int, str, int]]) -> Figure:
    figure, [[inner, outer]] = drawing.panels(columns=2, height=3.0)
    for state, place in enumerate(_PLACES):
        last = state == len(_PLACES) - 1
        _state(inner, place, "" if last or not state else str(state), final=last)
    for source, symbol, target in edges:
        _edge(inner, _PLACES[source], _PLACES[target], symbol)

    for state in 0, 1, 6, 7:
        _state(outer, _PLACES[state], final=state == 7)
    _edge(outer, _PLACES[0], _PLACES[1], "B")
    _edge(outer, _PLACES[6], _PLACES[7], "E")
    for symbol, height, colour in ("T", 1, drawing.BLUE), ("P", -1, drawing.RED):
        box = FancyBboxPatch(
            (2.4, height - 0.2), 1.6, 0.4, "round,pad=0.12", fc="#eeeeee", ec=colour
        )
        outer.add_patch(box)
        outer.text(3.2, height, "Reber string", ha="center", va="center")
        _edge(outer, _PLACES[1], (2.45, 1.1 * height), symbol, colour)
        _edge(outer, (3.95, 1.1 * height), _PLACES[6], symbol, colour)
    for axes, title in (inner, "Reber grammar"), (outer, "embedded Reber grammar"):
        axes.set(xlim=(-0.4, 6.8), ylim=(-2, 2), aspect="equal", title=title)
        axes.set_axis_off()
    caption = (
        "A string is a walk from the left to the double circle. In the embedded grammar the "
        "second symbol returns as the last but one, so a network has to carry it across the "
        "whole inner string."
    )
    return Figure("reber-grammar", caption, figure)


def sections(outcome: Outcome) -> Iterator[Section]:
    for run in [run for run in outcome.runs if run.details.get("grammar")][:1]:
        introduction = "Its strings are regular, but one symbol depends on another at any distance."
        figure = _figure(run.details["grammar"])
        yield Section("grammar", "The embedded Reber grammar", introduction, [figure])
