"""Progress with an estimate: a bar on a terminal, and a line a minute anywhere else."""

import sys
import time
from collections.abc import Collection, Iterator
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")
SECONDS_BETWEEN_LINES = 60.0


def progress(items: Collection[Item], label: str, unit: str) -> Iterator[Item]:
    if sys.stderr.isatty():
        yield from tqdm(items, desc=label, unit=unit, leave=False, delay=1)
        return
    started = reported = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        now = time.monotonic()
        if now - reported >= SECONDS_BETWEEN_LINES and done < len(items):
            left = tqdm.format_interval((now - started) / done * (len(items) - done))
            print(f"{label}: {unit} {done} of {len(items)}, about {left} left", file=sys.stderr)
            reported = now
