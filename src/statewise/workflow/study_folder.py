"""Lay out a new study folder from the workflow's own files."""

import os
import re
import shutil
import sys
from pathlib import Path

from statewise.support.errors import InputError
from statewise.support.files import read_text, write_text
from statewise.workflow.sources import PACKAGE

# pyproject.toml puts the same ones into a wheel.
FILES = (
    ".dvc/.gitignore",
    ".dvc/config",
    ".dvc/plots",
    ".dvcignore",
    ".gitignore",
    "Snakefile",
    "dvc.yaml",
    "envs",
    "inputs",
    "params.yaml",
    "profiles",
    "rules",
    "run",
    "studies",
)
OTHER_LINK = ".venv-statewise"  # which `run` takes in place of a .venv of the user's


def _origin() -> Path:
    packed = PACKAGE / "study_folder"
    return packed if packed.is_dir() else PACKAGE.parent.parent


def lay_out(folder: Path) -> None:
    """Nothing that exists is overwritten."""
    if taken := [name for name in (*FILES, OTHER_LINK) if os.path.lexists(folder / name)]:
        raise InputError(f"{folder} already has {', '.join(taken)}. Name another folder.")
    for name in FILES:
        source, target = _origin() / name, folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if source.is_dir() else shutil.copyfile)(source, target)
    (folder / "run").chmod(0o755)
    # DVC cannot watch an installed package, so it always asks Snakemake, which can.
    stages = re.sub(r" +- src/.*\n", "", read_text(folder / "dvc.yaml"))
    write_text(
        folder / "dvc.yaml", stages.replace("    params:", "    always_changed: true\n    params:")
    )
    if (folder / ".venv").resolve() != Path(sys.prefix).resolve():
        link = folder / (OTHER_LINK if os.path.lexists(folder / ".venv") else ".venv")
        link.symlink_to(sys.prefix, target_is_directory=True)
