"""Tagging: the recipes, beside each other and beside looking each word up."""

from collections.abc import Iterator
from typing import Any

from statewise.experiments.tagging import errors_section, figures, probes_section
from statewise.experiments.tagging.comparisons import (
    Setting,
    accuracy_gain,
    sentence_gain,
    tagger_settings,
)
from statewise.reporting import drawing
from statewise.reporting.comparisons import Pairs
from statewise.reporting.contents import Metric
from statewise.reporting.metrics import group_means
from statewise.reporting.parts import Figure, Section, Table
from statewise.reporting.records import Outcome, StoredRun, values
from statewise.reporting.statistics import Estimate, mean, mean_share
from statewise.reporting.wording import NOTHING, Style, corpus_name, nats, percent, points, show

CREDITS = {
    "udpos": "UDPOS is the English Web Treebank of Universal Dependencies 2.0 (Stanford University "
    "and its annotators, CC BY-SA 4.0).",
    "sample": "This is a small, model-labelled sample that ships with statewise. It shows that the "
    "workflow runs, and its scores say nothing about UDPOS or Lee (2024).",
}


def _mean(runs: list[StoredRun], metric: str, style: Style = percent) -> str:
    return show(Estimate(mean(values(runs, metric)).value), style)


def _scores(settings: list[Setting], baseline: StoredRun) -> Table:
    rows: list[list[object]] = [
        [
            name,
            str(setting),
            len(runs),
            _mean(runs, "selected_epoch", "{:.3g}".format),
            show(mean_share(values(runs, "test_accuracy"))),
            show(mean_share(values(runs, "last_test_accuracy"))),
        ]
        for setting in settings
        for name, runs in setting.recipes.items()
    ]
    rows.append([baseline.recipe, *[NOTHING] * 3, _mean([baseline], "test_accuracy"), NOTHING])
    header = [
        "recipe",
        "setting",
        "seeds",
        "selected epoch",
        "at that checkpoint",
        "at the last epoch",
    ]
    return Table(
        "Test accuracy, with t intervals over seeds. One seed gives no interval.", header, rows
    )


def _differences(settings: list[Setting]) -> Table:
    rows = []
    for setting in settings:
        base, *others = sorted(setting.recipes, key=lambda name: name != "historical")
        for name in others:
            pairs = Pairs.of(setting.recipes[base], setting.recipes[name])
            gains = (
                accuracy_gain(pairs, "selected"),
                sentence_gain(pairs, "selected"),
                accuracy_gain(pairs, "last"),
            )
            rows.append([f"{name} − {base}", str(setting), *(show(gain, points) for gain in gains)])
    header = [
        "difference",
        "setting",
        "selected, over seeds",
        "selected, over sentences",
        "last epoch, over seeds",
    ]
    caption = (
        "Points of test accuracy between recipes that share initial weights and batches. Intervals "
        "over seeds are paired t intervals; those over sentences come from a bootstrap, and leave "
        "out the luck of training."
    )
    return Table(caption, header, rows)


def _unknown_words(setting: Setting, baseline: StoredRun) -> Table:
    rows = [
        [
            name,
            *(
                _mean(runs, f"test_{part}")
                for part in ("unknown_share", "known_accuracy", "unknown_accuracy")
            ),
            *(_mean(runs, f"test_{part}_word_loss", nats) for part in ("known", "unknown")),
        ]
        for name, runs in (setting.recipes | {baseline.recipe: [baseline]}).items()
    ]
    header = [
        "recipe",
        "unknown share",
        "accuracy, known",
        "accuracy, unknown",
        "loss, known",
        "loss, unknown",
    ]
    return Table(
        f"Known and unknown test words, at the selected checkpoint of {setting}.", header, rows
    )


def _curve_rows(setting: Setting) -> list[dict[str, Any]]:
    rows = []
    for name, runs in setting.recipes.items():
        columns = {key: drawing.mean_curve(runs, "epochs", key) for key in runs[0].curves["epochs"]}
        points_in_time = zip(*columns.values(), strict=True)
        rows += [
            {"group": name, **dict(zip(columns, point, strict=True))} for point in points_in_time
        ]
    return rows


def sections(outcome: Outcome) -> Iterator[Section]:
    if not (settings := tagger_settings(outcome)):
        return
    [baseline] = outcome.of("baseline")
    longest = max(settings, key=lambda one: "historical" in one.recipes)
    sentences = baseline.details["sentences"]
    introduction = (
        f"A BiLSTM tags each word. It trains on {sentences['train']:,} sentences and is scored on "
        f"all {baseline.metrics['test_tokens']:,} test words. The historical recipe keeps "
        "Lee's two faults: padding counts in the loss as the most frequent tag, and words with a "
        f"capital are looked up in a lower-cased vocabulary. "
        "The recipes fast and best also read each word's spelling, with two layers. "
        f"{CREDITS.get(baseline.task, '')}"
    ).strip()
    parts: list[Figure | Table] = [
        figures.accuracies(settings, baseline),
        _scores(settings, baseline),
        _differences(settings),
        figures.learning_curves(longest),
        figures.known_and_unknown(longest),
        _unknown_words(longest, baseline),
        figures.tag_histogram(baseline),
    ]
    title = f"Tagging {corpus_name(baseline.task)}"
    yield Section("tagging", title, introduction, parts, {"tagging-curves": _curve_rows(longest)})
    yield from errors_section.sections(outcome)
    yield from probes_section.sections(outcome)


def metrics(outcome: Outcome) -> Iterator[Metric]:
    yield from group_means(
        outcome.of("tagger"), "test_accuracy", "{0.recipe}-h{0.hidden}-e{0.epochs}"
    )
    yield from group_means(outcome.of("baseline"), "test_accuracy", "{0.recipe}")
