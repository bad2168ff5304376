"""Did a recurrent network learn a reusable state machine, or only fit its data?"""

import importlib
from typing import TYPE_CHECKING, Any

from statewise.support.errors import InputError

if TYPE_CHECKING:
    from statewise.verification.api import extract, verify

__all__ = ["InputError", "extract", "verify"]


def __getattr__(name: str) -> Any:
    """PyTorch takes a second to import, so these load on first use."""
    if name in __all__:
        return getattr(importlib.import_module("statewise.verification.api"), name)
    raise AttributeError(f"module 'statewise' has no attribute {name!r}")
