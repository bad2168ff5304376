"""The Reber grammar, and its embedded form, whose last branch repeats its first.

>>> grammar = embedded_reber().automaton
>>> [grammar.accepts(grammar.parse(text)) for text in ("BTBTXSETE", "BTBTXSEPE")]
[True, False]
"""

from statewise.languages.automaton import Automaton, String
from statewise.languages.language import Language

ALPHABET = "BEPSTVX"
END = 7
GRAMMAR = {
    0: {"B": 1},
    1: {"T": 2, "P": 3},
    2: {"S": 2, "X": 4},
    3: {"T": 3, "V": 5},
    4: {"X": 3, "S": 6},
    5: {"P": 4, "V": 6},
    6: {"E": END},
    END: {},
}


def reber() -> Language:
    automaton = Automaton.explore(
        ALPHABET, 0, lambda state, symbol: GRAMMAR[state].get(symbol), lambda state: state == END
    )
    return Language("reber", "B, a walk through the Reber grammar, then E", automaton.minimal())


def _swap_closing_branch(string: String) -> String:
    other = ALPHABET.index("T") + ALPHABET.index("P") - string[-2]
    return (*string[:-2], other, string[-1])


def embedded_reber() -> Language:
    edges = {"start": {"B": "branch"}, "branch": {"T": "T0", "P": "P0"}, "close": {"E": "end"}}
    for branch in "TP":
        for state, row in GRAMMAR.items():
            edges[f"{branch}{state}"] = {symbol: f"{branch}{to}" for symbol, to in row.items()}
        edges[f"{branch}{END}"] = {branch: "close"}
    automaton = Automaton.explore(
        ALPHABET,
        "start",
        lambda state, symbol: edges.get(state, {}).get(symbol),
        lambda state: state == "end",
    )
    return Language(
        "embedded-reber",
        "B, then T or P, a Reber string, the same T or P, then E",
        automaton.minimal(),
        near_misses={"swap": _swap_closing_branch},
        frame=4,
    )
