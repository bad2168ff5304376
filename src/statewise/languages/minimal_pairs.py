"""Find the symbol on which a string's label depends from farthest away."""

from statewise.languages.automaton import Automaton, String


def minimal_pair_of(automaton: Automaton, string: String) -> String | None:
    """The string with one symbol changed so that its label changes, if there is one.

    Of those, the one that goes on longest before either string's label is settled for good.
    """
    moves, accepting = automaton.transitions, automaton.labels
    own = [0, *automaton.states_along(string)]
    settled = [set(row) == {state} for state, row in enumerate(moves)]
    # Going backward, for each state: the label that the rest gives, and how long it stays open.
    labels, open_for = list(accepting), [0] * len(moves)
    best: tuple[int, int, int] | None = None
    for place in reversed(range(len(string))):
        for symbol, state in enumerate(moves[own[place]]):
            if labels[state] != accepting[own[-1]]:
                # A rejected string's own dead end also closes the question.
                span = min(open_for[state], open_for[own[place + 1]])
                best = max(best or (-1, 0, 0), (span, -place, -symbol))
        after = [row[string[place]] for row in moves]
        labels = [labels[state] for state in after]
        open_for = [
            0 if done else 1 + open_for[state] for done, state in zip(settled, after, strict=True)
        ]
    if best is None:
        return None
    place, symbol = -best[1], -best[2]
    return (*string[:place], symbol, *string[place + 1 :])
