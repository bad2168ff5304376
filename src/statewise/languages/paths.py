"""Short paths and cycles in an automaton."""

import itertools
from collections import deque

from statewise.languages.automaton import Automaton, String

STEPS_TRIED = 5000  # in the search for one state's cycles


def shortest_paths(automaton: Automaton, origin: int = 0) -> dict[int, String]:
    """A shortest string from `origin` to each state that it reaches, nearest first."""
    paths: dict[int, String] = {origin: ()}
    queue = deque([origin])
    while queue:
        state = queue.popleft()
        for symbol, target in enumerate(automaton.transitions[state]):
            if target not in paths:
                paths[target] = (*paths[state], symbol)
                queue.append(target)
    return paths


def _repeats_a_shorter(word: String) -> bool:
    return any(word == word[:size] * (len(word) // size) for size in range(1, len(word) // 2 + 1))


def cycles(automaton: Automaton, state: int, count: int) -> list[String]:
    """About `count` strings that lead from `state` back to it, the shortest first."""
    found: dict[String, None] = {}
    if all(state not in shortest_paths(automaton, one) for one in {*automaton.transitions[state]}):
        return []
    walks: deque[tuple[String, int]] = deque([((), state)])
    for _ in range(STEPS_TRIED // len(automaton.alphabet)):
        if not walks or len(found) >= count:
            break
        word, at = walks.popleft()
        for symbol, target in enumerate(automaton.transitions[at]):
            longer = (*word, symbol)
            if target == state and (
                not found or len(longer) <= 2 or not _repeats_a_shorter(longer)
            ):
                found[longer] = None
            if target == state or not automaton.dead[target]:
                walks.append((longer, target))
    return list(itertools.islice(found, count))


def shortest_difference(first: Automaton, second: Automaton) -> String | None:
    """A shortest string of length 1 or more to which the two give different answers."""
    seen = set()
    queue: deque[tuple[int, int, String]] = deque([(0, 0, ())])
    while queue:
        ours, theirs, string = queue.popleft()
        for symbol, pair in enumerate(
            zip(first.transitions[ours], second.transitions[theirs], strict=True)
        ):
            if first.labels[pair[0]] != second.labels[pair[1]]:
                return (*string, symbol)
            if pair not in seen:
                seen.add(pair)
                queue.append((*pair, (*string, symbol)))
    return None
