"""Strings worth trying on any recogniser."""

import itertools

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from statewise.languages.automaton import Automaton, String
from statewise.languages.paths import cycles, shortest_paths
from statewise.languages.sampling import one_edit_away, sampler_of

MOST_LOOPS = 400


def all_short(automaton: Automaton, count: int) -> list[String]:
    """The first `count` strings, by length."""
    symbols = range(len(automaton.alphabet))
    every = (itertools.product(symbols, repeat=length) for length in itertools.count(1))
    return list(itertools.islice(itertools.chain.from_iterable(every), count))


def drawn(automaton: Automaton, length: int, count: int, rng: Generator) -> list[String]:
    """Members, near misses, and strings that favour some symbols, of about `length`."""
    sampler, symbols = sampler_of(automaton, True, length + 1), len(automaton.alphabet)
    members = sampler.draw(length if sampler.has(length) else length + 1, count // 3, rng)
    misses = [miss for member in members if (miss := one_edit_away(automaton, member, rng))]
    leanings = rng.dirichlet([1.0] * symbols, count - len(members) - len(misses))
    return (
        members + misses + [tuple(rng.choice(symbols, length, p=one).tolist()) for one in leanings]
    )


def telling(automaton: Automaton) -> list[String]:
    """A few short strings of several lengths, many of which end alike."""
    rng, count = np.random.default_rng(0), len(automaton.alphabet)
    lengths = 2, 3, 2, 3, 4, 4, 5, 7
    return [
        (
            *rng.integers(count, size=length - 2).tolist(),
            (place + place // 2) % count,
            count - 1 - place // 6 % count,
        )
        for place, length in enumerate(lengths)
    ]


def states_along(transitions: NDArray[np.int64], symbols: NDArray[np.int64]) -> NDArray[np.int64]:
    """The automaton's state after each of [position, string]."""
    visited, at = np.empty_like(symbols), np.zeros(symbols.shape[1], np.int64)
    for position, row in enumerate(symbols):
        at = visited[position] = transitions[at, row]
    return visited


def loops(automaton: Automaton, each: int, live_only: bool = False) -> list[tuple[String, String]]:
    """Pairs of a way into a state and a cycle from it, with up to `each` cycles a state."""
    ways_in = list(itertools.islice(shortest_paths(automaton).items(), MOST_LOOPS // 4))
    count = max(1, min(each, MOST_LOOPS // len(ways_in)))
    ways_in = [(state, way) for state, way in ways_in if not (live_only and automaton.dead[state])]
    return [(way, cycle) for state, way in ways_in for cycle in cycles(automaton, state, count)]


def endings(automaton: Automaton, count: int = 12) -> list[String]:
    """Short strings that lead some state to acceptance, and so tell states apart."""
    found: dict[String, None] = {(): None}
    for origin in range(min(len(automaton.accepting), 4 * count)):
        paths = shortest_paths(automaton, origin).items()
        found[next((path for state, path in paths if automaton.accepting[state]), ())] = None
    return list(found)[:count]
