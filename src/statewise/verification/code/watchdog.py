"""Call a user's code, and stop it if it does not return."""

import ctypes
import signal
import threading
import time
from collections.abc import Callable
from typing import Any, Self

from statewise.verification.subject import NoAnswerError

LEAST_PATIENCE = 5.0  # seconds


class HungError(NoAnswerError):
    pass


class _Interrupt(BaseException):
    """No `except Exception` in the user's code catches it."""


class Watchdog:
    def __init__(self, seconds: float) -> None:
        self._patience, self._done = max(seconds, LEAST_PATIENCE), threading.Event()
        self._since: float | None = None

    def __enter__(self) -> Self:
        self._caller = threading.current_thread()
        # A signal also wakes a sleep, but only the main thread can be sent one.
        self._signalled = self._caller is threading.main_thread()
        if self._signalled:
            self._handler = signal.signal(signal.SIGURG, self._on_signal)
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._watcher.join()
        if self._signalled:
            signal.signal(signal.SIGURG, self._handler)

    def _overdue(self) -> bool:
        since = self._since
        return since is not None and time.monotonic() - since > self._patience

    def _on_signal(self, *_: object) -> None:
        if self._overdue():
            raise _Interrupt

    def _watch(self) -> None:
        caller = self._caller.ident or 0
        while not self._done.wait(0.25):
            if self._overdue() and self._signalled:
                signal.pthread_kill(caller, signal.SIGURG)
            elif self._overdue():
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(caller), ctypes.py_object(_Interrupt)
                )

    def call(self, what: str, length: int, function: Callable[..., Any], *arguments: Any) -> Any:
        """Whatever goes wrong in `function` becomes a NoAnswerError."""
        try:
            try:
                self._since = time.monotonic()
                return function(*arguments)
            finally:
                self._since = None
        except _Interrupt:
            message = f"did not return within {self._patience:g} s"
            raise HungError(f"on {length:,} inputs, {what} {message}") from None
        except NoAnswerError:
            raise
        except (Exception, SystemExit) as error:
            message = f"raised {type(error).__name__}: {error!s:.200}"
            raise NoAnswerError(f"on {length:,} inputs, {what} {message}") from error
