"""Alphabets as people write them."""

import re
from collections.abc import Iterable, Sequence

from statewise.languages.automaton import MOST_SYMBOLS
from statewise.support.errors import InputError

Symbols = str | Sequence[str]
_INTEGER = r"0|-?[1-9][0-9]{0,17}"
_RANGE = "[a-z]-[a-z]|[A-Z]-[A-Z]|[0-9]-[0-9]"


def in_usual_order(symbols: Iterable[str]) -> list[str]:
    """By value if all are plain integers, and otherwise by code point."""
    distinct = sorted(set(symbols))
    numbers = all(re.fullmatch(_INTEGER, symbol) for symbol in distinct)
    return sorted(distinct, key=int) if numbers else distinct


def expanded(part: str) -> list[str]:
    """The symbols of a range such as `a-z` or `0-11`. Anything else is one symbol."""
    if numbers := re.fullmatch("(0|[1-9][0-9]{0,8})-(0|[1-9][0-9]{0,8})", part):
        (first, last), spell = map(int, numbers.groups()), str
    elif re.fullmatch(_RANGE, part):
        (first, last), spell = map(ord, part[::2]), chr  # type: ignore[assignment]
    else:
        return [part]
    if not 0 <= last - first < MOST_SYMBOLS:
        raise InputError(f"the range {part} must rise, over at most {MOST_SYMBOLS} symbols")
    return list(map(spell, range(first, last + 1)))


def split_symbols(symbols: Symbols) -> tuple[str, ...]:
    """`0 1 2`, `0,1,2`, `012` and `0-2` are all the same three symbols."""
    if not isinstance(symbols, str):
        return tuple(map(str, symbols))
    text, parts = symbols.strip(), symbols.split()
    if len(parts) > 1:
        parts = parts if "," in parts else [part.removesuffix(",") for part in parts]
    elif "," in text:
        parts = text.split(",")
    elif expanded(text) == [text]:
        parts = re.findall(f"{_RANGE}|.", text)
    return tuple(symbol for part in parts for symbol in expanded(part))
