import csv
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from statewise.workflow.study_folder import FILES

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests/cases"
BIN = Path(sys.executable).parent
PARITY = """
parity:
  grids: {a: {hidden: [2], seeds: 3}}
  training: {steps: 300, learning_rate: 0.03}
  strings: {test_length: 20, test_strings: 20}
verification: {steps: 100000}
"""
TAGGING = """
tagging:
  corpus: sample
  training: {embedding: 8, batch_size: 32}
  grids: {a: {recipes: [fast], hidden: [8], seeds: 1, epochs: 1}}
"""
TINY = PARITY + TAGGING


def need(present, reason):
    """Skip, unless this is CI, where everything that a test needs has been installed."""
    if not present:
        (pytest.fail if os.environ.get("STATEWISE_NO_SKIPS") else pytest.skip)(reason)


def environment_with(changes):
    environment = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    environment.pop("MLFLOW_TRACKING_URI", None)
    return environment | (changes or {})


def call(*command, cwd=None, status=0, env=None, text_in=None):
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=environment_with(env),
        input=text_in,
        capture_output=True,
        text=True,
    )
    assert done.returncode == status, done.stdout[-3000:] + done.stderr[-3000:]
    return done


def read_rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


class Project:
    """A copy of the workflow and its source, with a study of the test's own."""

    def __init__(self, folder, study=None):
        self.folder = folder
        # Nothing listens on port 9, so no test reaches for the real address.
        self.env = {"STATEWISE_DATA": "nowhere", "STATEWISE_UDPOS_URL": "http://127.0.0.1:9/x.zip"}
        for role in "AUTHOR", "COMMITTER":
            self.env |= {f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "test@example.org"}
        if study is None:
            return
        for name in {*FILES, "src"} - {"studies"}:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            if (ROOT / name).is_dir():
                ignored = shutil.ignore_patterns("__pycache__")
                shutil.copytree(ROOT / name, folder / name, ignore=ignored)
            else:
                shutil.copy(ROOT / name, folder / name)
        (folder / "studies").mkdir()
        self.write("params.yaml", study)

    def clone(self, folder):
        self.call("git", "clone", "--quiet", ".", folder)
        return Project(folder)

    def __truediv__(self, name):
        return self.folder / name

    def write(self, name, text):
        (self / name).write_text(text)

    def edit(self, name, old, new):
        text = (self / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))

    def call(self, *command, **options):
        return call(*command, cwd=self.folder, env=self.env, **options)

    def make(self, *arguments, **options):
        return self.call("snakemake", "--cores", "2", *(arguments or ["reports/all"]), **options)

    def commit(self):
        if not (self / ".git").exists():
            self.call("git", "init", "--quiet")
        self.call("git", "add", "--all")
        self.call("git", "commit", "--quiet", "--allow-empty", "--message", "Test")

    def reported(self):
        return [row["run_id"] for row in read_rows(self / "reports/runs.csv")]

    def results(self):
        """The bytes of everything that a study keeps."""
        files = (path for top in ("data", "models", "reports") for path in (self / top).rglob("*"))
        return {
            str(path.relative_to(self.folder)): path.read_bytes()
            for path in files
            if path.is_file() and path.name != ".snakemake_timestamp"
        }

    def tracked(self):
        """The id of each run in the MLflow store, as often as it is there."""
        query = "select value from tags where key = 'statewise.run_id'"
        with closing(sqlite3.connect(self / "mlflow.db")) as store:
            return sorted(value for (value,) in store.execute(query))

    def trained(self):
        """When each folder of runs was written."""
        records = self.folder.glob("models/*/*/record.json")
        runs = (path for path in records if not path.parent.name.startswith("verdicts"))
        return {path.parent.name: path.stat().st_mtime_ns for path in runs}
