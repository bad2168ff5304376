"""The languages that have names: the regular ones are here, and `named` knows all."""

import functools
import operator
from collections.abc import Callable, Iterable
from typing import Any

from statewise.languages.automaton import Automaton
from statewise.languages.groups import GROUPS, group
from statewise.languages.irregular import IRREGULAR
from statewise.languages.language import Language
from statewise.languages.predicate import Predicate
from statewise.languages.reber import embedded_reber, reber
from statewise.support.errors import InputError

CATALOGUE: dict[str, Callable[[], Language]] = {"reber": reber, "embedded-reber": embedded_reber}
Step = Callable[[Any, str], Any]
_OTHER = {"0": "1", "1": "0"}


def _define(
    name: str,
    definition: str,
    start: Any,
    accepts: Callable[[Any], bool],
    alphabet: Iterable[str] = "01",
) -> Callable[[Step], Step]:
    """Add the language of a step function, in which None rejects."""

    def register(step: Step) -> Step:
        def build() -> Language:
            automaton = Automaton.explore(sorted(alphabet), start, step, accepts)
            return Language(name, definition, automaton.minimal())

        CATALOGUE[name] = build
        return step

    return register


def _always(_: Any) -> bool:
    return True


@_define("tomita-1", "1*", 0, _always)
def _only_ones(state: int, symbol: str) -> int | None:
    return state if symbol == "1" else None


@_define("tomita-2", "(10)*", "1", lambda due: due == "1")
def _repeat_10(due: str, symbol: str) -> str | None:
    return _OTHER[due] if symbol == due else None


@_define(
    "tomita-3",
    "no odd run of 1s is followed, anywhere later, by an odd run of 0s",
    "clear",
    lambda state: state != "odd zeros",
)
def _odd_runs(state: str, symbol: str) -> str | None:
    return {
        "clear": {"0": "clear", "1": "odd ones"},
        "odd ones": {"0": "odd zeros", "1": "clear"},
        "odd zeros": {"0": "even zeros"},
        "even zeros": {"0": "odd zeros", "1": "even zeros"},
    }[state].get(symbol)


@_define("tomita-4", "no 000", 0, _always)
def _no_three_zeros(zeros: int, symbol: str) -> int | None:
    if symbol == "1":
        return 0
    return zeros + 1 if zeros < 2 else None


@_define("tomita-5", "an even count of each symbol", frozenset(), operator.not_)
def _both_even(odd: frozenset[str], symbol: str) -> frozenset[str]:
    return odd ^ {symbol}


@_define("tomita-6", "the counts of 0s and of 1s agree mod 3", 0, operator.not_)
def _counts_agree(difference: int, symbol: str) -> int:
    return (difference + (1 if symbol == "1" else -1)) % 3


@_define("tomita-7", "0*1*0*1*", 0, _always)
def _four_runs(run: int, symbol: str) -> int | None:
    run += run % 2 != int(symbol)
    return run if run < 4 else None


@_define("parity", "an odd count of 1s", 0, bool)
def _parity(odd: int, symbol: str) -> int:
    return odd ^ int(symbol)


@_define(
    "even-pairs",
    "empty, or the first symbol equals the last",
    "",
    lambda ends: ends[:1] == ends[1:],
)
def _even_pairs(ends: str, symbol: str) -> str:
    return (ends[:1] or symbol) + symbol


@_define("repeat-01", "(01)*", "0", lambda due: due == "0")
def _repeat_01(due: str, symbol: str) -> str | None:
    return _OTHER[due] if symbol == due else None


@_define("first", "starts with 1", "", lambda first: first == "1")
def _first(first: str, symbol: str) -> str:
    return first or symbol


@_define(
    "cycle-navigation",
    "moves > < = on a ring of 5 from 0, then the digit reached",
    0,
    lambda state: state == "done",
    "<=>01234",
)
def _cycle_navigation(place: int | str, symbol: str) -> int | str | None:
    if isinstance(place, str):
        return None
    if symbol.isdigit():
        return "done" if int(symbol) == place else None
    return (place + "<=>".index(symbol) - 1) % 5


@_define(
    "modular-arithmetic-simple",
    "digits 0-4 joined by + - *, folded left to right mod 5, then = and the result",
    (0, "+"),
    lambda state: state[1] == "done",
    "01234+-*=",
)
def _modular_arithmetic(state: tuple[int, str], symbol: str) -> tuple[int, str] | None:
    value, pending = state
    if pending == "done" or symbol.isdigit() != bool(pending):
        return None
    if not pending:
        return value, symbol
    if pending == "=":
        return (0, "done") if int(symbol) == value else None
    operation = {"+": operator.add, "-": operator.sub, "*": operator.mul}[pending]
    return operation(value, int(symbol)) % 5, ""


@_define(
    "dyck-2-3", "balanced (0 )0 (1 )1, at most 3 deep", "", operator.not_, ["(0", "(1", ")0", ")1"]
)
def _dyck(stack: str, symbol: str) -> str | None:
    if symbol[0] == "(":
        return stack + symbol[1] if len(stack) < 3 else None
    return stack[:-1] if stack.endswith(symbol[1]) else None


@functools.cache
def named(name: str) -> Language:
    if found := group(name):
        return found
    if rule := IRREGULAR.get(name):
        return Language(name, rule.definition, Predicate(name, *rule[1:]))
    if name not in CATALOGUE:
        raise InputError(
            f"no language is called {name!r}. Give regex:PATTERN, a DFA or Python file, or one of "
            f"{', '.join([*CATALOGUE, *GROUPS, *IRREGULAR])}"
        )
    return CATALOGUE[name]()
