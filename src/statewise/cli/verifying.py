"""Commands that judge a trained recogniser."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from statewise.cli import options
from statewise.support.commands import describe
from statewise.support.errors import InputError
from statewise.support.spelling import compact

if TYPE_CHECKING:
    from statewise.languages.automaton import Automaton
    from statewise.verification.question import Conventions
    from statewise.verification.verdict import Verdict

Model = Annotated[Path, Argument(help="A state_dict, as .safetensors or .pt.")]
ANSWERS = {True: "accepts", False: "rejects", None: "gives NaN for"}


def terms(language: str, alphabet: str | None, *given: Any) -> "tuple[Automaton, Conventions]":
    from statewise.languages.resolving import resolve

    automaton = resolve(language, alphabet).automaton  # refuses before the slow import below

    from statewise.verification.api import conventions_of
    from statewise.verification.question import check_conventions

    conventions = conventions_of(*given)
    check_conventions(conventions, automaton.alphabet)
    return automaton, conventions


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
    inputs: options.Inputs = None,
    start: options.Start = None,
    end: options.End = None,
    accept_class: options.AcceptClass = 1,
    nonlinearity: options.Nonlinearity = "tanh",
) -> None:
    """Prove each model right at every length, or show a string that it gets wrong.

    Exits 0 if all are proved, 2 after an error, and otherwise 1.
    """
    automaton, conventions = terms(
        language, alphabet, inputs, start, end, accept_class, nonlinearity
    )

    from statewise.verification.api import budget_of, question_of_file
    from statewise.verification.verdict import judge

    status = 0
    for model in models:
        budget, path = budget_of(seconds), Path(model)
        try:
            verdict = judge(question_of_file(path, automaton, conventions), budget, out / path.stem)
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
    model: Model,
    language: options.Language,
    alphabet: options.Alphabet = None,
    inputs: options.Inputs = None,
    start: options.Start = None,
    end: options.End = None,
    accept_class: options.AcceptClass = 1,
    nonlinearity: options.Nonlinearity = "tanh",
) -> None:
    """Check a certificate against a model and a language, with no search.

    Give the options that verify had. Exits 0 if it holds, and 1 if not.
    """
    automaton, conventions = terms(
        language, alphabet, inputs, start, end, accept_class, nonlinearity
    )

    from statewise.verification.api import question_of_file
    from statewise.verification.certificate import (
        check_certificate,
        check_language,
        read_certificate,
    )
    from statewise.verification.checker import ProofError

    stored = read_certificate(certificate)
    try:
        check_language(stored, automaton)
        question = question_of_file(model, automaton, conventions)
        check_certificate(stored, question)
    except ProofError as error:
        print(f"{certificate} does not hold: {error}")
        raise Exit(1) from None
    print(f"{certificate} holds, for {question.as_read}")
    print(f"  {model} is right on every string of length 1 or more")
    print(f"  assumed: {'; '.join(question.assumptions())}")
