"""A proof in a file, bound to the weights, the language and the conventions that it is about."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np

from statewise.languages.automaton import Automaton
from statewise.support.files import read_versioned, write_versioned
from statewise.support.ownership import check_replaceable, is_document
from statewise.verification.check.cells import dynamics_of
from statewise.verification.check.checker import Proof, ProofError, check_proof
from statewise.verification.check.conventions import Conventions
from statewise.verification.check.dynamics import TERM_BLOCKS, can_take
from statewise.verification.check.enclosure import SQUASH_ERROR
from statewise.verification.check.specification import Specification

VERSION = 2
# A proof is checked as it was found. The versions differ in nothing else.
_TERM_BLOCKS = {1: 2, VERSION: TERM_BLOCKS}
Certificate = dict[str, Any]


def _as_stored(value: Any) -> Any:
    return json.loads(json.dumps(value))


def _terms(automaton: Automaton, conventions: Conventions) -> dict[str, Any]:
    language = {name: getattr(automaton, name) for name in ("alphabet", "transitions", "accepting")}
    spelled_out = vars(conventions) | {"inputs": conventions.inputs or automaton.alphabet}
    return {"language": _as_stored(language), "conventions": _as_stored(spelled_out)}


def _subject(spec: Specification) -> dict[str, Any]:
    return {
        "network_sha256": spec.network.digest(),
        **_terms(spec.automaton, spec.conventions),
    }


def subject_digest(spec: Specification) -> str:
    return hashlib.sha256(json.dumps(_subject(spec)).encode()).hexdigest()[:8]


def write_certificate(path: Path, spec: Specification, proof: Proof) -> None:
    columns = proof.duty.tolist(), proof.low.tolist(), proof.high.tolist(), proof.trees
    regions = [
        {"state": state, "low": low, "high": high, "tree": tree}
        for state, low, high, tree in zip(*columns, strict=True)
    ]
    content = {**_subject(spec), "sigmoid_and_tanh_error": SQUASH_ERROR, "regions": regions}
    check_replaceable(path, is_document("certificate"))
    write_versioned(path, "certificate", VERSION, content)


def read_certificate(path: Path) -> Certificate:
    return read_versioned(path, "certificate", VERSION)


def check_language(certificate: Certificate, automaton: Automaton) -> None:
    if certificate.get("language") != _terms(automaton, Conventions())["language"]:
        raise ProofError("it is about another language, or another order of the alphabet")


def proof_in(certificate: Certificate) -> Proof:
    try:
        duty, low, high, trees = (
            [region[key] for region in certificate["regions"]]
            for key in ("state", "low", "high", "tree")
        )
        if all(type(state) is int for state in duty) and all(type(tree) is list for tree in trees):
            return Proof(
                np.array(duty, np.int64), np.array(low, float), np.array(high, float), trees
            )
    except (KeyError, OverflowError, TypeError, ValueError):
        pass
    raise ProofError("its regions are malformed")


def check_certificate(certificate: Certificate, spec: Specification) -> None:
    """Return if it holds for this spec, and raise ProofError if not."""
    check_language(certificate, spec.automaton)
    subject = _subject(spec)
    if (stated := certificate.get("conventions")) != subject["conventions"]:
        raise ProofError(f"it assumes {json.dumps(stated):.400}. Give the options that verify had")
    if certificate.get("network_sha256") != subject["network_sha256"] or not can_take(spec.network):
        raise ProofError("it is about other weights")
    if certificate.get("sigmoid_and_tanh_error") != SQUASH_ERROR:
        raise ProofError("it states another bound on the error of sigmoid and tanh")
    dynamics = dynamics_of(spec.network, _TERM_BLOCKS[certificate["version"]])
    check_proof(proof_in(certificate), dynamics, spec.duties)
