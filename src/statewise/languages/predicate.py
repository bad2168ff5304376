"""A language that is given by a test of membership and a sampler, and by no automaton."""

from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import Any, NoReturn

from statewise.languages.automaton import Automaton, String, check_alphabet
from statewise.support.errors import InputError

Test = Callable[[list[str]], Any]
Sample = Callable[[Random, int], Sequence[str] | None]  # a member of that length, if there is one


class Predicate(Automaton):
    """It stands where an automaton does. Its state after a string is 1 for a member, or else 0.

    It has no transitions, so nothing can be proved of it by mistake.
    """

    name: str
    test: Test
    sample: Sample
    dead = False, False
    __eq__, __hash__, __repr__ = object.__eq__, object.__hash__, object.__repr__

    def __init__(self, name: str, alphabet: Sequence[str], test: Test, sample: Sample) -> None:
        check_alphabet(alphabet)
        own = {"alphabet": tuple(alphabet), "accepting": (False, True), "classes": None}
        vars(self).update(own, name=name, test=test, sample=sample)

    @property
    def transitions(self) -> NoReturn:
        raise InputError(
            f"{self.name} has no finite automaton, which proofs, repairs, extraction and "
            "--task next-symbol need"
        )

    def _called(self, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except Exception as error:  # it may be the user's
            raise InputError(
                f"{self.name}: {getattr(function, '__name__', 'it')} raised "
                f"{type(error).__name__}: {error!s:.200}"
            ) from error

    def state_after(self, string: Iterable[int]) -> int:
        return int(bool(self._called(self.test, [self.alphabet[symbol] for symbol in string])))

    def states_along(self, string: Iterable[int]) -> list[int]:
        whole = [*string]
        return [self.state_after(whole[:end]) for end in range(1, len(whole) + 1)]

    def member(self, rng: Random, length: int) -> String | None:
        if (symbols := self._called(self.sample, rng, length)) is None:
            return None
        try:
            string = tuple(map(self._numbers.__getitem__, symbols))
        except (KeyError, TypeError):
            string = None
        if string is None or len(string) != length or not self.accepts(string):
            raise InputError(
                f"{self.name}: asked for a member of length {length}, its sampler gave "
                f"{symbols!r:.80}, which is not one"
            )
        return string
