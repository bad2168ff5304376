from statewise.experiments.memory.variants import by_variant, with_signals
from statewise.reporting.claims import Claim, Evidence, not_run, positive_effect
from statewise.reporting.comparisons import Pairs
from statewise.reporting.records import Outcome, StoredRun, values
from statewise.reporting.statistics import mean
from statewise.reporting.wording import show

FADED = 2.0  # orders of magnitude


def _arriving(run: StoredRun) -> float:
    """The log10 of the share of the signal that reaches the first symbol, before training."""
    return float(run.details["signal"]["before"][-1])


def _memory(outcome: Outcome) -> Evidence:
    variants = by_variant(with_signals(outcome.of("memory")))
    plain = {variant.cell: runs for variant, runs in variants.items()}.get("rnn")
    raised = [runs for variant, runs in variants.items() if variant.raised]
    if not plain or not raised:
        return not_run("the memory experiment, with a plain RNN and a gated cell")
    gated = min(raised, key=lambda runs: mean([*map(_arriving, runs)]).value)
    effect = Pairs.of(plain, gated).gain(_arriving)
    finding = positive_effect(effect, FADED)
    faded, kept = (mean([*map(_arriving, runs)]).bounds for runs in (plain, gated))
    if finding == "supported" and not (faded[1] < -FADED < kept[0]):
        finding = "inconclusive"
    each = "; ".join(
        f"{variant}, {10 ** mean([*map(_arriving, runs)]).value:.1g} and "
        f"{sum(map(bool, values(runs, 'sequences_to_success')))} of {len(runs)}"
        for variant, runs in variants.items()
    )
    note = (
        f"At distance {plain[0].metrics['distance']}, the share that arrives and the seeds that "
        f"then learn the task: {each}."
    )
    shown = f"{show(effect, '{:.1f}'.format)} orders of magnitude more signal with a raised bias"
    return Evidence(finding, effect, shown, note)


CLAIMS = (
    Claim(
        "memory",
        "A plain RNN's error signal fades with distance, and gates preserve it.",
        "Argued only (the lecture)",
        "Take the share of the error signal that reaches the first symbol before training, at the "
        "distance nearest 100. The effect is its log10 in the weaker gated cell with a raised "
        f"bias, less the plain RNN's, with a margin of {FADED:g}. Support also needs the plain "
        f"RNN's share below {10**-FADED:g}, and the gated cell's above.",
        _memory,
        11,
    ),
)
