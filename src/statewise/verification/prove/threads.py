"""Keep NumPy's BLAS on one thread. On small products more only wait, and they change the sums."""

import functools
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import ThreadpoolController

_controller = functools.cache(ThreadpoolController)
_LOCK, _UNDOING, _CALLS = threading.Lock(), ExitStack(), list[None]()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The count is the process's, so the first call to come sets it, and the last undoes that."""
    with _LOCK:
        if not _CALLS:
            _UNDOING.enter_context(_controller().limit(limits=1, user_api="blas"))
        _CALLS.append(None)
    try:
        yield
    finally:
        with _LOCK:
            _CALLS.pop()
            if not _CALLS:
                _UNDOING.close()
