"""The automaton of a regular expression in Python's syntax, over a stated alphabet.

Python parses the pattern and automata-lib builds the automaton. The latter has a syntax of its
own, in which ^ and & are operators, so the parse tree is written out for it in plain terms.
"""

import re
import warnings
from collections.abc import Sequence
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any

from statewise.languages.automaton import Automaton
from statewise.support.errors import InputError

MOST_PLACES = 1000  # symbols in the pattern, with each counted repeat written out
_FIRST_STAND_IN = 0x4E00  # letters with no meaning in automata-lib's syntax
_ANCHORS = {0: ("AT_BEGINNING", "AT_BEGINNING_STRING"), -1: ("AT_END", "AT_END_STRING")}


class _Writer:
    def __init__(self, alphabet: Sequence[str], state: Any) -> None:
        self.stand_ins = {symbol: chr(_FIRST_STAND_IN + at) for at, symbol in enumerate(alphabet)}
        self.never = chr(_FIRST_STAND_IN - 1)
        self._state = state

    def sequence(self, nodes: Any) -> tuple[str, int]:
        """The pattern, and how many places it has."""
        parts = [self._node(str(kind), kind, value) for kind, value in nodes]
        places = sum(size for _, size in parts)
        if places > MOST_PLACES:
            raise InputError(f"with its repeats written out, it passes {MOST_PLACES:,} symbols")
        return f"({''.join(text for text, _ in parts)})", max(places, 1)

    def _node(self, name: str, kind: Any, value: Any) -> tuple[str, int]:
        if name in ("LITERAL", "NOT_LITERAL", "ANY", "IN"):
            if name == "LITERAL" and chr(value) not in self.stand_ins:
                raise InputError(
                    f"{chr(value)!r} is not in the alphabet {' '.join(self.stand_ins)}"
                )
            single = _compiler.compile(_parser.SubPattern(self._state, [(kind, value)]))
            matching = [letter for one, letter in self.stand_ins.items() if single.fullmatch(one)]
            return f"({'|'.join(matching) or self.never})", 1
        if name == "BRANCH":
            options = [self.sequence(option) for option in value[1]]
            return f"({'|'.join(text for text, _ in options)})", sum(size for _, size in options)
        if name == "SUBPATTERN" and not any(value[1:3]):
            return self.sequence(value[3])
        if name in ("MAX_REPEAT", "MIN_REPEAT"):
            least, most, repeated = value
            text, size = self.sequence(repeated)
            endless = most == _parser.MAXREPEAT
            places = size * (least + 1 if endless else most)
            if places > MOST_PLACES:
                return "", places
            return text * least + (f"{text}*" if endless else f"{text}?" * (most - least)), places
        raise InputError(
            "backreferences, lookarounds, inner anchors, scoped flags and possessive repeats are "
            "not supported"
        )


def _parse(pattern: str) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = _parser.parse(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise InputError(f"it is not a valid regular expression: {error}") from None
    for place, anchors in _ANCHORS.items():  # the whole string has to match in any case
        if len(tree) and str(tree[place][0]) == "AT" and str(tree[place][1]) in anchors:
            del tree[place]
    return tree


def automaton_of_pattern(pattern: str, alphabet: Sequence[str]) -> Automaton:
    import networkx  # slow to import, as is automata-lib
    from automata.fa.nfa import NFA

    if any(len(symbol) != 1 for symbol in alphabet):
        raise InputError("its symbols must be single characters. For longer ones, use a DFA file")
    tree = _parse(pattern)
    writer = _Writer(alphabet, tree.state)
    letters = {*writer.stand_ins.values(), writer.never}
    nfa = NFA.from_regex(writer.sequence(tree)[0], input_symbols=letters)
    free_moves = networkx.DiGraph(
        {state: list(nfa.transitions.get(state, {}).get("", ())) for state in nfa.states}
    )

    # Subsets are built here, one by one, so that a blow-up stops at the limit on states.
    def closure(states: list[Any]) -> frozenset[Any]:
        return frozenset(
            state for layer in networkx.bfs_layers(free_moves, states) for state in layer
        )

    def step(states: frozenset[Any], symbol: str) -> frozenset[Any]:
        rows = (nfa.transitions.get(state, {}) for state in states)
        return closure([to for row in rows for to in row.get(writer.stand_ins[symbol], ())])

    start = closure([nfa.initial_state])
    return Automaton.explore(alphabet, start, step, lambda states: bool(states & nfa.final_states))
