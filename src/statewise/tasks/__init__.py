"""Generated tasks, a file each. A file needs no other, and has three things:

SYMBOLS   the names of what a prompt is made of
ANSWERS   the names of what an answer is made of
draw      from a random generator and a length to a prompt and its answer, as indices
"""

from typing import Any

from statewise.support.errors import InputError
from statewise.support.plugins import Plugins

TASKS = Plugins("tasks", users=True)


def task_named(name: str) -> Any:
    """A user's may be any object that has the three, or a class of such objects."""
    task = found() if isinstance(found := TASKS[name], type) else found
    if missing := [part for part in ("SYMBOLS", "ANSWERS", "draw") if not hasattr(task, part)]:
        raise InputError(f"the task {name} lacks {', '.join(missing)}")
    return task
