"""A verdict, with all that a user needs to read it rightly."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np

from statewise.languages.automaton import Automaton, String
from statewise.languages.sampling import Sampler
from statewise.networks.arithmetic import fixed_arithmetic
from statewise.support.errors import InputError
from statewise.verification.budget import Budget
from statewise.verification.check import dynamics
from statewise.verification.check.certificate import subject_digest, write_certificate
from statewise.verification.check.specification import Specification
from statewise.verification.decision import decide
from statewise.verification.prove.prover import Prover
from statewise.verification.refute.refuters import (
    Accepts,
    ModuleRefuter,
    Original,
    QueryRefuter,
    Refuter,
    StateRefuter,
)

NAN = "Its output on that string is NaN, which is a wrong answer."
NEAR_CHANCE, NEARLY_ALWAYS_WRONG = 0.7, 0.1
SHORT_LENGTHS, STRINGS_A_LENGTH = 4, 8


@dataclass(frozen=True)
class Verdict:
    """It covers every string of length 1 or more."""

    verdict: Literal["proved", "refuted", "unknown"]
    counterexample: list[str] | None = None
    counterexample_in_language: bool | None = None
    certificate: Path | None = None
    regions: int | None = None
    accepts_empty: bool | None = None
    assumptions: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    subject: str = ""  # what the verdict is about
    reason: str | None = None  # why it is unknown


def check_seconds(seconds: float) -> None:
    if not 0 < seconds < 1e7:
        raise InputError(f"the time limit must be a positive number of seconds, not {seconds}")


def _misreading(automaton: Automaton, accepts: Accepts) -> list[str]:
    """Judge it on the shortest members and non-members, with equal weight on each class."""
    shares, rng, longest = [], np.random.default_rng(0), min(len(automaton.accepting) + 8, 100)
    for member in True, False:
        sampler = Sampler(automaton, member, longest)
        lengths = [n for n in range(1, longest + 1) if sampler.has(n)][:SHORT_LENGTHS]
        strings = {one for n in lengths for one in sampler.draw(n, STRINGS_A_LENGTH, rng)}
        if strings:
            shares.append(np.mean([accepts(string) == member for string in strings]))
    accuracy = np.mean(shares)
    if accuracy <= NEARLY_ALWAYS_WRONG:
        advice = (
            "Does the other class accept (--accept-class), or are the symbols in another order?"
        )
    elif accuracy <= NEAR_CHANCE:
        advice = "Unless it is untrained, check --inputs, --start, --end and --nonlinearity."
    else:
        return []
    return [f"It is right on {accuracy:.0%} of short strings, so it was probably misread. {advice}"]


def _refuted(verdict: Verdict, automaton: Automaton, string: String, accepts: Accepts) -> Verdict:
    return replace(
        verdict,
        verdict="refuted",
        counterexample=[automaton.alphabet[symbol] for symbol in string],
        counterexample_in_language=automaton.accepts(string),
        notes=[NAN] * (accepts(string) is None) + _misreading(automaton, accepts),
    )


def _unproved(verdict: Verdict, doubt: str | None, refuter: Refuter) -> Verdict:
    notes = [doubt and f"No proof was attempted: {doubt}.", refuter.unanswered]
    reason = doubt or "the search ran out of time, or found no regions that close"
    return replace(verdict, reason=reason, notes=list(filter(None, notes)))


@fixed_arithmetic()
@np.errstate(all="ignore")
def judge(
    spec: Specification,
    budget: Budget,
    certificate_stem: Path,
    prove: bool = True,
    original: Original | None = None,
) -> Verdict:
    """A certificate goes to `certificate_stem`, with a digest of its subject and .json added."""
    automaton, accepts = spec.automaton, original.accepts if original else spec.accepts
    common = Verdict(
        "unknown",
        subject="the module" if original else spec.as_read,
        accepts_empty=spec.accepts(()),
        assumptions=spec.assumptions(),
    )
    doubt = None if dynamics.can_take(spec.network) else dynamics.LIMITS
    refuter: Refuter = StateRefuter(spec, accepts)
    if original and original.doubt:
        doubt, refuter = doubt or original.doubt, ModuleRefuter(spec, original)
    elif original:  # its forward was read from length 2 up
        singles = [(symbol,) for symbol in range(len(automaton.alphabet))]
        if single := next(filter(refuter.replays, singles), None):
            return _refuted(common, automaton, single, accepts)
    string, proof = decide(refuter, Prover(spec) if prove and not doubt else None, budget)
    if string:
        return _refuted(common, automaton, string, accepts)
    if proof:
        path = Path(f"{certificate_stem}-{subject_digest(spec)}.json")
        write_certificate(path, spec, proof)
        return replace(common, verdict="proved", certificate=path, regions=len(proof.trees))
    return _unproved(common, doubt, refuter)


def judge_by_queries(automaton: Automaton, accepts: Accepts, budget: Budget) -> Verdict:
    refuter, common = QueryRefuter(automaton, accepts), Verdict("unknown", subject="the function")
    if string := decide(refuter, None, budget).counterexample:
        return _refuted(common, automaton, string, accepts)
    return _unproved(common, "a function shows no weights", refuter)
