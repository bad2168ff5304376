import csv
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent
WORKFLOW = ("Snakefile", "dvc.yaml", ".dvcignore", ".gitignore", "envs", "profiles", "rules", "src")


def need(present, reason):
    """Skip, unless this is CI, where everything that a test needs has been installed."""
    if not present:
        (pytest.fail if os.environ.get("STATEWISE_NO_SKIPS") else pytest.skip)(reason)


def call(*command, cwd=None, status=0, env=None, text_in=None):
    environment = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    environment.pop("MLFLOW_TRACKING_URI", None)
    environment |= env or {}
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=environment,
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

    def __init__(self, folder, study):
        self.folder = folder
        (folder / "studies").mkdir(parents=True)
        for name in WORKFLOW:
            if (ROOT / name).is_dir():
                shutil.copytree(
                    ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__")
                )
            else:
                shutil.copy(ROOT / name, folder)
        self.write("params.yaml", study)
        # Nothing listens on port 9, so no test reaches for the real address.
        self.env = {"STATEWISE_DATA": "nowhere", "STATEWISE_UDPOS_URL": "http://127.0.0.1:9/x.zip"}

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
        self.call(
            "git",
            "-c",
            "user.name=Test",
            "-c",
            "user.email=test@example.org",
            "commit",
            "-qm",
            "Test",
        )

    def trained(self):
        """When each folder of runs was written."""
        records = self.folder.glob("models/*/*/record.json")
        runs = (path for path in records if not path.parent.name.startswith("verdicts"))
        return {path.parent.name: path.stat().st_mtime_ns for path in runs}
