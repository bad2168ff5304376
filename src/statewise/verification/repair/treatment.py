"""Repair a network, and write it down with its certificate."""

import hashlib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from statewise.networks.arithmetic import fixed_arithmetic
from statewise.support.files import replacing
from statewise.support.ownership import check_replaceable
from statewise.verification.budget import Budget
from statewise.verification.check.certificate import write_certificate
from statewise.verification.check.checker import Proof, ProofError
from statewise.verification.check.dynamics import Dynamics
from statewise.verification.portrait import portrait
from statewise.verification.prove.prover import proof_on
from statewise.verification.prove.threads import one_blas_thread
from statewise.verification.prove.unfolding import Unfolding
from statewise.verification.repair.obstacles import failure, obstacle
from statewise.verification.repair.patient import Patient
from statewise.verification.repair.search import Say, Search
from statewise.verification.repair.weights import MOST_WEIGHTS, Weights
from statewise.verification.subject import Subject
from statewise.verification.verdict import Verdict, examine, shortest_wrong

FIRST_LOOK = 6_000_000  # steps, for the verdict on the network as it came


@dataclass(frozen=True)
class Repair:
    """If it failed, `verdict` is that on the old network, and there is a `reason`."""

    verdict: str
    before: Verdict
    model: Path | None = None
    certificate: Path | None = None
    moved: float | None = None  # the norm of the change in weights, over the old norm
    regions: int | None = None
    reason: str | None = None
    module: nn.Module | None = field(default=None, repr=False)  # if it came with its class
    portraits: dict[str, Any] = field(default_factory=dict, repr=False)


def _proof_of(subject: Subject, regions: Unfolding) -> Proof:
    """From the network as it is read afresh, and in the way that `verify` will find it."""
    if not (graph := subject.reading.graph):
        raise ProofError(subject.reading.doubt)
    if shortest_wrong(subject) is not None:
        raise ProofError("the network is wrong on a string of one symbol")
    return proof_on(regions, Dynamics(graph, subject.spec.duties.wanted), Budget())


def _mended(patient: Patient, budget: Budget, say: Say) -> tuple[Subject, Proof, float] | str:
    """The network, with its new weights, and how far they moved; or why there are none."""
    if reason := obstacle(patient.subject):
        return reason
    if sum(one.numel() for one in patient.tensors) > MOST_WEIGHTS:
        return f"a repair takes up to {MOST_WEIGHTS:,} weights"
    weights = Weights(patient.tensors, patient.others, lambda: patient.as_it_is().reading.graph)
    if not len(weights.old):
        return "it computes on all of its weights before it uses them, so none can be trained"
    search = Search(weights, [*Unfolding.ladder(patient.subject.spec.duties)], budget, say)
    for closed in search:
        weights.put(closed.weights)
        try:
            proof = _proof_of(subject := patient.as_it_is(), closed.regions)
        except ProofError as error:
            search.rejected = str(error)
        else:
            return subject, proof, weights.moved(closed.weights)
    return failure(patient.subject, search, len(patient.tensors) - len(weights.tensors))


@fixed_arithmetic()
@np.errstate(all="ignore")
@torch.inference_mode(False)
@one_blas_thread()
def treat(patient: Patient, budget: Budget, out: Path, say: Say, numbered: bool = False) -> Repair:
    """It writes the file `out`, `numbered` with a digest of itself, and a certificate beside it."""
    _ = patient.subject.spec.duties  # which a language without an automaton refuses
    patient.check_ending(out)
    say("judging the network as it is")
    subject, moved, portraits = patient.subject, 0.0, {}
    with torch.no_grad():
        before, proof = examine(subject, budget.part(FIRST_LOOK, share=0.3))
        if subject.reading.graph:
            portraits[f"before: {before.verdict}"] = portrait(subject, before.counterexample)
        if not proof:
            if isinstance(found := _mended(patient, budget, say), str):
                return Repair(before.verdict, before, reason=found)
            subject, proof, moved = found
        portraits["after: proved"] = portrait(subject, before.counterexample)
    content = patient.saved(out.suffix)
    if numbered:
        out = out.with_stem(f"{out.stem}-{hashlib.sha256(content).hexdigest()[:8]}")
    check_replaceable(out, content.__eq__)
    assert subject.reading.graph
    certificate = write_certificate(out.with_suffix(""), subject.spec, subject.reading.graph, proof)
    with replacing(out) as scratch:
        scratch.write_bytes(content)
    done = Repair("proved", before, out, certificate, moved, len(proof.trees))
    return replace(done, module=patient.module, portraits=portraits)
