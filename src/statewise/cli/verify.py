"""Commands that judge a trained recogniser."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from statewise.cli import options
from statewise.support.commands import describe
from statewise.support.errors import InputError
from statewise.support.notation import compact
from statewise.verification.budget import SECONDS, budget_of
from statewise.verification.check.conventions import Conventions

if TYPE_CHECKING:
    from statewise.languages.automaton import Automaton
    from statewise.verification.subject import Subject
    from statewise.verification.verdict import Verdict

Opener = Callable[[str | Path], "AbstractContextManager[Subject]"]


def opener(
    language: str,
    alphabet: str | None,
    conventions: Conventions,
    module: str | None,
    arguments: str | None,
    seconds: float | None = None,
) -> "tuple[Automaton, Opener]":
    """It refuses bad options before the slow import of PyTorch."""
    from statewise.languages.resolver import resolve

    automaton = resolve(language, alphabet).automaton
    conventions.check(automaton.alphabet)
    try:
        given = json.loads(arguments or "{}")
        keywords = given if isinstance(given, list) else dict(**given)
    except (RecursionError, TypeError, ValueError):
        raise InputError(
            '--module-args must be a JSON object, such as {"hidden": 32}, or a list'
        ) from None

    @contextmanager
    def open_model(model: str | Path) -> "Iterator[Subject]":
        from statewise.verification.opening import opened

        # What the user's code prints must not end up among our lines of JSON.
        with (
            redirect_stdout(sys.stderr),
            opened(Path(model), automaton, conventions, seconds, module, keywords) as subject,
        ):
            yield subject

    return automaton, open_model


def assumed(subject: "Subject") -> str:
    return f"assumed: {'; '.join([*subject.assumptions, *subject.spec.assumptions()])}"


def limit_in_words(seconds: float | None, steps: int | None) -> str:
    limits = [f"{seconds or SECONDS:g} s"] * bool(seconds or not steps)
    return " or ".join(limits + [f"{steps or 0:,} steps"] * bool(steps))


def _in_words(model: str, verdict: "Verdict", automaton: "Automaton", limit: str) -> str:
    if (symbols := verdict.counterexample) is not None:
        lines = [f"it {verdict.mistake} this string of length {len(symbols):,}: {compact(symbols)}"]
    elif verdict.certificate:
        lines = [
            "it is right on every string of length 1 or more",
            f"certificate: {verdict.certificate} ({verdict.regions:,} regions)",
        ]
    else:
        lines = [f"neither a proof nor a counterexample was found in {limit}"]
        if verdict.right_up_to:
            lines.append(f"it is right on every string of length 1 to {verdict.right_up_to:,}")
        if not verdict.notes:
            lines.append(f"{verdict.reason}. `statewise repair` may give a network that is proved")
    lines += verdict.notes
    if verdict.accepts_empty is not None:
        rightly = "rightly" if verdict.accepts_empty == automaton.accepts(()) else "wrongly"
        answer = "accepts" if verdict.accepts_empty else "rejects"
        lines.append(f"outside the verdict, it {rightly} {answer} the empty string")
    lines.append(f"assumed: {'; '.join(verdict.assumptions)}")
    return "\n  ".join([f"{model}: {verdict.verdict}, for {verdict.subject}", *lines])


def verify(
    models: Annotated[list[str], Argument(help="State dicts, from safetensors or torch.save.")],
    language: options.Language,
    alphabet: options.Alphabet = None,
    module: options.Module = None,
    module_args: options.ModuleArgs = None,
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON a model.")] = False,
    seconds: options.Seconds = None,
    steps: options.Steps = None,
    out: Annotated[Path, Option(help="The folder for certificates.")] = Path("certificates"),
    conventions: Conventions = options.USUAL,
) -> None:
    """Prove each model right at every length, or show a string that it gets wrong.

    Exits 0 if all are proved, 2 after an error, and otherwise 1.
    """
    budget_of(seconds, steps)
    automaton, open_model = opener(language, alphabet, conventions, module, module_args, seconds)

    from statewise.verification.verdict import judge

    status = 0
    for model in models:
        try:
            with open_model(model) as subject:
                verdict = judge(subject, budget_of(seconds, steps), out / Path(model).stem)
        except (InputError, OSError) as error:
            status = 2
            print(f"statewise: {describe(error)}", file=sys.stderr)
            line = {"verdict": "error", "counterexample": None, "certificate": None}
            line["error"] = describe(error)
        else:
            status = max(status, verdict.verdict != "proved")
            line = vars(verdict)
            if not as_json:
                print(
                    _in_words(model, verdict, automaton, limit_in_words(seconds, steps)), flush=True
                )
        if as_json:
            print(json.dumps({"model": model, **line}, default=str), flush=True)
    raise Exit(int(status))


def check(
    certificate: Path,
    model: options.Model,
    language: options.Language,
    alphabet: options.Alphabet = None,
    module: options.Module = None,
    module_args: options.ModuleArgs = None,
    conventions: Conventions = options.USUAL,
) -> None:
    """Check a certificate against a model and a language, with no search.

    Give the options that verify had. Exits 0 if it holds, and 1 if not.
    """
    automaton, open_model = opener(language, alphabet, conventions, module, module_args)

    from statewise.verification import verdict
    from statewise.verification.check.certificate import check_language, read_certificate
    from statewise.verification.check.checker import ProofError

    stored = read_certificate(certificate)
    try:
        check_language(stored, automaton)
        with open_model(model) as subject:
            verdict.check(stored, subject)
    except ProofError as error:
        print(f"{certificate} does not hold: {error}")
        raise Exit(1) from None
    print(f"{certificate} holds, for {subject.name}")
    print(f"  {model} is right on every string of length 1 or more\n  {assumed(subject)}")
