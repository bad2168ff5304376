"""The language that a job writes beside its strings or its runs."""

from pathlib import Path

from statewise.languages.automaton import Automaton
from statewise.languages.automaton_files import read_automaton, write_automaton
from statewise.languages.predicate import Predicate
from statewise.languages.resolver import resolve
from statewise.support.files import read_versioned, write_versioned
from statewise.support.ownership import is_document


def write_language(path: Path, automaton: Automaton) -> None:
    """Of one that has no automaton, the name by which the study knows it."""
    if isinstance(automaton, Predicate):
        write_versioned(
            path, "language", 1, {"name": automaton.name, "alphabet": automaton.alphabet}
        )
    else:
        write_automaton(path, automaton)


def read_language(path: Path) -> Automaton:
    if not is_document("language")(path.read_bytes()):
        return read_automaton(path)
    stored = read_versioned(path, "language", 1)
    return resolve(stored["name"], stored["alphabet"]).automaton
