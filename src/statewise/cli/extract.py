"""The command that learns a recogniser's automaton."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from statewise.cli import options
from statewise.cli.verify import assumed, limit_in_words, opener
from statewise.support.errors import InputError
from statewise.support.notation import compact
from statewise.support.ownership import check_replaceable, is_marked
from statewise.verification.budget import budget_of
from statewise.verification.check.conventions import Conventions

if TYPE_CHECKING:
    from statewise.languages.automaton import Automaton, String

SUFFIXES = (".json", ".dot", ".svg")


def _shown(automaton: "Automaton", string: "String") -> str:
    return compact([automaton.alphabet[symbol] for symbol in string])


def _write(out: Path, learned: "Automaton", language: "Automaton", verdict: str) -> None:
    from statewise.languages.automaton_files import write_automaton

    if out.suffix.lower() != ".svg":
        write_automaton(out, learned)
        return

    from dataclasses import asdict

    from statewise.reporting import drawing, graphs
    from statewise.support.files import write_text

    with drawing.style():
        figure = graphs.side_by_side(
            {"the network": asdict(learned), "the language": asdict(language)}
        )
        figure.supxlabel(verdict, size="medium", wrap=True)
        write_text(out, drawing.as_svg(figure))


def extract(
    model: options.Model,
    language: options.Language,
    out: Annotated[
        Path, Option(help="A .json or .dot file, or an .svg beside the true automaton.")
    ],
    alphabet: options.Alphabet = None,
    seconds: options.Seconds = None,
    steps: options.Steps = None,
    most_states: Annotated[int, Option(min=1, max=1000, help="The largest automaton to try.")] = 64,
    module: options.Module = None,
    module_args: options.ModuleArgs = None,
    conventions: Conventions = options.USUAL,
) -> None:
    """Learn the automaton that a model behaves as, and compare it with the language's.

    Exits 1, and writes nothing, if it behaves as no small automaton.
    """
    if out.suffix.lower() not in SUFFIXES:
        raise InputError(f"--out must end in one of {', '.join(SUFFIXES)}")
    if out.resolve() == Path(language).resolve():
        raise InputError(f"--out would replace the language's own file, {out}")

    from statewise.languages.automaton_files import is_as_written

    check_replaceable(out, is_as_written if out.suffix.lower() == ".json" else is_marked)
    automaton, open_model = opener(language, alphabet, conventions, module, module_args, seconds)

    from statewise.verification import extraction

    with open_model(model) as subject:
        learned, fits, departure, difference = extraction.extract(
            subject, budget_of(seconds, steps), most_states
        )
    states = len(learned.accepting)
    if not fits:
        print(f"{model} behaves as no small automaton.")
        print(
            f"None of up to {most_states} states was found within {limit_in_words(seconds, steps)}."
        )
        if departure:
            shown = _shown(automaton, departure)
            print(f"The last one tried had {states} states. The model departs from it on {shown}")
        raise Exit(1)
    verdict = "The two are equivalent."
    if difference:
        shown = _shown(automaton, difference)
        verdict = f"The two are not equivalent. A shortest string on which they differ: {shown}"
    _write(out, learned, automaton, verdict)
    print(f"{model} behaves as an automaton of {states} states, written to {out}.")
    print(f"The language's automaton has {len(automaton.accepting)}. {verdict}")
    print("This rests on a search, and is no proof. `statewise verify` looks for one.")
    print(assumed(subject))
