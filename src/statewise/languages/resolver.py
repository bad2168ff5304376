"""From what a user calls a language to the language."""

import dataclasses
import re
from collections.abc import Sequence
from pathlib import Path

from statewise.languages.alphabets import Symbols, split_symbols
from statewise.languages.automaton import Automaton, check_alphabet
from statewise.languages.catalogue import named
from statewise.languages.language import Language
from statewise.languages.predicate import Predicate
from statewise.support.errors import InputError
from statewise.support.plugins import users_object

REGEX = "regex:"
FILE_ENDINGS = (".json", ".dot", ".gv", ".att", ".py")


def is_file(source: str) -> bool:
    return not source.startswith(REGEX) and source.lower().endswith(FILE_ENDINGS)


def _of_pattern(pattern: str, alphabet: Sequence[str] | None) -> Language:
    from statewise.languages.patterns import automaton_of_pattern

    if alphabet is None:
        raise InputError(
            "a regex needs an alphabet, such as --alphabet 01: the symbols that it does not "
            "mention matter as much as those that it does"
        )
    try:
        return Language("regex", pattern, automaton_of_pattern(pattern, alphabet).minimal())
    except InputError as error:
        raise InputError(f"regex {pattern[:80]!r}: {error}") from None


def _of_code(path: Path) -> Predicate:
    alphabet, test, sample = (
        users_object(f"{path}:{name}") for name in ("ALPHABET", "accepts", "sample")
    )
    if not isinstance(alphabet, str | list | tuple) or {*map(type, alphabet)} - {str}:
        raise InputError(f"{path}: ALPHABET must be a string, or a list of strings")
    return Predicate(path.as_posix(), [*alphabet], test, sample)


def _of_file(path: Path, alphabet: Sequence[str]) -> Language:
    from statewise.languages.automaton_files import read_automaton

    name = re.sub(r"[^a-z0-9]+", "-", path.stem.lower()).strip("-")[:60] or "automaton"
    if path.suffix.lower() == ".py":
        return Language(name, f"the strings that {path.name} accepts", _of_code(path))
    return Language(name, f"the automaton in {path.name}", read_automaton(path, alphabet).minimal())


def _reordered(language: Language, alphabet: Sequence[str]) -> Language:
    old = language.automaton
    if set(alphabet) != set(old.alphabet):
        raise InputError(
            f"the alphabet of {language.name} is {' '.join(old.alphabet)}, in any order"
        )
    if isinstance(old, Predicate):
        reordered = Predicate(old.name, alphabet, old.test, old.sample)
        return dataclasses.replace(language, automaton=reordered)
    automaton = Automaton.explore(
        alphabet,
        0,
        lambda state, symbol: old.transitions[state][old.alphabet.index(symbol)],
        old.labels.__getitem__,
        bool(old.classes),
    )
    # The language's own near misses are written for its own order of symbols.
    return dataclasses.replace(language, automaton=automaton, near_misses={})


def resolve(source: str | Path, alphabet: Symbols | None = None) -> Language:
    """`source` is a catalogue name, `regex:PATTERN` or a file. `alphabet` sets the order."""
    text, symbols = str(source), None if alphabet is None else split_symbols(alphabet)
    if symbols is not None:
        check_alphabet(symbols)
    if text.startswith(REGEX):
        return _of_pattern(text.removeprefix(REGEX), symbols)
    language = _of_file(Path(text), symbols or ()) if is_file(text) else named(text)
    if symbols in (None, language.automaton.alphabet):
        return language
    return _reordered(language, symbols or ())
