"""An automaton from a list of its transitions, as OpenFst's text and drawings give them."""

from collections.abc import Callable, Iterable

from statewise.languages.alphabets import in_usual_order
from statewise.languages.automaton import Automaton, State, check_alphabet
from statewise.support.errors import InputError

EMPTY_MOVES = ("ε", "ϵ", "λ", "<eps>", "<epsilon>", "eps", "epsilon", "@0@", "@_EPSILON_SYMBOL_@")


def automaton_of(
    moves: Iterable[tuple[State, str, State]],
    start: State,
    accepts: Callable[[State], int],
    name: Callable[[State], str] = str,
    machine: bool = False,
) -> Automaton:
    targets: dict[tuple[State, str], State] = {}
    for state, symbol, target in moves:
        if targets.setdefault((state, symbol), target) != target:
            raise InputError(
                f"it is not deterministic: {name(state)!r:.40} has two edges for {symbol!r:.40}"
            )
    check_alphabet(alphabet := in_usual_order(symbol for _, symbol in targets))
    if machine and len(targets) < len(alphabet) * len({start, *targets.values()}):
        raise InputError("in a machine, each state needs an edge for every symbol")
    return Automaton.explore(alphabet, start, lambda *move: targets.get(move), accepts, machine)


def read_att(text: str) -> Automaton:
    """Lines of `FROM TO SYMBOL [SYMBOL] [0]`, and of `ACCEPTING [0]`. The first state starts."""
    moves, accepting = [], set()
    rows = [(number, row) for number, row in enumerate(map(str.split, text.split("\n")), 1) if row]
    # In an acceptor with weights, the fourth column is never a symbol.
    weighted = all(row[3].strip("0.") == "" and len(row) == 4 for _, row in rows if row[3:])
    for number, row in rows:
        weights = row[1:] if len(row) < 3 else row[4 - weighted :]
        if row[1:] == ["Infinity"]:
            continue
        if any(one.strip("0.") for one in weights) or (
            row[3:] and not weighted and row[2] != row[3]
        ):
            raise InputError(f"line {number} has a weight or an output, and a language has neither")
        if len(row) < 3:
            accepting.add(row[0])
        elif row[2] in EMPTY_MOVES:
            raise InputError(f"it is not deterministic: line {number} reads no symbol")
        else:
            moves.append((row[0], row[2], row[1]))
    if not accepting:
        raise InputError("nothing in it says which states accept. Give each a line of its own")
    return automaton_of(moves, rows[0][1][0], accepting.__contains__)
