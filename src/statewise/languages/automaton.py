"""Complete deterministic automata over numbered symbols."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeVar

from statewise.support.errors import InputError

State = TypeVar("State", bound=Hashable)
String = tuple[int, ...]
MOST_STATES = 2000
MOST_SYMBOLS = 256


def check_alphabet(symbols: Sequence[str]) -> None:
    if not 0 < len(symbols) <= MOST_SYMBOLS:
        raise InputError(f"an alphabet has 1 to {MOST_SYMBOLS} symbols, not {len(symbols):,}")
    for symbol in symbols:
        if symbol.split() != [symbol]:
            raise InputError(f"the symbol {symbol!r} is empty or holds a space")
        if re.search("[\ud800-\udfff]", symbol):
            raise InputError(f"the symbol {symbol!r} is not UTF-8 text")
        if symbols.count(symbol) > 1:
            raise InputError(f"the alphabet has {symbol!r} twice")


@dataclass(frozen=True)
class Automaton:
    """State 0 is the start, and a symbol is its index in `alphabet`."""

    alphabet: tuple[str, ...]
    transitions: tuple[tuple[int, ...], ...]
    accepting: tuple[bool, ...]
    classes: tuple[int, ...] | None = None  # of a machine, in which any but 0 counts as accepting

    @classmethod
    def explore(
        cls,
        alphabet: Sequence[str],
        start: State,
        step: Callable[[State, str], State | None],
        accepts: Callable[[State], int],
        machine: bool = False,
    ) -> Self:
        """Number the reachable states breadth first. A step to None rejects for good.

        In a `machine`, what `accepts` gives is the state's class.
        """
        states: list[State | None] = [start]
        numbers: dict[State | None, int] = {start: 0}
        transitions = []
        for state in states:
            targets = [None if state is None else step(state, symbol) for symbol in alphabet]
            for target in targets:
                if target not in numbers:
                    numbers[target] = len(states)
                    states.append(target)
            if len(states) > MOST_STATES:
                raise InputError(f"the automaton passes the limit of {MOST_STATES:,} states")
            transitions.append(tuple(numbers[target] for target in targets))
        labels = tuple(int(state is not None and accepts(state)) for state in states)
        return cls(
            tuple(alphabet),
            tuple(transitions),
            tuple(map(bool, labels)),
            labels if machine else None,
        )

    @property
    def labels(self) -> tuple[int, ...]:
        return self.classes or self.accepting

    @property
    def class_count(self) -> int:
        return max(1, *self.labels) + 1

    def minimal(self) -> Self:
        """The smallest automaton of this language. Equal languages give equal results."""
        from automata.fa.dfa import DFA  # slow to import

        # States of different classes must stay apart, so each bit of a class is one more symbol.
        count, bits = len(self.transitions), range(max(self.labels).bit_length())
        rows = [
            dict(zip(self.alphabet, row, strict=True))
            | {f" {bit}": count + (label >> bit & 1) for bit in bits}
            for row, label in zip(self.transitions, self.labels, strict=True)
        ]
        rows += [dict.fromkeys(rows[0], count), dict.fromkeys(rows[0], count)]
        small = DFA(
            states=set(range(count + 2)),
            input_symbols=set(rows[0]),
            transitions=dict(enumerate(rows)),
            initial_state=0,
            final_states={count + 1},
        ).minify()

        def label(state: Any) -> int:
            return sum(
                (small.transitions[state].get(f" {bit}") in small.final_states) << bit
                for bit in bits
            )

        def step(state: Any, symbol: str) -> Any:
            return small.transitions[state].get(symbol)

        return self.explore(self.alphabet, small.initial_state, step, label, bool(self.classes))

    def states_along(self, string: Iterable[int]) -> list[int]:
        """The state after each symbol."""
        state, states = 0, []
        for symbol in string:
            state = self.transitions[state][symbol]
            states.append(state)
        return states

    def state_after(self, string: Iterable[int]) -> int:
        state = 0
        for symbol in string:
            state = self.transitions[state][symbol]
        return state

    def accepts(self, string: Iterable[int]) -> bool:
        return self.accepting[self.state_after(string)]

    @cached_property
    def dead(self) -> tuple[bool, ...]:
        """For each state of a minimal automaton: does it reject whatever follows?"""
        return tuple(
            not (self.classes or self.accepting[state]) and set(row) == {state}
            for state, row in enumerate(self.transitions)
        )

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {symbol: number for number, symbol in enumerate(self.alphabet)}

    @cached_property
    def _needs_spaces(self) -> bool:
        return any(len(symbol) > 1 for symbol in self.alphabet)

    def parse(self, text: str) -> String:
        """Symbols are split by spaces, which are optional where each is one character."""
        symbols = text.split() if self._needs_spaces else "".join(text.split())
        try:
            return tuple(map(self._numbers.__getitem__, symbols))
        except KeyError as error:
            raise InputError(
                f"{error.args[0][:40]!r} is not in the alphabet {' '.join(self.alphabet)}"
            ) from None

    def spell(self, string: Iterable[int]) -> str:
        return (" " if self._needs_spaces else "").join(map(self.alphabet.__getitem__, string))
