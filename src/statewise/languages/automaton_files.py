"""Automata in files: our JSON, and AALpy's .dot."""

import contextlib
import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from statewise.languages.automaton import Automaton, check_alphabet
from statewise.support.errors import InputError
from statewise.support.files import read_text, replacing, write_text


class _Stored(BaseModel):
    """Numbers may stand for names. A transition that is left out rejects."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
    format: Literal["statewise-automaton"] = "statewise-automaton"
    version: Literal[1] = 1
    alphabet: list[str]
    start: str
    accepting: list[str]
    transitions: dict[str, dict[str, str]]

    def automaton(self) -> Automaton:
        check_alphabet(self.alphabet)
        targets = [target for row in self.transitions.values() for target in row.values()]
        for state in self.start, *self.accepting, *targets:
            if state not in self.transitions:
                raise InputError(f'the state {state!r} has no entry under "transitions"')
        for state, row in self.transitions.items():
            if strangers := sorted(set(row) - set(self.alphabet)):
                raise InputError(f"{strangers[0]!r}, in state {state!r}, is not in the alphabet")
        return Automaton.explore(
            self.alphabet,
            self.start,
            lambda state, symbol: self.transitions[state].get(symbol),
            set(self.accepting).__contains__,
        )


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise InputError(f"the key {key!r} is given twice")
        mapping[key] = value
    return mapping


def _read_json(text: str) -> Automaton:
    try:
        return _Stored.model_validate(
            json.loads(text, object_pairs_hook=_without_repeats)
        ).automaton()
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno} is not valid JSON: {error.msg}") from None
    except RecursionError:
        raise InputError("it is nested too deeply") from None
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}") from None


def _read_dot(path: Path, text: str) -> Automaton:
    from aalpy.utils import load_automaton_from_file

    try:
        with contextlib.redirect_stdout(io.StringIO()):  # AALpy prints if a transition is missing
            dfa = load_automaton_from_file(path, "dfa")
    except (AssertionError, AttributeError, IndexError, KeyError):
        raise InputError("it is not a DFA in the .dot form that AALpy writes") from None
    rows = {
        state: {str(symbol): to for symbol, to in state.transitions.items()} for state in dfa.states
    }
    edges = sum("->" in line and "__start0" not in line for line in text.splitlines())
    if edges != sum(map(len, rows.values())):
        raise InputError("it is not deterministic: a state has two edges with one label")
    alphabet = sorted({symbol for row in rows.values() for symbol in row})
    check_alphabet(alphabet)
    return Automaton.explore(
        alphabet,
        dfa.initial_state,
        lambda state, symbol: rows[state].get(symbol),
        lambda state: state.is_accepting,
    )


def read_automaton(path: Path) -> Automaton:
    text = read_text(path)
    try:
        return _read_dot(path, text) if path.suffix.lower() == ".dot" else _read_json(text)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def as_json(automaton: Automaton) -> dict[str, Any]:
    return _Stored(
        alphabet=list(automaton.alphabet),
        start="q0",
        accepting=[f"q{state}" for state, accepts in enumerate(automaton.accepting) if accepts],
        transitions={
            f"q{state}": {
                symbol: f"q{to}" for symbol, to in zip(automaton.alphabet, row, strict=True)
            }
            for state, row in enumerate(automaton.transitions)
        },
    ).model_dump()


def from_aalpy(dfa: Any, alphabet: Sequence[str]) -> Automaton:
    """For a DFA whose letters are the indices of `alphabet`."""
    return Automaton.explore(
        alphabet,
        dfa.initial_state,
        lambda state, symbol: state.transitions[alphabet.index(symbol)],
        lambda state: bool(state.is_accepting),
    )


def write_automaton(path: Path, automaton: Automaton) -> None:
    stored = as_json(automaton)
    if path.suffix.lower() != ".dot":
        write_text(path, json.dumps(stored, indent=2, ensure_ascii=False) + "\n")
        return
    from aalpy.automata import Dfa

    if any(set(symbol) & set('"\\') or "->" in symbol for symbol in automaton.alphabet):
        raise InputError("AALpy's .dot cannot hold a symbol with \", \\ or ->. Use .json")
    setup = {
        state: (state in stored["accepting"], row) for state, row in stored["transitions"].items()
    }
    with replacing(path) as scratch:
        scratch.write_text(str(Dfa.from_state_setup(setup)), encoding="utf-8")
