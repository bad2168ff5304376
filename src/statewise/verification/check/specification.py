"""What is asked of a network's outputs, after each string."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from statewise.languages.automaton import Automaton
from statewise.support.errors import InputError
from statewise.verification.check.conventions import Conventions

NONE = -1
END = "the end"


class Duties(NamedTuple):
    """An automaton over the network's own tokens, which starts in state 0."""

    moves: NDArray[np.int64]  # [state, token]: the next state, or NONE if the token cannot come
    kinds: NDArray[np.int64]  # each state's row of `wanted`
    wanted: NDArray[np.int8]  # outputs marked 1 must be above all those marked -1; row 0 is free


@dataclass(frozen=True)
class Specification:
    automaton: Automaton
    conventions: Conventions
    outputs: int  # one logit stands for class 1, against a zero for class 0
    tie: int = 0  # the class that a recogniser gives on a tie

    def __post_init__(self) -> None:
        classes = self.automaton.classes
        if self.predicts:
            _ = self.automaton.transitions  # which a language without an automaton refuses
        if self.predicts and (classes or len(self.columns) != self.outputs):
            raise InputError(
                "--task next-symbol needs a language, and not a machine" if classes else
                f"the network has {self.outputs} outputs. Name each in order with --outputs"
            )  # fmt: skip
        if classes and max(classes) >= max(self.outputs, 2):
            raise InputError(
                f"the machine has a class {max(classes)}, but the network has "
                f"only {self.outputs} outputs"
            )
        if not classes and not self.predicts and self.outputs > 2:
            raise InputError(
                f"a recogniser has 1 or 2 logits, and this network has {self.outputs}. For a "
                "language model give --task next-symbol, and for more classes a machine with "
                '"outputs"'
            )

    @classmethod
    def of_any_size(cls, automaton: Automaton, conventions: Conventions) -> Self:
        """For its tokens, before the count of outputs is known."""
        conventions.check(automaton.alphabet)
        named = conventions.outputs or automaton.alphabet
        count = len(named) if conventions.task == "next-symbol" else automaton.class_count
        return cls(automaton, conventions, count)

    @property
    def predicts(self) -> bool:
        return self.conventions.task == "next-symbol"

    @cached_property
    def inputs(self) -> Sequence[str]:
        return self.conventions.inputs or self.automaton.alphabet

    @cached_property
    def columns(self) -> Sequence[str]:
        """What each output of a language model stands for."""
        alphabet, (end, named) = (
            self.automaton.alphabet,
            (self.conventions.end, self.conventions.outputs),
        )
        options = (
            [named] if named else [self.inputs, [*self.inputs, END], [*alphabet, END], alphabet]
        )
        names = next((one for one in options if len(one) == self.outputs), [])
        others = [name for name in names if name not in alphabet]
        # Where one symbol frames every string, it is both the start and the end.
        end = others[0] if len(others) == 1 else end
        return [END if name == end else name for name in names]

    @cached_property
    def symbol_tokens(self) -> NDArray[np.int64]:
        return np.array([self.inputs.index(symbol) for symbol in self.automaton.alphabet])

    @cached_property
    def frame(self) -> tuple[list[int], list[int]]:
        """The tokens read before and after each string. A language model only predicts the end."""
        start, end = self.conventions.start, None if self.predicts else self.conventions.end
        return [self.inputs.index(start)] if start else [], [self.inputs.index(end)] if end else []

    @property
    def used_tokens(self) -> list[int]:
        return sorted({*self.symbol_tokens.tolist(), *self.frame[0], *self.frame[1]})

    def tokens(self, strings: Any) -> NDArray[np.int64]:
        """[string, position], for strings of one length."""
        before, after = (np.tile(np.array(one, int), (len(strings), 1)) for one in self.frame)
        return np.hstack([before, self.symbol_tokens[np.asarray(strings, int)], after])

    @cached_property
    def wanted(self) -> NDArray[np.int8]:
        """[state of the automaton, output]. A row of zeros asks nothing."""
        automaton, accepting = self.automaton, np.array(self.automaton.accepting)
        if self.predicts:
            live = ~np.array(automaton.dead)[np.array(automaton.transitions)]
            legal = dict(zip(automaton.alphabet, live.T, strict=True)) | {END: accepting}
            above = np.array([legal.get(name, accepting & False) for name in self.columns]).T
        else:
            classes = automaton.classes or (accepting == self.conventions.accept_class).astype(int)
            above = np.eye(max(self.outputs, 2), dtype=bool)[list(classes)]
        asks = above.any(axis=1, keepdims=True) & ~above.all(axis=1, keepdims=True)
        return (np.where(above, 1, -1) * asks).astype(np.int8)

    def margins(self, logits: NDArray[Any], states: Any) -> NDArray[Any]:
        """Above zero where the outputs are right for those states. NaN is always wrong."""
        wanted = self.wanted[states]
        if self.outputs <= 2:
            score = logits[..., -1] - (logits[..., 0] if self.outputs == 2 else 0)
            margins = score * wanted[..., 1]
        else:
            weakest = np.where(wanted > 0, logits, np.inf).min(axis=-1)
            margins = weakest - np.where(wanted < 0, logits, -np.inf).max(axis=-1)
        if not (self.predicts or self.automaton.classes):
            margins = np.where((margins == 0) & (wanted[..., self.tie] > 0), 1e-30, margins)
        return np.where(wanted[..., 0] == 0, np.inf, np.where(np.isnan(margins), -np.inf, margins))

    def answer(self, logits: NDArray[Any]) -> int | None:
        """The class, or whether it accepts. None for NaN, and for a machine's tie."""
        logits = np.append(0, logits) if self.outputs == 1 else logits
        if np.isnan(logits[1] - logits[0]) or np.isnan(logits).any():
            return None
        first, *tied = np.flatnonzero(logits == logits.max()).tolist()
        if self.automaton.classes or self.predicts:
            return None if tied else int(first)
        return bool((self.tie if tied else first) == self.conventions.accept_class)

    @cached_property
    def duties(self) -> Duties:
        """The states: before the start token, the empty string, the automaton's, and the ends."""
        (before, after), first = self.frame, len(self.frame[0])
        rows, kinds = np.unique(-self.wanted, axis=0, return_inverse=True)
        transitions = np.array(self.automaton.transitions)
        targets = transitions + first + 1
        if self.predicts:  # only the prefixes of members are judged
            targets[np.array(self.automaton.dead)[transitions]] = NONE
        elif not self.automaton.classes:  # both ends, even if only one is ever reached
            rows, kinds = np.array([[-1, 1], [1, -1]]), (self.wanted[:, 1] > 0).astype(int)
        own = slice(first + 1, first + 1 + len(targets))
        moves = np.full((own.stop + len(rows), len(self.inputs)), NONE)
        asked = np.zeros(len(moves), np.int64)
        moves[0, before] = 1
        moves[first, self.symbol_tokens] = targets[0]
        moves[own, self.symbol_tokens] = targets
        if after:
            moves[own, after[0]] = own.stop + kinds
            asked[own.stop :] = 1 + np.arange(len(rows))
        else:
            asked[own] = 1 + kinds
        asked[first] = (1 + kinds[0]) * self.judges_empty
        return Duties(moves, asked, np.vstack([0 * rows[:1], -rows]).astype(np.int8))

    @property
    def judges_empty(self) -> bool:
        """After its start symbol, a language model has to say how a member may begin."""
        return self.predicts and bool(self.frame[0])

    def assumptions(self) -> list[str]:
        conventions, sign = self.conventions, ("above", "at least")[self.tie]
        rule = (
            f"logit {'1 ' * (self.outputs - 1)}is {'not ' * (1 - conventions.accept_class)}{sign}"
        )
        rule = (
            f"it accepts when the {rule} 0"
            if self.outputs == 1
            else f"it accepts when {rule} logit 0"
        )
        if self.predicts:
            rule = f"the outputs stand for {', '.join(self.columns)}"
        elif self.automaton.classes:
            rule = "its answer is the class whose logit is strictly the greatest"
        return [
            f"inputs: {', '.join(f'{name} → {number}' for number, name in enumerate(self.inputs))}",
            f"start symbol {conventions.start}" if self.frame[0] else "no start symbol",
            f"end symbol {conventions.end}" if self.frame[1] else "no end symbol is read",
            rule,
        ]
