"""A named language."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from statewise.languages.automaton import Automaton, String


@dataclass(frozen=True)
class Language:
    name: str
    definition: str
    automaton: Automaton  # minimal; or a Predicate, which has no transitions
    # Ways to spoil a member that are particular to this language, by name.
    near_misses: Mapping[str, Callable[[String], String]] = field(default_factory=dict)
    # The number of symbols that every member has around its inner string.
    frame: int = 0
