"""The claims on record, each with a rule that turns results into a finding."""

import math

from statewise.reporting.claims import strings, tagging
from statewise.reporting.claims.rules import Claim, Evidence
from statewise.reporting.records import Outcome

ONE_SEED = "One seed gives no interval, so this finding is provisional."
_NO_EXPERIMENT = Evidence("not run", note="statewise has no experiment for this claim.")

CLAIMS = (
    *strings.CLAIMS,
    *tagging.CLAIMS,
    Claim(
        "context",
        "Neighbouring words are needed to tag a word.",
        "“bank” as noun and verb (the lecture)",
        "",
        lambda _: _NO_EXPERIMENT,
    ),
    Claim(
        "memory",
        "A plain RNN's error signal fades with distance, and gates preserve it.",
        "Argued only (the lecture)",
        "",
        lambda _: _NO_EXPERIMENT,
    ),
)


def _qualified(evidence: Evidence) -> Evidence:
    estimate = evidence.estimate
    if estimate and math.isnan(estimate.value):
        return Evidence("inconclusive", note="A run diverged, so the measure has no value.")
    if estimate and estimate.low is None and not evidence.exact:
        return evidence._replace(note=f"{ONE_SEED} {evidence.note}".strip())
    return evidence


def weigh_claims(outcome: Outcome) -> list[tuple[Claim, Evidence]]:
    return [(claim, _qualified(claim.weigh(outcome))) for claim in CLAIMS]
