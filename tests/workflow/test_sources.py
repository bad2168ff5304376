"""A job's name follows the meaning of the source that it runs, and nothing else."""

import json
import re
import shutil
import subprocess

import pytest
from helpers import ROOT, Project, call, need

from statewise.workflow.sources import parsed

PLAN = """
import json
from statewise.workflow.plan import Plan
plan = Plan.load("default")
print(json.dumps([*plan.data, *plan.made, plan.digest]))
"""
EVERY_EXPERIMENT = (ROOT / "studies/quick.yaml").read_text() + "historical: {steps: 1}"


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path, EVERY_EXPERIMENT)
    project.env["PYTHONPATH"] = "src"
    return project


def planned(project):
    return json.loads(project.call("python", "-c", PLAN).stdout)


def test_comments_docstrings_and_formatting_rename_no_job(project):
    before = planned(project)
    for path in (project / "src").rglob("*.py"):
        text = re.sub(r'(?m)^( *""")(?=[A-Z])', r"\1Reworded. ", path.read_text())
        path.write_text(f'"""A docstring."""\n# A comment.\n{text}\n\n# Another.\n')
    project.edit("src/statewise/tagging/corpora/probes.txt", "\n#", "\n# More.\n#")
    project.call("ruff", "format", "--line-length", "50", "--config", "format.quote-style='single'")
    assert "'" in (project / "src/statewise/tasks/copy.py").read_text()
    assert planned(project) == before


@pytest.mark.parametrize(
    ("files", "renamed"),
    [
        (["reporting/**/*.py", "experiments/*/report.py", "experiments/*/claims.py"], set()),
        (["experiments/*/jobs.py", "experiments/catalogue.py", "cli/*.py"], set()),
        (["verification/**/*.py"], {"verdicts", "repair"}),
        (["tasks/story.py"], {"memory"}),
        (["tagging/corpora/probes.txt"], {"tagger", "context"}),
    ],
)
def test_an_edit_to_the_report_or_the_prover_retrains_nothing(project, files, renamed):
    *before, report = planned(project)
    for path in (
        one for pattern in files for one in project.folder.glob(f"src/statewise/{pattern}")
    ):
        path.write_text(path.read_text() + "\nEDITED = True\n")
    *after, new_report = planned(project)
    assert {name.split("-")[0] for name in set(after) - set(before)} == renamed
    assert new_report != report


@pytest.mark.parametrize(
    ("one", "other"),
    [("x = 1", "x = 1.0"), ("x = 'a'", "x = b'a'"), ("f'{x}'", "f'{x!r}'"), ("x[1:]", "x[:1]"),
     ("x = None", "x = 'None'"), ("f(a, *b)", "f(*a, b)"), ("{**a, b: c}", "{b: a, **c}"),
     ("def f(*, a=1, b): g", "def f(*, a, b=1): g"), ("if a:\n b\n c", "if a:\n b\nc")],
)  # fmt: skip
def test_code_that_differs_has_another_digest(one, other):
    assert parsed(one.encode()).digest != parsed(other.encode()).digest


ON_EACH_PYTHON = r"""
import pathlib
from statewise.languages.patterns import automaton_of_pattern
from statewise.workflow import sources
odd = "f'{a:{b}}{c!r:>{d}.{e}f}' 'x' f'{f=}é\U0001fae9'; u'a'; lambda *, a: 1e400".encode()
files = sorted(sources.PACKAGE.rglob("*.py"))
print([sources.parsed(text).digest for text in (odd, *map(pathlib.Path.read_bytes, files))])
for pattern in r"^(a|b1)*?[^a]{2,3}\d+$", r"(?i)\A(?:a{0}|(?P<x>.))+\Z", r"[a-b\W]{,2}|":
    print(automaton_of_pattern(pattern, "aAb1-"))
"""


@pytest.mark.long("every supported Python on PATH")
@pytest.mark.parametrize("python", ["python3.11", "python3.12", "python3.13", "python3.14"])
def test_digests_and_regexes_are_the_same_on_every_supported_python(python):
    need(
        shutil.which(python) and not subprocess.run([python, "-c", ""]).returncode,
        f"needs {python}",
    )
    env = {"PYTHONPATH": str(ROOT / "src"), "PYTHONDONTWRITEBYTECODE": "1"}
    here, there = (call(one, "-c", ON_EACH_PYTHON, env=env).stdout for one in ("python", python))
    assert here == there
