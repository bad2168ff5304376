"""Strings of long runs and repeated cycles, which show a drift that uniform strings hide."""

import itertools

import numpy as np

from statewise.languages.automaton import Automaton, String
from statewise.languages.paths import cycles, shortest_paths
from statewise.languages.splits import Item

STRINGS, STATES, CYCLES, RUNS = 400, 50, 8, 4


def drift_items(automaton: Automaton, shortest: int, longest: int, seed: int) -> list[Item]:
    """Into a state, round a cycle of it, and on to another state, a few times over."""
    rng, strings = np.random.default_rng(seed), dict[String, None]()
    states = [*itertools.islice(shortest_paths(automaton), STATES)]
    loops = {state: found for state in states if (found := cycles(automaton, state, CYCLES))}
    ways = {state: shortest_paths(automaton, state) for state in states}
    for _ in range(STRINGS if loops else 0):
        length, runs = int(rng.integers(shortest, longest + 1)), int(rng.integers(RUNS)) + 1
        string: String = ()
        at = 0
        for _ in range(runs):
            # A dead state ends all choice, so it is taken only where nothing else is left.
            places = [state for state in ways[at] if state in loops]
            live = [state for state in places if not automaton.dead[state]]
            if not (places := live if live and rng.random() < 0.9 else places):
                break
            way, at = ways[at][to := places[rng.integers(len(places))]], to
            cycle = loops[at][rng.integers(len(loops[at]))]
            string += way + cycle * (length // runs // len(cycle))
        label = (
            automaton.labels[int(rng.integers(len(automaton.labels)))]
            if automaton.classes
            else rng.random() < 0.5
        )
        ends = [way for state, way in ways[at].items() if automaton.labels[state] == label] or [()]
        if shortest <= len(string := string + ends[rng.integers(len(ends))]):
            strings[string] = None
    return [
        Item(one, int(automaton.labels[automaton.state_after(one)]), "drift", len(one))
        for one in strings
    ]
