"""Recognition of a language, by kind of string and by length."""

from collections.abc import Iterator

import numpy as np

from statewise.experiments.recognition import grammar_section, overview_section
from statewise.experiments.recognition.claims import GENERALISES_FROM, generalises
from statewise.reporting import drawing
from statewise.reporting.comparisons import by_cell_and_size
from statewise.reporting.contents import Metric
from statewise.reporting.mechanisms import mechanisms
from statewise.reporting.metrics import group_means
from statewise.reporting.outcomes import outcomes_figure, outcomes_table
from statewise.reporting.parts import Figure, Section, Table
from statewise.reporting.records import Outcome, StoredRun, grouped, values
from statewise.reporting.statistics import Estimate, mean
from statewise.reporting.wording import CELLS, NOTHING, count_of, show, whole_percent

KINDS = {
    "member": "members",
    "swap": "closing branch swapped",
    "edit": "one edit",
    "ending": "wrong last symbol",
    "uniform": "uniform non-members",
    "non-member": "non-members",
    "string": "uniform strings",
}


def _kinds(run: StoredRun) -> list[str]:
    return [kind for kind in KINDS if kind in run.details["kinds"]]


def _lengths(every: list[StoredRun]) -> Figure:
    first, groups = every[0], by_cell_and_size(every)
    cells, shades = drawing.cells_and_shades(groups)
    kinds, frame = _kinds(first), first.details["frame"]
    figure, axes = drawing.panels(
        len(cells), len(kinds), 1.1 + 1.6 * len(cells), sharex=True, sharey=True
    )
    lengths = np.array(first.curves["lengths"]["length"]) - frame
    for row, cell in zip(axes, cells, strict=True):
        for panel, kind in zip(row, kinds, strict=True):
            trained = first.details["train_length"] - frame
            panel.axvspan(lengths[0], trained, color="#eeeeee", label="training lengths")
            for hidden in (hidden for hidden in shades if (cell, hidden) in groups):
                accuracy = drawing.mean_curve(
                    groups[cell, hidden], "lengths", f"{kind}_accuracy_at_length"
                )
                seen = ~np.isnan(accuracy)
                panel.plot(
                    lengths[seen], accuracy[seen], color=shades[hidden], label=f"hidden {hidden}"
                )
            panel.set(ylim=(-0.03, 1.03), title=KINDS[kind] if cell == cells[0] else None)
            drawing.logarithmic(panel, "x", base=2)
            drawing.in_percent(panel.yaxis)
        row[0].set_ylabel(CELLS[cell])
    figure.supxlabel("length of the inner string" if frame else "string length", size="medium")
    drawing.legend_above(figure, *axes.flat)
    caption = (
        "The share of each kind of test string that is answered rightly, as a mean over seeds. "
        "Read a row as a whole: a network that rejects everything is perfect on all but members."
    )
    return Figure(f"recognition-{first.task}-lengths", caption, figure)


def _table(every: list[StoredRun]) -> Table:
    kinds, rows = _kinds(every[0]), []
    for (cell, hidden), runs in by_cell_and_size(every).items():
        best = max(
            runs,
            key=lambda run: [
                run.metrics[f"validation_{name}"] or 0 for name in ("accuracy", "margin")
            ],
        )
        means = [mean(values(runs, f"{part}_accuracy")).value for part in ("train", "test")]
        means += [mean(values(runs, f"test_{kind}_accuracy")).value for kind in kinds]
        means.append(mean(values(runs, "drift_accuracy")).value)
        means.append(mean(values([best], "test_accuracy")).value)
        shown = [show(Estimate(value)) for value in means]
        weights = f"{runs[0].metrics['weights']:,}" if "weights" in runs[0].metrics else NOTHING
        rows.append([f"{CELLS[cell]} {hidden}", weights, count_of(map(generalises, runs)), *shown])
    header = ["network", "weights", "generalise", "train", "test", *map(KINDS.__getitem__, kinds)]
    header += ["runs and cycles", "best seed"]
    caption = (
        "Mean accuracies over seeds. A seed generalises if it scores "
        f"{whole_percent(GENERALISES_FROM)} past the training lengths. The best seed is chosen on "
        "validation strings, and scored on the test strings. Runs and cycles are a test set of "
        "their own, past the training lengths, since uniform strings hide a drift."
    )
    return Table(caption, header, rows)


def _tuning(outcome: Outcome, language: str) -> Table:
    rows = [
        [
            f"{CELLS[first.design]} {first.hidden}",
            ", ".join(f"{key} {value}" for key, value in one.setting.items()),
            show(Estimate(one.accuracy)),
            "chosen" * one.chosen,
        ]
        for one in outcome.tuning
        if (first := one.runs[0]).task == language
    ]
    caption = (
        "Every model is trained with each setting, and keeps the one with the best mean accuracy "
        "on validation strings. The runs of the others are counted nowhere else."
    )
    return Table(caption, ["network", "setting", "validation accuracy", ""], rows)


def _gaps(first: StoredRun) -> str:
    remarks = ""
    for side, lengths in first.details["gaps"].items():
        if lengths:
            listed = ", ".join(map(str, lengths[:10])) + " and more" * (len(lengths) > 10)
            remarks += f" The language has no {side} of length {listed}."
    if remarks and first.details["generated"]:
        remarks += (
            " A length that lacks a class is trained on, and is tested only if none has both."
        )
    return remarks


def _rates(runs: list[StoredRun]) -> str:
    rates = {(run.design, run.job["training"]["learning_rate"]): None for run in runs}
    return ", ".join(f"{CELLS[cell]} {rate:g}" for cell, rate in rates)


def _introduction(runs: list[StoredRun]) -> str:
    details = runs[0].details
    question, weighing = "whether it is in the language", "Members and non-members"
    source = "The non-members include near misses made from members."
    if "string" in details["kinds"]:
        question, weighing = "which class it has", f"The {details['classes']} classes"
        source = f"Chance is {1 / details['classes']:.1%}. Training gives the class at each symbol."
    elif not details["generated"]:
        source = "The strings come from a FLaRe folder."
    return (
        f"A network reads a string and says {question}: {details['definition']}. It trains on "
        f"strings of up to {details['train_length']} symbols, and is tested on strings of up to "
        f"{runs[0].curves['lengths']['length'][-1]}. {weighing} weigh the same in every accuracy. "
        f"{source}{_gaps(runs[0])} Learning rates: {_rates(runs)}."
    )


def sections(outcome: Outcome) -> Iterator[Section]:
    yield from overview_section.sections(outcome)
    yield from grammar_section.sections(outcome)
    for language, runs in grouped(outcome.of("recognition"), lambda run: run.task).items():
        name = f"recognition-{language}"
        introduction = _introduction(runs)
        groups = {
            f"{CELLS[cell]} {hidden}": some
            for (cell, hidden), some in by_cell_and_size(runs).items()
        }
        parts: list[Figure | Table] = [
            _lengths(runs),
            _table(runs),
            _tuning(outcome, language),
            outcomes_figure(f"{name}-outcomes", groups),
            outcomes_table(groups),
            *mechanisms(name, groups),
        ]
        yield Section(name, f"Recognising {language}", introduction, parts)


def metrics(outcome: Outcome) -> Iterator[Metric]:
    return group_means(outcome.of("recognition"), "generalising_share", value=generalises)
