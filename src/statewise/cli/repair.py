"""The command that turns a network into one that is proved right."""

import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from statewise.cli import options
from statewise.cli.verify import opener
from statewise.support.errors import InputError
from statewise.support.files import write_text
from statewise.support.notation import compact
from statewise.support.ownership import check_replaceable, is_marked
from statewise.verification.budget import REPAIR_SECONDS, budget_of
from statewise.verification.check.conventions import Conventions

if TYPE_CHECKING:
    from statewise.verification.repair.treatment import Repair


def _in_words(model: Path, done: "Repair", figure: Path) -> str:
    lines = [f"it was {done.before.verdict}"]
    if (symbols := done.before.counterexample) is not None:
        lines = [f"it was refuted: it {done.before.mistake} {compact(symbols)}"]
    if done.model:
        change = f"the weights moved by {done.moved:.1%}" if done.moved else "no weight changed"
        lines += [
            f"{done.model} is right on every string of length 1 or more, and {change}",
            f"certificate: {done.certificate} ({done.regions:,} regions)",
            f"states before and after: {figure}",
        ]
    lines += [*done.before.notes, f"assumed: {'; '.join(done.before.assumptions)}"]
    title = "repaired and proved" if done.moved else "already proved"
    return "\n  ".join(
        [f"{model}: {title if done.model else f'not repaired: {done.reason}'}", *lines]
    )


def repair(
    model: options.Model,
    language: options.Language,
    out: Annotated[Path, Option(help="A new file. The certificate and a figure go beside it.")],
    alphabet: options.Alphabet = None,
    module: options.Module = None,
    module_args: options.ModuleArgs = None,
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON.")] = False,
    seconds: Annotated[
        float | None, Option(help=f"The time limit; {REPAIR_SECONDS} unless --steps is given.")
    ] = None,
    steps: options.Steps = None,
    conventions: Conventions = options.USUAL,
) -> None:
    """Move a model's weights, as little as can be, until it is proved right at every length.

    Exits 0 if the file written is proved, 1 if none was written, and 2 after an error.
    """
    if os.path.lexists(out):
        raise InputError(f"{out} is there already, and is not replaced. Give --out a new name")
    check_replaceable(figure := out.with_name(f"{out.stem}-states.svg"), is_marked)
    budget_of(seconds, steps)
    _, open_model = opener(language, alphabet, conventions, module, module_args)

    from statewise.reporting import drawing, portraits
    from statewise.verification.repair.patient import Patient
    from statewise.verification.repair.treatment import treat

    with open_model(model) as subject:
        budget = budget_of(seconds, steps, REPAIR_SECONDS)
        done = treat(
            Patient(subject, model), budget, out, lambda line: print(line, file=sys.stderr)
        )
    if done.model:
        with drawing.style():
            write_text(figure, drawing.as_svg(portraits.side_by_side(done.portraits)))
    line = {name: getattr(done, name) for name in ("verdict", "model", "certificate", "moved")}
    line |= {"figure": done.model and figure, "reason": done.reason, "before": vars(done.before)}
    print(json.dumps(line, default=str) if as_json else _in_words(model, done, figure))
    raise Exit(int(not done.model))
