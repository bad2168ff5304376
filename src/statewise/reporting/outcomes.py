"""What became of each recogniser, from not fitting its data to being proved."""

from collections.abc import Mapping, Sequence

import numpy as np

from statewise.reporting import drawing
from statewise.reporting.comparisons import perfect
from statewise.reporting.parts import Figure, Table
from statewise.reporting.records import StoredRun
from statewise.reporting.statistics import share
from statewise.reporting.wording import whole_percent

Groups = Mapping[str, Sequence[StoredRun]]
OUTCOMES = {
    "proved": drawing.BLUE,
    "unknown": drawing.SKY,
    "proof not attempted": "#d9e8f2",
    "passed the sample, but refuted": drawing.RED,
    "failed the sample": drawing.ORANGE,
    "did not fit": drawing.GREY,
}
_OPEN = ("unknown", "proof not attempted")


def outcome_of(run: StoredRun) -> str:
    if run.diverged or run.metrics["train_accuracy"] < 1:
        return "did not fit"
    if not perfect(run):
        return "failed the sample"
    if run.verdict == "refuted":
        return "passed the sample, but refuted"
    return run.verdict if run.verdict in ("proved", "unknown") else "proof not attempted"


def outcomes_figure(name: str, groups: Groups) -> Figure:
    figure, [[axes]] = drawing.panels(height=3.6)
    crowded = sum(map(len, groups)) > 85
    labels = [
        "\n".join([*label.rsplit(" ", crowded), f"n = {len(runs):,}"])
        for label, runs in groups.items()
    ]
    outcomes = [list(map(outcome_of, runs)) for runs in groups.values()]
    bottom = np.zeros(len(groups))
    for outcome, colour in OUTCOMES.items():
        shares = [every.count(outcome) / len(every) for every in outcomes]
        axes.bar(labels, shares, 0.7, bottom, color=colour, label=outcome)
        bottom += shares
    axes.set(ylabel="share of seeds", ylim=(0, 1))
    axes.tick_params(axis="x", labelsize=min(9.5, 105 / len(groups)))
    drawing.in_percent(axes.yaxis)
    drawing.legend_above(figure, axes)
    caption = (
        "What became of each seed. Dark blue is right on every string, by proof. The paler blues "
        "may be right: no counterexample was found, and a proof was either not found or not "
        "attempted. The rest are wrong on some string. To fit is to get every training "
        "string right."
    )
    return Figure(name, caption, figure)


def outcomes_table(groups: Groups) -> Table:
    rows = []
    for label, runs in groups.items():
        outcomes = list(map(outcome_of, runs))
        least = share(outcome == "proved" for outcome in outcomes)
        most = share(outcome in ("proved", *_OPEN) for outcome in outcomes)
        ends = " to ".join(dict.fromkeys(map(whole_percent, (least.value, most.value))))
        if least.low is not None:
            ends += f" ({least.bounds[0]:.0%} to {most.bounds[1]:.0%})"
        rows.append([label, *map(outcomes.count, OUTCOMES), ends])
    caption = (
        "Seeds by outcome. The share that is truly right runs from the proved ones alone to all "
        "that are not known to be wrong; in brackets, with the 95% interval at each end."
    )
    return Table(caption, ["network", *OUTCOMES, "truly right"], rows)
