"""A drawing of the embedded Reber grammar."""

from collections.abc import Iterator

from matplotlib.patches import FancyBboxPatch

from statewise.reporting import drawing, graphs
from statewise.reporting.parts import Figure, Section
from statewise.reporting.records import Outcome

_PLACES = [(0, 0), (1.2, 0), (2.2, 1), (2.2, -1), (4.2, 1), (4.2, -1), (5.2, 0), (6.4, 0)]


def _figure(edges: list[tuple[int, str, int]]) -> Figure:
    figure, [[inner, outer]] = drawing.panels(columns=2, height=3.0)
    for state, place in enumerate(_PLACES):
        last = state == len(_PLACES) - 1
        graphs.state(inner, place, "" if last or not state else str(state), final=last)
    for source, symbol, target in edges:
        if source == target:
            graphs.loop(inner, _PLACES[source], (0, _PLACES[source][1]), symbol)
        else:
            graphs.edge(inner, _PLACES[source], _PLACES[target], symbol)

    for state in 0, 1, 6, 7:
        graphs.state(outer, _PLACES[state], final=state == 7)
    graphs.edge(outer, _PLACES[0], _PLACES[1], "B")
    graphs.edge(outer, _PLACES[6], _PLACES[7], "E")
    for symbol, height, colour in ("T", 1, drawing.BLUE), ("P", -1, drawing.RED):
        box = FancyBboxPatch(
            (2.4, height - 0.2), 1.6, 0.4, "round,pad=0.12", fc="#eeeeee", ec=colour
        )
        outer.add_patch(box)
        outer.text(3.2, height, "Reber string", ha="center", va="center")
        graphs.edge(outer, _PLACES[1], (2.45, 1.1 * height), symbol, colour)
        graphs.edge(outer, (3.95, 1.1 * height), _PLACES[6], symbol, colour)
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
