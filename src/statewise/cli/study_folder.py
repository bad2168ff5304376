"""Commands that make a study folder, and tidy it."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def prune(
    dry_run: Annotated[bool, Option("--dry-run", help="List them, and remove nothing.")] = False,
) -> None:
    """Remove the runs and data that no study names. Run it in the study folder."""
    from statewise.support.lock import lock_folder
    from statewise.workflow.prune import check_is_study_folder, remove_written, unnamed_folders

    check_is_study_folder()
    with lock_folder():
        for folder in unnamed_folders():
            print(folder)
            if not dry_run:
                remove_written(folder)


def init(folder: Annotated[Path, Argument(help="It is made if it does not exist.")]) -> None:
    """Lay out a study folder that uses this installation."""
    import shlex

    from statewise.workflow.study_folder import lay_out

    lay_out(folder)
    print(f"Run the quick study with: cd {shlex.quote(str(folder))} && ./run")
