"""Did a recurrent network learn a reusable state machine, or only fit its data?"""

import importlib
from typing import TYPE_CHECKING, Any

from statewise.support.errors import InputError

if TYPE_CHECKING:
    from statewise.tagging.tagger import Tagger
    from statewise.verification.api import extract, repair, verify

__all__ = ["InputError", "Tagger", "extract", "repair", "verify"]
_HOMES = dict.fromkeys(("extract", "repair", "verify"), "verification.api")
_HOMES["Tagger"] = "tagging.tagger"


def __getattr__(name: str) -> Any:
    """PyTorch takes a second to import, so these load on first use."""
    if name in _HOMES:
        return getattr(importlib.import_module(f"statewise.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'statewise' has no attribute {name!r}")
