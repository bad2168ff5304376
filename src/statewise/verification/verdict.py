"""A verdict, with all that a user needs to read it rightly."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np

from statewise.languages.automaton import String
from statewise.languages.predicate import Predicate
from statewise.languages.sampling import sampler_of
from statewise.networks.arithmetic import fixed_arithmetic
from statewise.verification.budget import Budget
from statewise.verification.check.certificate import (
    Certificate,
    check_certificate,
    write_certificate,
)
from statewise.verification.check.checker import Proof, ProofError
from statewise.verification.check.dynamics import too_large
from statewise.verification.check.graph import Reading
from statewise.verification.decision import SHRINKING, decide
from statewise.verification.prove.prover import Prover
from statewise.verification.prove.threads import one_blas_thread
from statewise.verification.refute import probes
from statewise.verification.refute.exhaustion import exhaust
from statewise.verification.refute.refuters import Refuter, refuter_of
from statewise.verification.refute.sample_search import query_search_of
from statewise.verification.subject import NoAnswerError, Subject

NAN = "Its output on that string is NaN, which is a wrong answer."
NEAR_CHANCE, NEARLY_ALWAYS_WRONG = 0.7, 0.1
SHORT_LENGTHS, STRINGS_A_LENGTH = 4, 8
FIRST_QUERIES = 30_000  # steps; code that is plainly wrong need not be read
EXHAUSTING, MOST_EXHAUSTING = 0.06, 5_000_000  # for `right_up_to`: a share of the budget, and steps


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
    right_up_to: int | None = None  # if unknown, every string up to this length was tried
    mistake: str | None = None  # what it does on the counterexample


def _misreading(subject: Subject) -> list[str]:
    """Judge it on the shortest members and non-members, with equal weight on each class."""
    spec, automaton, rng = subject.spec, subject.spec.automaton, np.random.default_rng(0)
    shares, longest = [], min(len(automaton.accepting) + 8, 100)
    for member in [True] if spec.predicts else [True, False]:
        sampler = sampler_of(automaton, member, longest)
        lengths = [n for n in range(1, longest + 1) if sampler.has(n)][:SHORT_LENGTHS]
        right: list[bool] = []
        for strings in (list(set(sampler.draw(n, STRINGS_A_LENGTH, rng))) for n in lengths):
            with suppress(NoAnswerError):
                logits = subject.logits(spec.tokens(strings))[:, -1]
                right += list(spec.margins(logits, list(map(automaton.state_after, strings))) > 0)
        shares += [np.mean(right)] if right else []
    if (accuracy := np.mean(shares or np.ones(1))) > NEAR_CHANCE:
        return []
    advice = "Unless it is untrained, check --inputs, --start, --end and --nonlinearity."
    if accuracy <= NEARLY_ALWAYS_WRONG and not (spec.predicts or automaton.classes):
        advice = (
            "Does the other class accept (--accept-class), or are the symbols in another order?"
        )
    return [f"It is right on {accuracy:.0%} of short strings, so it was probably misread. {advice}"]


def behaviour(subject: Subject, string: String) -> str:
    """What it does on the string, in words that the string itself completes."""
    spec, logits, state = (
        subject.spec,
        subject.after(string),
        subject.spec.automaton.state_after(string),
    )
    rightly = "rightly" if spec.margins(logits, state) > 0 else "wrongly"
    if np.isnan(logits).any():
        return "wrongly gives NaN for"
    if spec.predicts and rightly == "wrongly":
        legal = spec.wanted[state] > 0
        weakest, rival = (
            int(np.where(legal, logits, np.inf).argmin()),
            int(np.where(legal, -np.inf, logits).argmax()),
        )
        return f"wrongly puts {spec.columns[rival]} no lower than {spec.columns[weakest]} after"
    if spec.predicts:
        return "rightly predicts what may follow"
    if (answer := spec.answer(logits)) is None:
        return "wrongly gives no one answer for"
    if classes := spec.automaton.classes:
        instead = f", and not {classes[state]}," * (rightly == "wrongly")
        return f"{rightly} gives class {answer}{instead} for"
    return f"{rightly} {'accepts' if answer else 'rejects'}"


def _refuted(verdict: Verdict, subject: Subject, string: String) -> Verdict:
    automaton, mistake = subject.spec.automaton, behaviour(subject, string)
    return replace(
        verdict,
        verdict="refuted",
        counterexample=[automaton.alphabet[symbol] for symbol in string],
        counterexample_in_language=None if automaton.classes else automaton.accepts(string),
        notes=[NAN] * ("NaN" in mistake) + _misreading(subject),
        mistake=mistake,
    )


def shortest_wrong(subject: Subject) -> String | None:
    """A reading covers two tokens or more, so what is shorter is tried. Raises NoAnswerError."""
    automaton = subject.spec.automaton
    strings = [()] * subject.spec.judges_empty + probes.all_short(
        automaton, len(automaton.alphabet)
    )
    tried = strings if subject.is_code else strings[: subject.spec.judges_empty]
    return next((string for string in tried if subject.margin(string) <= 0), None)


def _unknown(subject: Subject) -> Verdict:
    spec, empty = subject.spec, None
    if not (spec.predicts or spec.automaton.classes):
        with suppress(NoAnswerError):
            logits = subject.after_nothing()
            empty = None if logits is None else spec.answer(logits)
    assumptions = [*subject.assumptions, *spec.assumptions()]
    accepts = None if empty is None else bool(empty)
    return Verdict("unknown", accepts_empty=accepts, assumptions=assumptions, subject=subject.name)


@fixed_arithmetic()
@np.errstate(all="ignore")
def examine(subject: Subject, budget: Budget, prove: bool = True) -> tuple[Verdict, Proof | None]:
    """It writes nothing."""
    spec, verdict, doubt = subject.spec, _unknown(subject), None
    try:
        if (string := shortest_wrong(subject)) is not None:
            return _refuted(verdict, subject, string), None
    except NoAnswerError as error:
        doubt = str(error)
    if isinstance(spec.automaton, Predicate):  # so it is only called, as unread code is
        unread = Reading(None, "the language has no finite automaton")
        subject = replace(subject, read=lambda: unread, network=None, is_code=True)
    queries = query_search_of(spec, subject) if subject.is_code else None
    first = Refuter(subject, spec, None, queries)
    if string := first.search(0, budget.part(FIRST_QUERIES, share=0.2)):
        return _refuted(verdict, subject, first.shrink(string, budget.part(SHRINKING))), None

    with budget.paused():  # the first reading on a machine imports and compiles
        graph, refuter = subject.reading.graph, refuter_of(subject, spec, queries)
    doubt = subject.reading.doubt or doubt or (too_large(graph) if graph else None)
    prover = Prover(spec, graph) if graph and prove and not doubt else None
    string, proof = decide(refuter, prover, budget.part(share=1 - EXHAUSTING))
    if proof:
        return replace(verdict, verdict="proved", regions=len(proof.trees)), proof
    if not string:
        right_up_to, string = exhaust(subject, budget.part(MOST_EXHAUSTING))
    if string:
        return _refuted(verdict, subject, string), None
    if queries and queries.limit:
        doubt = f"{queries.limit}; and {doubt}" if doubt else queries.limit
    reason = doubt or (prover.obstacle() if prover else "no proof was asked for")
    notes = [f"No proof was attempted: {doubt}."] * bool(doubt)
    return replace(verdict, reason=reason, right_up_to=right_up_to, notes=notes), None


def judge(subject: Subject, budget: Budget, certificate_stem: Path, prove: bool = True) -> Verdict:
    """A certificate goes to `certificate_stem`, with a digest of its subject and .json added."""
    verdict, proof = examine(subject, budget, prove)
    if not (proof and (graph := subject.reading.graph)):
        return verdict
    path = write_certificate(certificate_stem, subject.spec, graph, proof)
    return replace(verdict, certificate=path)


@fixed_arithmetic()
@np.errstate(all="ignore")
@one_blas_thread()
def check(certificate: Certificate, subject: Subject) -> None:
    """Return if it holds for this very network, and raise ProofError if not."""
    if not subject.reading.graph:
        raise ProofError(f"no proof covers this network: {subject.reading.doubt}")
    check_certificate(certificate, subject.spec, subject.reading.graph, subject.network)
    if shortest_wrong(subject) is not None:
        raise ProofError("the network is wrong on a string of one symbol")
