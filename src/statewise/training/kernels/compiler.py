"""How kernels are compiled and cached."""

import functools
import hashlib
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numba
from filelock import FileLock
from numba.core.caching import FunctionCache, UserWideCacheLocator
from platformdirs import user_cache_path

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_SOURCE = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_CACHE = user_cache_path("statewise") / f"kernels-{hashlib.sha256(_SOURCE).hexdigest()[:16]}"
_COMPILING = threading.Lock()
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


class _Cache(FunctionCache):  # type: ignore[misc]
    """One that is damaged, or cannot be written, costs a compile and no more."""

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except Exception:  # a damaged pickle can raise nearly anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            super().save_overload(*arguments)


def entry(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """A function that Python calls, compiled once a machine however many jobs start together."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)

    def compile_for(arguments: tuple[Any, ...]) -> None:
        with _COMPILING, ExitStack() as stack:
            configured = numba.config.CACHE_LOCATOR_CLASSES
            numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.CacheLocator"
            with suppress(OSError, RuntimeError):  # Numba raises the second for no usable folder
                compiled._cache = _Cache(function)
                stack.enter_context(FileLock(_CACHE / "compile.lock"))
            numba.config.CACHE_LOCATOR_CLASSES = configured
            compiled.compile(tuple(map(numba.typeof, arguments)))

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        if not compiled.overloads:
            compile_for(arguments)
        return compiled(*arguments)

    return cast(Callable[Arguments, Result], call)
