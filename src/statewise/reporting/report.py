"""Write a study's report: the page, its tables and its figures."""

import base64
import json
import re
from pathlib import Path
from typing import Any

import jinja2

from statewise.reporting import drawing
from statewise.reporting.claims import Claim, Evidence, weigh_claims
from statewise.reporting.contents import Contents
from statewise.reporting.metrics import headline_metrics
from statewise.reporting.parts import Figure, Flagged
from statewise.reporting.provenance import provenance_section
from statewise.reporting.records import Outcome, read_outcome
from statewise.reporting.runs_table import as_csv, runs_table
from statewise.support.files import write_text
from statewise.support.ownership import Ledger, is_marked

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=jinja2.select_autoescape(),
    undefined=jinja2.StrictUndefined,
    keep_trailing_newline=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["base64"] = lambda text: base64.b64encode(text.encode()).decode()
_TEMPLATES.filters["cell"] = lambda value: re.sub(r"[\\|<*`[]", r"\\\g<0>", str(value))
_TEMPLATES.tests["figure"] = lambda part: isinstance(part, Figure)
_TEMPLATES.tests["flagged"] = lambda cell: isinstance(cell, Flagged)


def _compose(outcome: Outcome, contents: Contents, figures: Path) -> dict[str, Any]:
    """Write the figures, and return what the templates show."""
    with drawing.style():
        sections = [one for sections_of in contents.sections for one in sections_of(outcome)]
        sections = [*sorted(sections, key=lambda one: not one.leads), provenance_section(outcome)]
        parts = (part for section in sections for part in section.parts)
        svgs = {
            part.name: drawing.as_svg(part.drawing) for part in parts if isinstance(part, Figure)
        }
    Ledger(figures).replace_all({f"{name}.svg": svg for name, svg in svgs.items()}, is_marked)
    return {
        "outcome": outcome,
        "claims": weigh_claims(contents.claims, outcome),
        "sections": sections,
        "svgs": svgs,
    }


def _claim_row(claim: Claim, evidence: Evidence) -> dict[str, Any]:
    numbers = dict(zip(("measured", "low", "high"), evidence.estimate or [None] * 3, strict=True))
    details = f"Measured: {evidence.shown}. " * bool(evidence.shown) + evidence.note
    words = {"finding": evidence.finding, "claim": claim.statement, "details": details.strip()}
    return {"id": claim.id, "recorded": claim.recorded, **numbers, **words}


def write_report(manifest: Path, folder: Path, contents: Contents) -> None:
    outcome = read_outcome(manifest)
    page = _compose(outcome, contents, folder / "figures")
    tables = {
        f"{name}.csv": as_csv(rows) for one in page["sections"] for name, rows in one.data.items()
    }
    headers = tuple(text.encode().partition(b"\n")[0] for text in tables.values())
    Ledger(folder / "tables").replace_all(tables, lambda old: old.startswith(headers))
    claims = [_claim_row(*weighed) for weighed in page["claims"]]
    write_text(folder / "claims.csv", as_csv(claims))
    write_text(folder / "runs.csv", runs_table(outcome.runs))
    metrics = headline_metrics(outcome, contents, page["claims"])
    write_text(folder / "metrics.json", json.dumps(metrics, indent=2, allow_nan=False) + "\n")
    write_text(folder / "index.html", _TEMPLATES.get_template("report.html").render(page))


def write_document(manifest: Path, path: Path, contents: Contents) -> None:
    """The same report as Markdown, with its figures in a folder beside it."""
    page = _compose(read_outcome(manifest), contents, path.with_name("figures"))
    write_text(path, _TEMPLATES.get_template("results.md").render(page))
