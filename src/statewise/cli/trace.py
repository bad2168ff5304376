"""The command that draws a recogniser's gates and states."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from statewise.cli import options
from statewise.cli.verify import ANSWERS, automaton_for
from statewise.support.errors import InputError
from statewise.support.ownership import check_replaceable, is_document, is_marked
from statewise.verification.check.conventions import Conventions

SUFFIXES = (".svg", ".png", ".pdf", ".json")
LONGEST = 5000


def trace(
    model: options.Model,
    string: Annotated[str, Argument(help="Its symbols; spaces are optional where they can be.")],
    language: options.Language,
    out: Annotated[Path, Option(help=f"One of {', '.join(SUFFIXES)}.")] = Path("trace.svg"),
    alphabet: options.Alphabet = None,
    conventions: Conventions = options.USUAL,
) -> None:
    """Draw a model's gates and states along a string, and mark the unit that decides it."""
    if (suffix := out.suffix.lower()) not in SUFFIXES:
        raise InputError(f"--out must end in one of {', '.join(SUFFIXES)}")
    check_replaceable(out, is_document("trace") if suffix == ".json" else is_marked)
    automaton = automaton_for(language, alphabet, conventions)
    if not 1 <= len(symbols := automaton.parse(string)) <= LONGEST:
        raise InputError(f"the string must have from 1 to {LONGEST:,} symbols")

    from statewise.languages.minimal_pairs import minimal_pair_of
    from statewise.networks import traces
    from statewise.reporting import drawing, heatmaps
    from statewise.support.files import MARK, replacing, write_text, write_versioned
    from statewise.verification.api import spec_of_file

    spec = spec_of_file(model, automaton, conventions)
    network, tokens, twin = spec.network, spec.tokens(symbols), minimal_pair_of(automaton, symbols)
    rnn, names = network.rnn, spec.conventions.inputs or automaton.alphabet
    state = network.start.view(-1, rnn.num_layers, rnn.hidden_size)
    other = network.inputs[spec.tokens(twin)] if twin else None
    found = traces.trace(rnn, network.head, state, network.inputs[tokens], other)
    found["symbols"] = [names[token] for token in tokens]
    if suffix == ".json":
        write_versioned(out, "trace", 1, found)
    elif suffix == ".svg":
        with drawing.style():
            write_text(out, drawing.as_svg(heatmaps.heat_maps(found)))
    else:
        with drawing.style(), replacing(out) as scratch:
            about = {"Creator": MARK}
            heatmaps.heat_maps(found).savefig(scratch, format=suffix[1:], dpi=150, metadata=about)
    accepted = spec.accepts(symbols)
    rightly = "rightly" if accepted == automaton.accepts(symbols) else "wrongly"
    print(f"{model} {rightly} {ANSWERS[accepted]} the string. Wrote {out}.")
    print(heatmaps.carrier_in_words(found))
    print(f"assumed: {'; '.join(spec.assumptions())}")
