"""The claims about parity and embedded Reber."""

import math

from statewise.reporting import statistics
from statewise.reporting.claims.rules import Claim, Evidence, not_run, positive_effect, within
from statewise.reporting.comparisons import GENERALISES_FROM, by_cell_and_size, generalises, perfect
from statewise.reporting.records import Outcome, StoredRun, values
from statewise.reporting.statistics import Estimate, share, share_difference
from statewise.reporting.wording import (
    CELLS,
    count_of,
    median_of,
    percent,
    points,
    show,
    whole_percent,
)

USUAL_SHARE = 0.5
CAPACITY_MARGIN = 0.05
REBER_MARGIN = 0.10


def _handset(outcome: Outcome) -> Evidence:
    runs = [run for run in outcome.of("handset") if run.job["length"] >= 14]
    if not runs:
        return not_run("the handset section, at length 14 or more")
    accuracy, strings = runs[0].metrics["test_accuracy"], runs[0].metrics["test_strings"]
    shown = f"{percent(accuracy)} of all {strings:,} strings of length {runs[0].job['length']}"
    verdict = runs[0].verdict
    finding = "contradicted" if verdict == "refuted" else within(Estimate(accuracy), 1, 1)
    return Evidence(
        finding,
        Estimate(accuracy),
        shown,
        f"At every length: {verdict}." if verdict else "",
        exact=True,
    )


def _gates(outcome: Outcome) -> Evidence:
    if not (runs := outcome.of("handset")):
        return not_run("the handset section")
    agreement = runs[0].details["agreement"]
    claimed = {"input gate": "OR", "output gate": "NAND", "cell": "OR"}
    weakest = Estimate(min(agreement[signal][logic] for signal, logic in claimed.items()))
    parts = [
        f"{name} = {logic} at {percent(agreement[name][logic])}" for name, logic in claimed.items()
    ]
    note = f"The cell equals AND at {percent(agreement['cell']['AND'])} of steps."
    return Evidence(
        within(weakest, 1, 1), weakest, f"{', '.join(parts)} of steps", note, exact=True
    )


def _parity_lstms(outcome: Outcome) -> dict[int, list[StoredRun]]:
    groups = by_cell_and_size(outcome.of("parity"))
    return {hidden: runs for (cell, hidden), runs in groups.items() if cell == "lstm"}


def _proved(runs: list[StoredRun]) -> str:
    return count_of(run.verdict == "proved" for run in runs)


def _learned(outcome: Outcome) -> Evidence:
    runs = _parity_lstms(outcome).get(1)
    if (
        not runs
        or runs[0].details["train_length"] > 5
        or runs[0].curves["lengths"]["length"][-1] < 256
    ):
        return not_run("one-unit LSTMs trained on parity up to length 5 and tested to 256")
    estimate = share(map(perfect, runs))
    shown = f"{count_of(map(perfect, runs))} seeds are perfect on the sample"
    note = f"Proved right at every length: {_proved(runs)}." if runs[0].verdict else ""
    return Evidence(within(estimate, USUAL_SHARE, 1), estimate, shown, note)


def _capacity(outcome: Outcome) -> Evidence:
    sizes = _parity_lstms(outcome)
    if len(sizes) < 2:
        return not_run("parity LSTMs of two sizes or more")
    (smallest, base), *larger = sizes.items()
    others = [run for _, runs in larger for run in runs]
    gain = share_difference(share(map(perfect, others)), share(map(perfect, base)))
    passed = [run for run in base + others if perfect(run)]
    fooled = sum(run.verdict == "refuted" for run in passed)
    speeds = [
        f"{median_of(statistics.waiting(values(sizes[hidden], 'steps_to_fit')))} at hidden {hidden}"
        for hidden in (smallest, larger[-1][0])
    ]
    return Evidence(
        within(gain, -math.inf, CAPACITY_MARGIN),
        gain,
        f"{show(gain, points)} points in the share of perfect seeds, "
        f"larger sizes against hidden {smallest}",
        f"Median steps until the training strings fit: {', '.join(speeds)}."
        + (
            f" Perfect on the sample, but refuted: {fooled:,} of {len(passed):,}."
            if base[0].verdict
            else ""
        ),
    )


def _reber(outcome: Outcome) -> Evidence:
    groups = by_cell_and_size(
        [run for run in outcome.of("recognition") if run.task == "embedded-reber"]
    )
    sizes = [hidden for cell, hidden in groups if cell == "lstm" and ("rnn", hidden) in groups]
    if not sizes:
        return not_run("an LSTM and a plain RNN of one size that recognise embedded Reber")
    passed = {
        cell: [generalises(run) for hidden in sizes for run in groups.get((cell, hidden), [])]
        for cell in ("lstm", "rnn", "gru")
    }
    gain = share_difference(share(passed["lstm"]), share(passed["rnn"]))
    counts = "; ".join(f"{CELLS[cell]} {count_of(runs)}" for cell, runs in passed.items() if runs)
    return Evidence(
        positive_effect(gain, REBER_MARGIN),
        gain,
        f"{show(gain, points)} points in the share of seeds that generalise, "
        "LSTM against plain RNN",
        f"Generalise: {counts}.",
    )


CLAIMS = (
    Claim(
        "handset",
        "One LSTM unit with hand-set gates computes parity.",
        "All 16,384 strings of length 14; no proof",
        "Supported if every string is right, and no counterexample is found at any length.",
        _handset,
    ),
    Claim(
        "gates",
        "Its input gate acts as OR and its output gate as NAND. The cell follows the input gate, "
        "and is not an AND.",
        "Argued only",
        "Read a value of 0.5 or more as true, and take the logic over the symbol and the parity so "
        "far. Supported if all three match at every step of every string.",
        _gates,
    ),
    Claim(
        "learned",
        "One unit trained on lengths 1–5 is perfect up to length 256.",
        "One run, sampled",
        "Supported if the interval for the share of seeds that are perfect on the sample lies "
        f"above {whole_percent(USUAL_SHARE)}, and contradicted if it lies below.",
        _learned,
    ),
    Claim(
        "capacity",
        "More units do not by themselves generalise better.",
        "One run a size, no training curves",
        "Take the share of perfect seeds over all larger sizes, less that of the smallest size. "
        f"Supported if its interval lies below {points(CAPACITY_MARGIN)} points, and contradicted "
        "if it lies above.",
        _capacity,
    ),
    Claim(
        "reber",
        "An LSTM generalises on embedded Reber where a plain RNN does not.",
        "A plot with no code",
        f"A seed generalises if it scores {whole_percent(GENERALISES_FROM)} on balanced strings "
        "longer than any in training. The effect is the LSTM's share of such seeds less the plain "
        f"RNN's, over the sizes that both have, with a margin of {100 * REBER_MARGIN:g} points.",
        _reber,
    ),
)
