"""Options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from statewise.verification.budget import SECONDS
from statewise.verification.check.conventions import Conventions

LANGUAGE_HELP = (
    "A catalogue name, regex:PATTERN, a DFA file (.json, .dot or .att), or a Python file."
)
Language = Annotated[str, Option(help=LANGUAGE_HELP)]
Alphabet = Annotated[
    str | None,
    Option(help='The symbols in input order, as 01, 0,1, "0 1" or a-z. A regex needs it.'),
]
Engine = Annotated[
    Literal["auto", "fast", "plain"], Option(help="fast for the kernels, plain for torch.nn.")
]
Seconds = Annotated[
    float | None, Option(help=f"The time limit for each model; {SECONDS} unless --steps is given.")
]
Steps = Annotated[
    int | None,
    Option(help="A limit on work, which load does not change. A million take about 1 s."),
]
Model = Annotated[Path, Argument(help="A state_dict, from safetensors or torch.save.")]
Module = Annotated[
    str | None, Option(help="file.py:Name, a class or function that gives the module. It is run.")
]
ModuleArgs = Annotated[str | None, Option(help='What to call it with, as JSON: {"hidden": 32}.')]
USUAL = Conventions()


def with_conventions(command: Callable[..., None]) -> Callable[..., None]:
    """In place of its parameter `conventions`, give it an option for each field of one."""
    parameters = {**inspect.signature(command).parameters}
    del parameters["conventions"]
    for one in fields(Conventions):
        kind = str | None if one.default is None else type(one.default)
        option = Annotated[kind, Option(help=one.metadata["help"])]  # type: ignore[valid-type]
        parameters[one.name] = inspect.Parameter(
            one.name, inspect.Parameter.KEYWORD_ONLY, default=one.default, annotation=option
        )

    def with_options(**given: Any) -> None:
        conventions = Conventions(**{one.name: given.pop(one.name) for one in fields(Conventions)})
        command(**given, conventions=conventions)

    functools.update_wrapper(with_options, command, ("__name__", "__doc__"))
    with_options.__signature__ = inspect.Signature([*parameters.values()])  # type: ignore[attr-defined]
    return with_options
