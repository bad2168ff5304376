"""`statewise.verify` and `statewise.extract`, for a file, an `nn.Module` or a function."""

import dataclasses
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from torch import nn

from statewise.languages.alphabets import Symbols
from statewise.languages.automaton import Automaton, String
from statewise.languages.resolver import resolve
from statewise.networks.arithmetic import fixed_arithmetic
from statewise.networks.checkpoints import open_checkpoint
from statewise.support.errors import InputError
from statewise.verification import extraction, modules
from statewise.verification.budget import Budget
from statewise.verification.check.conventions import Conventions
from statewise.verification.check.specification import Specification, specify
from statewise.verification.refute.refuters import Accepts, Original
from statewise.verification.verdict import Verdict, check_seconds, judge, judge_by_queries

Model = str | Path | nn.Module | Callable[[list[str]], Any]
SEARCH_SHARE = 0.9  # of the time limit; the rest is for replaying and writing


def budget_of(seconds: float) -> Budget:
    check_seconds(seconds)
    return Budget(seconds=SEARCH_SHARE * seconds)


def spec_of_file(path: Path, automaton: Automaton, conventions: Conventions) -> Specification:
    try:
        tensors, recorded, passed_over = open_checkpoint(path)
        if recorded and not conventions.inputs and set(recorded) == set(automaton.alphabet):
            conventions = dataclasses.replace(conventions, inputs=recorded)
        spec = specify(tensors, automaton, conventions)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    notes = [f"these are notes on training: {', '.join(passed_over):.200}"] * bool(passed_over)
    return dataclasses.replace(spec, guesses=[*spec.guesses, *notes])


def _answers_of(function: Callable[[list[str]], Any], automaton: Automaton) -> Accepts:
    def accepts(string: String) -> bool:
        answer = function([automaton.alphabet[symbol] for symbol in string])
        answer = answer.item() if getattr(answer, "shape", None) in ((), (1,), (1, 1)) else answer
        if not isinstance(answer, int) or answer not in (0, 1):
            raise InputError(f"the function must return True or False, and it gave {answer!r:.80}")
        return bool(answer)

    return accepts


@contextmanager
def _opened(
    model: Model, automaton: Automaton, forward: modules.Forward | None, options: dict[str, Any]
) -> Iterator[tuple[Specification | Accepts, Original | None]]:
    """Our reading of the model's weights, or a function's answers; and a module's own."""
    if isinstance(model, nn.Module):
        options.setdefault("nonlinearity", modules.nonlinearity_of(model))
        conventions = Conventions(**options)
        with fixed_arithmetic(), modules.evaluating(model):
            yield modules.examine(
                model, specify(model.state_dict(), automaton, conventions), forward
            )
    elif isinstance(model, str | Path):
        with fixed_arithmetic():
            yield spec_of_file(Path(model), automaton, Conventions(**options)), None
    elif options or forward:
        raise InputError("a function takes symbols and answers for itself, so it has no options")
    else:
        yield _answers_of(model, automaton), None


def verify(
    model: Model,
    language: str | Path,
    *,
    alphabet: Symbols | None = None,
    seconds: float = 10,
    out: str | Path = "certificates",
    forward: modules.Forward | None = None,
    **conventions: Any,
) -> Verdict:
    """Prove `model` right on every string of length 1 or more, or find one that it gets wrong.

    `model` is a file, an `nn.Module`, or a function from a list of symbols to a bool. A module is
    proved only if its forward can be read for every length. `forward` says how to call an unusual
    one on a row of token numbers, for the search alone. `conventions` are `inputs`, `start`, `end`,
    `accept_class` and `nonlinearity`. A proof's certificate is written to the folder `out`.
    """
    automaton = resolve(language, alphabet).automaton
    name = Path(model).stem if isinstance(model, str | Path) else "module"
    with _opened(model, automaton, forward, conventions) as (subject, original):
        if isinstance(subject, Specification):
            return judge(subject, budget_of(seconds), Path(out, name), original=original)
        return judge_by_queries(automaton, subject, budget_of(seconds))


def extract(
    model: Model,
    language: str | Path,
    *,
    alphabet: Symbols | None = None,
    seconds: float = 10,
    most_states: int = extraction.MOST_STATES,
    forward: modules.Forward | None = None,
    **conventions: Any,
) -> extraction.Extraction:
    """Learn the automaton that `model` behaves as. The arguments are those of `verify`."""
    automaton = resolve(language, alphabet).automaton
    with _opened(model, automaton, forward, conventions) as (subject, original):
        subject = original.accepts if original and original.doubt else subject
        return extraction.extract(subject, automaton, budget_of(seconds), most_states)
