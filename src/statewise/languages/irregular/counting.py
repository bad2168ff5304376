"""Languages that a counter or two decide."""

import itertools
from random import Random

from statewise.languages.irregular.rule import Rule


def _equal_runs(alphabet: str) -> Rule:
    def sample(_: Random | None, length: int) -> list[str] | None:
        each, rest = divmod(length, len(alphabet))
        return None if rest or not each else [symbol for symbol in alphabet for _ in range(each)]

    definition = f"n of each of {', '.join(alphabet)} in that order, for n of 1 or more"
    return Rule(definition, alphabet, lambda string: string == sample(None, len(string)), sample)


def _is_balanced(string: list[str]) -> bool:
    depths = [0, *itertools.accumulate(1 if symbol == "(" else -1 for symbol in string)]
    return min(depths) == depths[-1] == 0


def _balanced(rng: Random, length: int) -> list[str] | None:
    """Each string has its own liking for depth."""
    string, depth, opening = [], 0, rng.uniform(0.3, 0.9)
    for left in range(length, 0, -1):
        opens = depth < left and (not depth or rng.random() < opening)
        string.append("(" if opens else ")")
        depth += 1 if opens else -1
    return None if depth else string


def _majority(rng: Random, length: int) -> list[str] | None:
    """Half are won by the least margin."""
    if not length:
        return None
    ones = rng.choice([length // 2 + 1, rng.randint(length // 2 + 1, length)])
    return rng.sample(["1"] * ones + ["0"] * (length - ones), length)


LANGUAGES = {
    "anbn": _equal_runs("ab"),
    "anbncn": _equal_runs("abc"),
    "dyck-1": Rule("balanced brackets, of any depth", "()", _is_balanced, _balanced),
    "majority": Rule(
        "more 1s than 0s", "01", lambda string: 2 * string.count("1") > len(string), _majority
    ),
}
