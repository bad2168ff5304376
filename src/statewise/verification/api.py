"""`statewise.verify`, `repair` and `extract`, for a file, an `nn.Module` or a function."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
from torch import nn

from statewise.languages.alphabets import Symbols
from statewise.languages.resolver import resolve
from statewise.verification.budget import REPAIR_SECONDS, budget_of
from statewise.verification.check.conventions import Conventions
from statewise.verification.code import modules
from statewise.verification.opening import Model, opened
from statewise.verification.verdict import Verdict, judge

if TYPE_CHECKING:
    from statewise.verification.extraction import Extraction
    from statewise.verification.repair.treatment import Repair


def _opened(
    model: Model,
    language: str | Path,
    alphabet: Symbols | None,
    seconds: float | None,
    options: dict[str, Any],
) -> Any:
    own = {name: options.pop(name, None) for name in ("module", "module_args", "forward")}
    return opened(
        model, resolve(language, alphabet).automaton, Conventions(**options), seconds, **own
    )


def _stem(model: Model) -> str:
    return Path(model).stem if isinstance(model, str | Path) else "module"


def verify(
    model: Model,
    language: str | Path,
    *,
    alphabet: Symbols | None = None,
    seconds: float | None = None,
    steps: int | None = None,
    out: str | Path = "certificates",
    **options: Any,
) -> Verdict:
    """Prove `model` right on every string of length 1 or more, or find one that it gets wrong.

    `model` is a file, an `nn.Module`, or a function from a list of symbols to a bool. `options`
    are those of the command, such as `inputs`, `task` and `module`; and `forward`, which says how
    to call an unusual module on a row of token numbers. A certificate goes to the folder `out`.
    With neither `seconds` nor `steps`, it has 10 seconds.
    """
    with _opened(model, language, alphabet, seconds, options) as subject:
        return judge(subject, budget_of(seconds, steps), Path(out, _stem(model)))


def repair(
    model: Model,
    language: str | Path,
    *,
    alphabet: Symbols | None = None,
    seconds: float | None = None,
    steps: int | None = None,
    out: str | Path = "repaired",
    **options: Any,
) -> "Repair":
    """Make a copy of `model` that is proved right. The arguments are those of `verify`.

    Its weights and certificate go to the folder `out`. With no limit given, it has 120 seconds.
    """
    from statewise.verification.repair.patient import Patient
    from statewise.verification.repair.treatment import treat

    def say(line: str) -> None:
        if sys.stderr.isatty():
            print(line, file=sys.stderr)

    path = Path(model) if isinstance(model, str | Path) else None
    target = Path(out, f"{_stem(model)}-repaired{path.suffix if path else '.pt'}")
    with torch.inference_mode(False):
        own = modules.copy_of(model) if isinstance(model, nn.Module) else model
        with _opened(own, language, alphabet, seconds, options) as subject:
            budget = budget_of(seconds, steps, REPAIR_SECONDS)
            return treat(Patient(subject, path), budget, target, say, numbered=True)


def extract(
    model: Model,
    language: str | Path,
    *,
    alphabet: Symbols | None = None,
    seconds: float | None = None,
    steps: int | None = None,
    most_states: int = 64,
    **options: Any,
) -> "Extraction":
    """Learn the automaton that `model` behaves as. The arguments are those of `verify`."""
    from statewise.verification import extraction  # AALpy is slow to import

    with _opened(model, language, alphabet, seconds, options) as subject:
        return extraction.extract(subject, budget_of(seconds, steps), most_states)
