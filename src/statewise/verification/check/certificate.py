"""A proof in a file, bound to the graph, the language and the conventions that it is about."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np

from statewise.languages.automaton import Automaton
from statewise.networks.recogniser import Recogniser
from statewise.support.files import read_versioned, write_versioned
from statewise.support.ownership import check_replaceable, is_document
from statewise.verification.check.checker import Proof, ProofError, check_proof
from statewise.verification.check.conventions import Conventions
from statewise.verification.check.dynamics import Dynamics, too_large
from statewise.verification.check.enclosure import SQUASH_ERROR
from statewise.verification.check.graph import Graph
from statewise.verification.check.specification import Specification

VERSION = 3
Certificate = dict[str, Any]


def _as_stored(value: Any) -> Any:
    return json.loads(json.dumps(value))


def _language(automaton: Automaton) -> Any:
    names = "alphabet", "transitions", "classes" if automaton.classes else "accepting"
    return _as_stored({name: getattr(automaton, name) for name in names})


def _subject(spec: Specification, graph: Graph) -> dict[str, Any]:
    conventions = _as_stored(vars(spec.conventions) | {"inputs": spec.inputs})
    return {
        "network_sha256": graph.digest(),
        "language": _language(spec.automaton),
        "conventions": conventions,
    }


def write_certificate(stem: Path, spec: Specification, graph: Graph, proof: Proof) -> Path:
    """To `stem`, with a digest of its subject and .json added."""
    subject = _subject(spec, graph)
    path = Path(f"{stem}-{hashlib.sha256(json.dumps(subject).encode()).hexdigest()[:8]}.json")
    columns = proof.duty.tolist(), proof.low.tolist(), proof.high.tolist(), proof.trees
    regions = [
        {"state": state, "low": low, "high": high, "tree": tree}
        for state, low, high, tree in zip(*columns, strict=True)
    ]
    content = {**subject, "sigmoid_and_tanh_error": SQUASH_ERROR, "regions": regions}
    check_replaceable(path, is_document("certificate"))
    write_versioned(path, "certificate", VERSION, content)
    return path


def read_certificate(path: Path) -> Certificate:
    return read_versioned(path, "certificate", VERSION)


def check_language(certificate: Certificate, automaton: Automaton) -> None:
    if certificate.get("language") != _language(automaton):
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


def check_certificate(
    certificate: Certificate, spec: Specification, graph: Graph, network: Recogniser | None = None
) -> None:
    """Return if it holds, and raise ProofError if not. Up to version 2, it named a `network`."""
    check_language(certificate, spec.automaton)
    subject, version, stated = (
        _subject(spec, graph),
        certificate["version"],
        certificate.get("conventions"),
    )
    # The graph shows these two, where they matter.
    usual, ignored = vars(Conventions()), dict.fromkeys(("call", "nonlinearity"))
    if not isinstance(stated, dict) or usual | stated | ignored != subject["conventions"] | ignored:
        raise ProofError(f"it assumes {json.dumps(stated):.400}. Give the options that verify had")
    digest = subject["network_sha256"] if version > 2 else network and network.digest()
    if not digest or certificate.get("network_sha256") != digest or too_large(graph):
        raise ProofError("it is about other weights, or another nonlinearity")
    if certificate.get("sigmoid_and_tanh_error") != SQUASH_ERROR:
        raise ProofError("it states another bound on the error of sigmoid and tanh")
    # A proof is checked as it was found, and version 1 kept two steps' errors apart.
    dynamics = Dynamics(graph, spec.duties.wanted, 2 if version == 1 else None)
    check_proof(proof_in(certificate), dynamics, spec.duties)
