"""Networks' states along sampled strings, coloured by the automaton's."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from statewise.reporting import drawing

MOST_NAMED = 40  # states in the legend


def side_by_side(portraits: Mapping[str, Any]) -> Figure:
    figure, [axes] = drawing.panels(columns=len(portraits), height=3.8)
    for panel, (title, portrait) in zip(axes, portraits.items(), strict=True):
        states, points = np.array(portrait["states"]), np.array(portrait["points"])
        if points.shape[1] == 1:
            points = np.column_stack([points, states])
            panel.set_ylabel("automaton state")
        else:
            panel.set_ylabel("second principal axis")
            if path := np.array(portrait["path"]).T.tolist():
                ink = {"color": drawing.INK, "zorder": 3}
                panel.plot(*path, ".-", lw=0.7, ms=3, label="counterexample", **ink)
                panel.plot(path[0][-1], path[1][-1], "x", ms=9, label="its end", **ink)
        for state in np.unique(states):
            panel.plot(
                *points[states == state].T,
                "os^Dv"[state // len(drawing.COLOURS) % 5],
                color=drawing.colour(state),
                ms=4,
                alpha=0.6,
                label=f"state {state}" if state < MOST_NAMED else None,
            )
        panel.set(title=title, xlabel="first principal axis")
    drawing.legend_above(figure, *axes)
    return figure
