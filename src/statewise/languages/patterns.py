"""The automaton of a regular expression in Python's syntax, over a stated alphabet.

Python parses the pattern. Each symbol in it is a place, and a state is the set of places that may
be matched next, as the bits of a number.
"""

import functools
import re
import warnings
from collections.abc import Sequence
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any

from statewise.languages.automaton import Automaton
from statewise.support.errors import InputError

MOST_PLACES = 1000  # symbols in the pattern, with each counted repeat written out
_ANCHORS = {0: ("AT_BEGINNING", "AT_BEGINNING_STRING"), -1: ("AT_END", "AT_END_STRING")}
_END = 1


class _Places:
    """Built from the end. Each method takes the places that come next, and gives the first ones."""

    def __init__(self, alphabet: Sequence[str], flags: Any) -> None:
        self.following = [0]  # by place; the first is the end
        self.matching = dict.fromkeys(alphabet, 0)
        self.stranger = ""  # the first literal that is not in the alphabet
        self._flags, self._count = flags, 0

    def _new(self, following: int, counts: bool = True) -> int:
        self._count += counts
        if self._count > MOST_PLACES:
            raise InputError(f"with its repeats written out, it passes {MOST_PLACES:,} symbols")
        self.following.append(following)
        return 1 << len(self.following) - 1

    def sequence(self, nodes: Any, after: int) -> int:
        count = self._count
        for kind, value in reversed(list(nodes)):
            after = self._node(kind, value, after)
        if count == self._count:  # so that even nothing cannot be repeated without limit
            self._new(0)
        return after

    def _loop(self, nodes: Any, after: int) -> int:
        again, inside = self._new(0, counts=False), len(self.following)
        first = self.sequence(nodes, again) & ~again | after
        self.following[inside:] = [
            one & ~again | first if one & again else one for one in self.following[inside:]
        ]
        return first

    def _node(self, kind: Any, value: Any, after: int) -> int:
        name = str(kind)
        if name in ("LITERAL", "NOT_LITERAL", "ANY", "IN"):
            if name == "LITERAL" and chr(value) not in self.matching:
                self.stranger = chr(value)
            single = _compiler.compile(_parser.SubPattern(self._flags, [(kind, value)]))
            place = self._new(after)
            for symbol in filter(single.fullmatch, self.matching):
                self.matching[symbol] |= place
            return place
        if name == "BRANCH":
            return functools.reduce(int.__or__, [self.sequence(one, after) for one in value[1]])
        if name == "SUBPATTERN" and not any(value[1:3]):
            return self.sequence(value[3], after)
        if name in ("MAX_REPEAT", "MIN_REPEAT"):
            (least, most, nodes), first = value, after
            if most == _parser.MAXREPEAT:
                first, most = self._loop(nodes, after), least
            for _ in range(most - least):
                first = self.sequence(nodes, first) | after
            for _ in range(least):
                first = self.sequence(nodes, first)
            return first
        raise InputError(
            "backreferences, lookarounds, inner anchors, scoped flags and possessive repeats are "
            "not supported"
        )


def _parse(pattern: str) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = _parser.parse(pattern)
    except (re.error, OverflowError, ValueError) as error:
        raise InputError(f"it is not a valid regular expression: {error}") from None
    for place, anchors in _ANCHORS.items():  # the whole string has to match in any case
        if len(tree) and str(tree[place][0]) == "AT" and str(tree[place][1]) in anchors:
            del tree[place]
    return tree


def automaton_of_pattern(pattern: str, alphabet: Sequence[str]) -> Automaton:
    if any(len(symbol) != 1 for symbol in alphabet):
        raise InputError("its symbols must be single characters. For longer ones, use a DFA file")
    try:
        tree = _parse(pattern)
        places = _Places(alphabet, tree.state)
        start = places.sequence(tree, _END)
    except RecursionError:
        raise InputError("its groups are nested too deeply") from None
    if places.stranger:
        raise InputError(f"{places.stranger!r} is not in the alphabet {' '.join(alphabet)}")

    @functools.cache
    def after(matched: int) -> int:
        state = 0
        while matched:
            place = matched.bit_length() - 1
            state, matched = state | places.following[place], matched ^ 1 << place
        return state

    return Automaton.explore(
        alphabet,
        start,
        lambda state, symbol: after(state & places.matching[symbol]),
        lambda state: bool(state & _END),
    )
