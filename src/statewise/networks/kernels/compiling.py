"""How kernels are compiled and cached."""

import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numba
from filelock import FileLock
from numba.core.caching import UserWideCacheLocator
from platformdirs import user_cache_path

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_SOURCE = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_CACHE = user_cache_path("statewise") / f"kernels-{hashlib.sha256(_SOURCE).hexdigest()[:16]}"
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_INTERNAL = {**_OPTIONS, "no_cpython_wrapper": True, "_nrt": False}


class CacheLocator(UserWideCacheLocator):  # type: ignore[misc]
    """Numba's own cache misses an edit to a callee in another file; this one sees every edit."""

    def get_cache_path(self) -> str:
        return str(_CACHE)


def inline(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """A small function that other kernels absorb. It cannot allocate."""
    return cast(Callable[Arguments, Result], numba.njit(forceinline=True, **_INTERNAL)(function))


def kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """A function that other kernels call. It cannot allocate."""
    return cast(Callable[Arguments, Result], numba.njit(**_INTERNAL)(function))


def entry(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """A function that Python calls, compiled once a machine however many jobs start together."""

    @functools.cache
    def dispatcher() -> Any:
        _CACHE.mkdir(parents=True, exist_ok=True)
        configured = numba.config.CACHE_LOCATOR_CLASSES
        numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.CacheLocator"
        try:
            return numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
        finally:
            numba.config.CACHE_LOCATOR_CLASSES = configured

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        compiled = dispatcher()
        if not compiled.overloads:
            with FileLock(_CACHE / "compile.lock"):
                compiled.compile(tuple(map(numba.typeof, arguments)))
        return compiled(*arguments)

    return cast(Callable[Arguments, Result], call)
