"""`statewise.verify` and `statewise.extract`, for a file, an `nn.Module` or a function."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from torch import nn

from statewise.languages.alphabets import Symbols
from statewise.languages.automaton import Automaton
from statewise.languages.resolver import resolve
from statewise.networks.arithmetic import fixed_arithmetic
from statewise.support.errors import InputError
from statewise.verification import extraction
from statewise.verification.budget import Budget
from statewise.verification.check.conventions import Conventions
from statewise.verification.code import modules
from statewise.verification.code.classes import build_module
from statewise.verification.code.watchdog import Watchdog
from statewise.verification.subject import Subject, subject_of_file
from statewise.verification.verdict import Verdict, judge

Model = str | Path | nn.Module | Callable[[list[str]], Any]
SEARCH_SHARE = 0.9  # of the time limit; the rest is for replaying and writing


def budget_of(seconds: float) -> Budget:
    if not 0 < seconds < 1e7:
        raise InputError(f"the time limit must be a positive number of seconds, not {seconds}")
    return Budget(seconds=SEARCH_SHARE * seconds)


@contextmanager
def opened(
    model: Model,
    automaton: Automaton,
    conventions: Conventions,
    seconds: float = 10,
    module: str | None = None,
    module_args: Mapping[str, Any] | None = None,
    forward: modules.Forward | None = None,
) -> Iterator[Subject]:
    budget_of(seconds)
    if (module or module_args) and not (module and isinstance(model, str | Path)):
        raise InputError("--module-args needs --module, and that needs a file of weights")
    with np.errstate(all="ignore"), Watchdog(seconds) as watchdog:
        if not isinstance(model, str | Path | nn.Module):
            if forward or conventions != Conventions(
                task=conventions.task, outputs=conventions.outputs
            ):
                raise InputError(
                    "a function takes symbols and answers for itself, so it has no options"
                )
            yield modules.subject_of_function(model, automaton, conventions, watchdog)
            return
        with fixed_arithmetic():
            if isinstance(model, str | Path) and not module:
                yield subject_of_file(Path(model), automaton, conventions)
                return
            if not isinstance(model, nn.Module):
                model = build_module(str(module), module_args or {}, Path(model))
            with modules.evaluating(model):
                yield modules.subject_of_module(model, automaton, conventions, forward, watchdog)


def _opened(
    model: Model,
    language: str | Path,
    alphabet: Symbols | None,
    seconds: float,
    options: dict[str, Any],
) -> Any:
    own = {name: options.pop(name, None) for name in ("module", "module_args", "forward")}
    return opened(
        model, resolve(language, alphabet).automaton, Conventions(**options), seconds, **own
    )


def verify(
    model: Model,
    language: str | Path,
    *,
    alphabet: Symbols | None = None,
    seconds: float = 10,
    out: str | Path = "certificates",
    **options: Any,
) -> Verdict:
    """Prove `model` right on every string of length 1 or more, or find one that it gets wrong.

    `model` is a file, an `nn.Module`, or a function from a list of symbols to a bool. `options`
    are those of the command, such as `inputs`, `task` and `module`; and `forward`, which says how
    to call an unusual module on a row of token numbers. A certificate goes to the folder `out`.
    """
    name = Path(model).stem if isinstance(model, str | Path) else "module"
    with _opened(model, language, alphabet, seconds, options) as subject:
        return judge(subject, budget_of(seconds), Path(out, name))


def extract(
    model: Model,
    language: str | Path,
    *,
    alphabet: Symbols | None = None,
    seconds: float = 10,
    most_states: int = extraction.MOST_STATES,
    **options: Any,
) -> extraction.Extraction:
    """Learn the automaton that `model` behaves as. The arguments are those of `verify`."""
    with _opened(model, language, alphabet, seconds, options) as subject:
        return extraction.extract(subject, budget_of(seconds), most_states)
