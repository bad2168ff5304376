"""The names that `cells:` takes for a recogniser: a family, a mixer, or a user's class."""

from pathlib import Path

from statewise.networks.families import FAMILIES
from statewise.networks.mixers import MIXERS
from statewise.support.plugins import Plugins

MOST_LAYERS = 32
_OTHERS = Plugins("networks.mixers", users=True)


def check_model(name: str) -> str:
    """Runs none of the code."""
    if ":" not in name and name not in FAMILIES and name not in MIXERS:
        raise ValueError(f"{name!r} is not one of {[*FAMILIES, *MIXERS]}, or file.py:Class")
    return name if name in FAMILIES else _OTHERS.check(name)


def file_of_model(name: str) -> Path:
    return (FAMILIES if name in FAMILIES else _OTHERS).file(name)
