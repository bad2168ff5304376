"""What made a result: the commit, the packages and the processor."""

import functools
import platform
import shutil
import subprocess
from typing import Any

from statewise.experiments.settings import TRAINING_PACKAGES
from statewise.workflow.pins import installed_versions
from statewise.workflow.sources import PACKAGE


def _git(*arguments: str) -> str:
    if not shutil.which("git"):
        return ""
    command = ["git", "--no-optional-locks", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()


def commit() -> str:
    """The working folder's commit, marked if the package's source differs from it."""
    head = _git("rev-parse", "--verify", "--quiet", "HEAD")
    changed = head and _git("status", "--porcelain", "--", str(PACKAGE))
    return f"{head}+changes" if changed else head or "none"


@functools.cache
def provenance() -> dict[str, Any]:
    import torch

    from statewise.networks.arithmetic import THREADS

    known = hasattr(torch.cpu, "get_capabilities")  # not in the historical stack
    name = (known and torch.cpu.get_capabilities().get("cpu_name")) or platform.machine()
    versions = installed_versions([*TRAINING_PACKAGES, "torchtext"])
    return {
        "commit": commit(),
        "versions": {"python": platform.python_version(), **versions},
        "cpu": f"{name} ({torch.backends.cpu.get_cpu_capability()})",
        "threads": THREADS,
    }
