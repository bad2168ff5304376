"""Languages whose second part follows from the first, which has to be remembered whole."""

import re
from collections.abc import Callable
from random import Random

from statewise.languages.irregular.rule import Rule

Symbols = list[str]


def _followed(
    definition: str, change: Callable[[Symbols], Symbols], mark: str = "#", symbols: str = "01"
) -> Rule:
    def whole(first: Symbols) -> Symbols:
        return [*first, *mark, *change(first)]

    def test(string: Symbols) -> bool:
        first = string[: len(string) // 2]
        return mark not in first and string == whole(first)

    def sample(rng: Random, length: int) -> Symbols | None:
        return whole(rng.choices(symbols, k=length // 2)) if length % 2 == len(mark) else None

    return Rule(definition, mark + symbols, test, sample)


def _is_duplicate(string: Symbols) -> bool:
    filled = "".join(string).replace("_", "1")
    return string.count("_") == 1 and filled == 2 * filled[: len(filled) // 2]


def _duplicate(rng: Random, length: int) -> Symbols | None:
    if length % 2 or not length:
        return None
    half, blank = rng.choices("01", k=length // 2), rng.randrange(length)
    half[blank % len(half)] = "1"
    return ["_" if place == blank else symbol for place, symbol in enumerate(2 * half)]


def _is_stack(string: Symbols) -> bool:
    text = "".join({"PUSH": "+", "POP": "-"}.get(symbol, symbol) for symbol in string)
    if not (parts := re.fullmatch(r"([01]*)((?:\+[01]|-)*)#([01]*)", text)):
        return False
    stack = [*parts[1]]
    for step in parts[2].replace("+", ""):
        if step == "-" and not stack:
            return False
        stack.pop() if step == "-" else stack.append(step)
    return stack[::-1] == [*parts[3]]


def _stack(rng: Random, length: int) -> Symbols | None:
    """A first symbol takes two places, a push three, and a pop none."""
    if not (counts := range((length - 1) % 2, (length - 1) // 3 + 1, 2)):
        return None
    pushes, popping = rng.choice(counts), 0.7 * rng.random()
    stack = rng.choices("01", k=(length - 1 - 3 * pushes) // 2)
    string = stack.copy()
    for left in range(pushes, -1, -1):
        while stack and rng.random() < popping:
            string.append("POP")
            stack.pop()
        if left:
            stack.append(rng.choice("01"))
            string += ["PUSH", stack[-1]]
    return [*string, "#", *stack[::-1]]


LANGUAGES = {
    "marked-copy": _followed("w # w", list),
    "marked-reversal": _followed("w #, then w reversed", lambda first: first[::-1]),
    "unmarked-reversal": _followed("w, then w reversed", lambda first: first[::-1], mark=""),
    "odds-first": _followed(
        "w #, then its symbols at odd places, then the others", lambda w: w[::2] + w[1::2]
    ),
    "bucket-sort": _followed("w #, then w in ascending order", sorted, symbols="12345"),
    "missing-duplicate-string": Rule(
        "w w, with one 1 replaced by _", "01_", _is_duplicate, _duplicate
    ),
    "stack-manipulation": Rule(
        "a stack from the bottom up, pushes and pops, #, then the stack from the top down",
        ["#", "0", "1", "POP", "PUSH"],
        _is_stack,
        _stack,
    ),
}
