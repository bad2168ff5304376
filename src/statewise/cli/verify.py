"""Commands that judge a trained recogniser."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from statewise.cli import options
from statewise.support.commands import describe
from statewise.support.errors import InputError
from statewise.support.notation import compact
from statewise.verification.check.conventions import Conventions

if TYPE_CHECKING:
    from statewise.languages.automaton import Automaton
    from statewise.verification.verdict import Verdict

ANSWERS = {True: "accepts", False: "rejects", None: "gives NaN for"}


def automaton_for(language: str, alphabet: str | None, conventions: Conventions) -> "Automaton":
    """It refuses bad options before the slow import of PyTorch."""
    from statewise.languages.resolver import resolve

    automaton = resolve(language, alphabet).automaton
    conventions.check(automaton.alphabet)
    return automaton


def _in_words(model: str, verdict: "Verdict", automaton: "Automaton", seconds: float) -> str:
    from statewise.verification.verdict import NAN

    if symbols := verdict.counterexample:
        answer = ANSWERS[None if NAN in verdict.notes else not verdict.counterexample_in_language]
        lines = [f"it wrongly {answer} this string of length {len(symbols):,}: {compact(symbols)}"]
    elif verdict.certificate:
        lines = [
            "it is right on every string of length 1 or more",
            f"certificate: {verdict.certificate} ({verdict.regions:,} regions)",
        ]
    else:
        lines = [f"neither a proof nor a counterexample was found in {seconds:g} s"]
    rightly = "rightly" if verdict.accepts_empty == automaton.accepting[0] else "wrongly"
    answer = ANSWERS[verdict.accepts_empty]
    lines += [
        *verdict.notes,
        f"outside the verdict, it {rightly} {answer} the empty string",
        f"assumed: {'; '.join(verdict.assumptions)}",
    ]
    return "\n  ".join([f"{model}: {verdict.verdict}, for {verdict.subject}", *lines])


def verify(
    models: Annotated[list[str], Argument(help="State dicts, as .safetensors or .pt.")],
    language: options.Language,
    alphabet: options.Alphabet = None,
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON a model.")] = False,
    seconds: options.Seconds = 10,
    out: Annotated[Path, Option(help="The folder for certificates.")] = Path("certificates"),
    conventions: Conventions = options.USUAL,
) -> None:
    """Prove each model right at every length, or show a string that it gets wrong.

    Exits 0 if all are proved, 2 after an error, and otherwise 1.
    """
    automaton = automaton_for(language, alphabet, conventions)

    from statewise.verification.api import budget_of, spec_of_file
    from statewise.verification.verdict import judge

    status = 0
    for model in models:
        budget, path = budget_of(seconds), Path(model)
        try:
            verdict = judge(spec_of_file(path, automaton, conventions), budget, out / path.stem)
        except (InputError, OSError) as error:
            status = 2
            print(f"statewise: {describe(error)}", file=sys.stderr)
            line = {
                "verdict": "error",
                "counterexample": None,
                "certificate": None,
                "error": describe(error),
            }
        else:
            status = max(status, verdict.verdict != "proved")
            line = vars(verdict)
            if not as_json:
                print(_in_words(model, verdict, automaton, seconds), flush=True)
        if as_json:
            print(json.dumps({"model": model, **line}, default=str), flush=True)
    raise Exit(int(status))


def check(
    certificate: Path,
    model: options.Model,
    language: options.Language,
    alphabet: options.Alphabet = None,
    conventions: Conventions = options.USUAL,
) -> None:
    """Check a certificate against a model and a language, with no search.

    Give the options that verify had. Exits 0 if it holds, and 1 if not.
    """
    automaton = automaton_for(language, alphabet, conventions)

    from statewise.verification.api import spec_of_file
    from statewise.verification.check.certificate import (
        check_certificate,
        check_language,
        read_certificate,
    )
    from statewise.verification.check.checker import ProofError

    stored = read_certificate(certificate)
    try:
        check_language(stored, automaton)
        spec = spec_of_file(model, automaton, conventions)
        check_certificate(stored, spec)
    except ProofError as error:
        print(f"{certificate} does not hold: {error}")
        raise Exit(1) from None
    print(f"{certificate} holds, for {spec.as_read}")
    print(f"  {model} is right on every string of length 1 or more")
    print(f"  assumed: {'; '.join(spec.assumptions())}")
