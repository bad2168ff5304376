"""The processor settings that results depend on."""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch

THREADS = 1
# What may let the CPU compute float32 in bfloat16. Older PyTorch has no such settings.
_MKLDNN: list[Any] = [
    part for name in ("matmul", "rnn") if (part := getattr(torch.backends.mkldnn, name, None))
]


class _Process:
    """What threads share. The first call to come changes it, and the last to go undoes that."""

    lock, calls, threads = threading.Lock(), 0, THREADS
    precisions: list[tuple[Any, str]] = []

    @classmethod
    def enter(cls) -> int:
        """Returns the count of threads to go back to."""
        with cls.lock:
            threads = torch.get_num_threads()
            if not cls.calls:
                cls.threads = threads
                cls.precisions = [
                    (part, precision)
                    for part in _MKLDNN
                    if (precision := part.fp32_precision) not in ("none", "ieee")
                ]
                for part, _ in cls.precisions:
                    part.fp32_precision = "ieee"
            cls.calls += 1
            if threads != THREADS:
                torch.set_num_threads(THREADS)
            # A thread that first meets PyTorch during another's call inherits our count.
            return cls.threads if threads == THREADS else threads

    @classmethod
    def leave(cls, threads: int) -> None:
        with cls.lock:
            cls.calls -= 1
            if threads != THREADS:
                torch.set_num_threads(threads)
            for part, precision in [] if cls.calls else cls.precisions:
                part.fp32_precision = precision


_this_thread = threading.local()


@contextmanager
def fixed_arithmetic() -> Iterator[None]:
    """Plain float32, on one thread, since the count changes sums. The caller's settings come back.

    Denormals, which weight decay breeds, are flushed. That holds in our kernels too.
    """
    if getattr(_this_thread, "fixed", False):
        yield
        return
    flushing, threads = sys.float_info.min / 2 == 0, _Process.enter()
    torch.set_flush_denormal(True)
    _this_thread.fixed = True
    try:
        with ExitStack() as stack:
            for device in filter(torch.is_autocast_enabled, ("cpu", "cuda")):
                stack.enter_context(torch.autocast(device, enabled=False))
            if torch._C._len_torch_function_stack():  # a default device is one of these
                stack.enter_context(torch.device("cpu"))
            yield
    finally:
        _this_thread.fixed = False
        torch.set_flush_denormal(flushing)
        _Process.leave(threads)


def best_device() -> torch.device:
    """The GPU if there is one, set to full float32 and to repeatable algorithms."""
    if not torch.cuda.is_available():
        return torch.device("cpu")
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.deterministic = True
    return torch.device("cuda")
