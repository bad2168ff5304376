"""One writer at a time in a study folder."""

from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from statewise.support.errors import InputError

LOCK = Path(".snakemake/statewise.lock")


def lock_folder() -> BaseFileLock:
    """The system frees this lock when its holder dies, so a crash leaves nothing to unlock."""
    lock = FileLock(LOCK.absolute(), blocking=False, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError("another run is at work in this folder. Wait for it to end.") from None
    return lock
