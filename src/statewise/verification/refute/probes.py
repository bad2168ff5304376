"""Strings worth trying on any recogniser."""

import itertools
from collections.abc import Iterator

from numpy.random import Generator

from statewise.languages.automaton import Automaton, String
from statewise.languages.paths import cycles, shortest_paths
from statewise.languages.sampling import Sampler, one_edit_away

MOST_LOOPS = 400


def all_short(automaton: Automaton, count: int) -> list[String]:
    """The first `count` strings, by length."""
    symbols = range(len(automaton.alphabet))
    every = (itertools.product(symbols, repeat=length) for length in itertools.count(1))
    return list(itertools.islice(itertools.chain.from_iterable(every), count))


def drawn(automaton: Automaton, length: int, count: int, rng: Generator) -> list[String]:
    """Members, near misses, and strings that favour some symbols, of about `length`."""
    sampler, symbols = Sampler(automaton, True, length + 1), len(automaton.alphabet)
    members = sampler.draw(length if sampler.has(length) else length + 1, count // 3, rng)
    misses = [miss for member in members if (miss := one_edit_away(automaton, member, rng))]
    leanings = rng.dirichlet([1.0] * symbols, count - len(members) - len(misses))
    return (
        members + misses + [tuple(rng.choice(symbols, length, p=one).tolist()) for one in leanings]
    )


def loops(automaton: Automaton, each: int) -> Iterator[tuple[String, String]]:
    """Pairs of a way into a state and a cycle from it, with up to `each` cycles a state."""
    ways_in = list(itertools.islice(shortest_paths(automaton).items(), MOST_LOOPS // 4))
    count = max(1, min(each, MOST_LOOPS // len(ways_in)))
    for state, way_in in ways_in:
        for cycle in cycles(automaton, state, count):
            yield way_in, cycle


def long_strings(automaton: Automaton, length: int, rng: Generator) -> Iterator[String]:
    """Random ones of that length, and ones that go round a cycle until they reach it."""
    ways, ends = list(loops(automaton, 3)), endings(automaton)
    for _ in range(4):
        yield tuple(rng.integers(len(automaton.alphabet), size=length).tolist())
        for _ in range(2):
            way_in, cycle = ways[rng.integers(len(ways))]
            ending = ends[rng.integers(len(ends))]
            repeats = max(0, length - len(way_in) - len(ending))
            yield way_in + cycle * -(-repeats // len(cycle)) + ending


def endings(automaton: Automaton, count: int = 12) -> list[String]:
    """Short strings that lead some state to acceptance, and so tell states apart."""
    found: dict[String, None] = {(): None}
    for origin in range(min(len(automaton.accepting), 4 * count)):
        paths = shortest_paths(automaton, origin).items()
        found[next((path for state, path in paths if automaton.accepting[state]), ())] = None
    return list(found)[:count]
