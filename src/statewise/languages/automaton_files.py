"""Automata in files: our JSON and automata-lib's, Graphviz, and OpenFst's text."""

import json
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StrictInt, ValidationError

from statewise.languages.alphabets import in_usual_order
from statewise.languages.automaton import MOST_STATES, Automaton, check_alphabet
from statewise.languages.dot import read_dot, reads_as_itself
from statewise.languages.transitions import read_att
from statewise.support.errors import InputError
from statewise.support.files import MARK, read_text, write_text


class _Stored(BaseModel):
    """Numbers may stand for names. A transition that is left out rejects."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
    format: Literal["statewise-automaton"] = "statewise-automaton"
    version: Literal[1, 2] = 1
    alphabet: list[str]
    start: str
    accepting: list[str] | None = None
    outputs: dict[str, Annotated[StrictInt, Field(ge=0, lt=MOST_STATES)]] | None = None
    transitions: dict[str, dict[str, str]]

    def automaton(self) -> Automaton:
        check_alphabet(self.alphabet)
        targets = [target for row in self.transitions.values() for target in row.values()]
        if (self.accepting is None) == (self.outputs is None):
            raise InputError(
                'it needs either "accepting", or "outputs" with a class for each state'
            )
        labels = self.outputs or dict.fromkeys(self.accepting or (), 1)
        for state in self.start, *labels, *targets:
            if state not in self.transitions:
                raise InputError(f'the state {state!r} has no entry under "transitions"')
        for state, row in self.transitions.items():
            if strangers := sorted(set(row) - set(self.alphabet)):
                raise InputError(f"{strangers[0]!r}, in state {state!r}, is not in the alphabet")
            if self.outputs is not None and (state not in labels or len(row) < len(self.alphabet)):
                raise InputError(
                    f"in a machine, the state {state!r} needs a class and every transition"
                )
        return Automaton.explore(
            self.alphabet,
            self.start,
            lambda state, symbol: self.transitions[state].get(symbol),
            lambda state: labels.get(state, 0),
            self.outputs is not None,
        )


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise InputError(f"the key {key!r} is given twice")
        mapping[key] = value
    return mapping


def _in_our_words(stored: Any) -> Any:
    """automata-lib's symbols are a set, so the order in which they were written means nothing."""
    if not isinstance(stored, dict) or not isinstance(stored.get("input_symbols"), list):
        return stored
    ours = {"initial_state": "start", "final_states": "accepting", "transitions": "transitions"}
    renamed = {ours[key]: value for key, value in stored.items() if key in ours}
    return renamed | {"alphabet": in_usual_order(map(str, stored["input_symbols"]))}


def _read_json(text: str) -> Automaton:
    try:
        stored = json.loads(text, object_pairs_hook=_without_repeats)
        return _Stored.model_validate(_in_our_words(stored)).automaton()
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno} is not valid JSON: {error.msg}") from None
    except RecursionError:
        raise InputError("it is nested too deeply") from None
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}") from None


def read_automaton(path: Path, known: Collection[str] = ()) -> Automaton:
    """`known` symbols settle how a drawing's labels are split."""
    text, ending = read_text(path), path.suffix.lower()
    try:
        if ending in (".dot", ".gv"):
            return read_dot(text, known)
        return read_att(text) if ending == ".att" else _read_json(text)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def as_json(automaton: Automaton) -> dict[str, Any]:
    labels = {f"q{state}": label for state, label in enumerate(automaton.labels)}
    return _Stored(
        alphabet=list(automaton.alphabet),
        start="q0",
        version=2 if automaton.classes else 1,
        accepting=None if automaton.classes else [name for name, label in labels.items() if label],
        outputs=labels if automaton.classes else None,
        transitions={
            f"q{state}": {
                symbol: f"q{to}" for symbol, to in zip(automaton.alphabet, row, strict=True)
            }
            for state, row in enumerate(automaton.transitions)
        },
    ).model_dump(exclude_none=True)


def from_aalpy(machine: Any, like: Automaton) -> Automaton:
    """For a Moore machine whose letters are the indices of the alphabet of `like`."""
    return Automaton.explore(
        like.alphabet,
        machine.initial_state,
        lambda state, symbol: state.transitions[like.alphabet.index(symbol)],
        lambda state: state.output,
        bool(like.classes),
    )


def _json_text(automaton: Automaton) -> str:
    return json.dumps(as_json(automaton), indent=2, ensure_ascii=False) + "\n"


def is_as_written(content: bytes) -> bool:
    """Did `write_automaton` write this JSON? A user's may name the same format."""
    with suppress(InputError, UnicodeDecodeError):
        return _json_text(_read_json(content.decode())).encode() == content
    return False


def write_automaton(path: Path, automaton: Automaton) -> None:
    if path.suffix.lower() != ".dot":
        write_text(path, _json_text(automaton))
        return
    from aalpy.automata import Dfa, MooreMachine

    stored = as_json(automaton)
    setup = {
        state: (label, row)
        for label, (state, row) in zip(automaton.labels, stored["transitions"].items(), strict=True)
    }
    for symbol in automaton.alphabet:
        if set(symbol) & set('"\\') or "->" in symbol or not reads_as_itself(symbol):
            raise InputError(f"a .dot file cannot hold the symbol {symbol!r}. Use .json")
    drawing = str((MooreMachine if automaton.classes else Dfa).from_state_setup(setup))
    write_text(path, f"{drawing.rstrip()}\n// {MARK}\n")
