"""Commands about languages."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument

from statewise.cli import options

EXAMPLES = 5
LENGTHS_REPORTED = 40


def language(
    language: Annotated[str, Argument(help=options.LANGUAGE_HELP)],
    alphabet: options.Alphabet = None,
) -> None:
    """Show a language's definition, alphabet order, examples and automaton."""
    import numpy as np

    from statewise.languages.predicate import Predicate
    from statewise.languages.resolver import resolve
    from statewise.languages.sampling import sampler_of

    found = resolve(language, alphabet)
    automaton, rng = found.automaton, np.random.default_rng(0)
    print(f"{found.name}: {found.definition}")
    print(f"alphabet, in input order: {' '.join(automaton.alphabet)}")
    kinds = [("members", True), ("non-members", False)] * (not automaton.classes)
    if kinds:
        print(f"the empty string is {'a' if automaton.accepts(()) else 'not a'} member")
    longest = LENGTHS_REPORTED + len(automaton.accepting)
    for name, accepted in kinds:
        sampler = sampler_of(automaton, accepted, longest)
        lengths = [length for length in range(1, longest + 1) if sampler.has(length)]
        drawn = (sampler.draw(length, 8, rng)[:1] for length in lengths[:EXAMPLES])
        print(f"{name}: {'   '.join(automaton.spell(*one) for one in drawn if one) or 'none'}")
        if gaps := [str(n) for n in range(1, LENGTHS_REPORTED + 1) if n not in lengths]:
            print(f"  up to length {LENGTHS_REPORTED}, there are none of length {', '.join(gaps)}")
    if isinstance(automaton, Predicate):
        print("it has no automaton, so a network can be refuted on it, and never proved")
        return
    key = "* accepts" if kinds else "then the class"
    print(f"minimal automaton, {len(automaton.accepting)} states (> starts, {key}):")
    rows = [["", *automaton.alphabet]]
    for state, targets in enumerate(automaton.transitions):
        marks = ">" * (state == 0) + "*" * (automaton.accepting[state] and bool(kinds))
        rows.append(
            [
                f"{marks}q{state}" + f":{automaton.labels[state]}" * (not kinds),
                *(f"q{target}" for target in targets),
            ]
        )
    width = max(len(cell) for row in rows for cell in row) + 1
    for row in rows:
        print("".join(cell.rjust(width) for cell in row))


def label(
    file: Annotated[Path, Argument(help="A string a line. A blank line is the empty string.")],
    language: options.Language,
    alphabet: options.Alphabet = None,
) -> None:
    """Print 1 for each line of FILE that is in the language, and 0 otherwise; or its class.

    Symbols are split by spaces, which are optional where every symbol is one character.
    """
    from statewise.languages.flare import parse_lines
    from statewise.languages.resolver import resolve
    from statewise.support.files import read_text

    automaton = resolve(language, alphabet).automaton
    strings = parse_lines(read_text(file), file, automaton)
    sys.stdout.write(
        "".join(f"{automaton.labels[automaton.state_after(one)]:d}\n" for one in strings)
    )
