"""Read users' text, and write files and folders that appear whole or not at all."""

import hashlib
import json
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from statewise.support.errors import InputError

PARTIAL = ".partial-"
MARK = "Written by statewise"  # in the files that have no other way to say so


def read_text(path: Path) -> str:
    """The text of a UTF-8 file, without a byte order mark and with plain newlines."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not UTF-8. Save the file as UTF-8.") from None


def checksums(paths: Iterable[Path]) -> dict[str, str]:
    return {path.as_posix(): hashlib.sha256(path.read_bytes()).hexdigest() for path in paths}


def check_unchanged(planned: dict[str, str]) -> None:
    for name, checksum in checksums(map(Path, planned)).items():
        if checksum != planned[name]:
            raise InputError(f"{name} changed after planning. Run the command again.")


def _partial(beside: Path) -> Path:
    return beside.with_name(f"{PARTIAL}{uuid.uuid4().hex}")


def remove(path: Path) -> None:
    """A folder loses its name first, so that a crash cannot leave half of one under it."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path.rename(_partial(path)))
    else:
        path.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path, last: str = "") -> Iterator[Path]:
    """Yield a scratch path that becomes `path` if the block succeeds.

    A folder's files are moved into one that is there, and any called `last` after the others.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = _partial(path)
    try:
        yield scratch
        if scratch.is_dir() and path.is_dir() and (path.is_symlink() or any(path.iterdir())):
            files = sorted(
                filter(Path.is_file, scratch.rglob("*")), key=lambda one: one.name == last
            )
            for file in files:
                (target := path / file.relative_to(scratch)).parent.mkdir(exist_ok=True)
                file.replace(target)
        else:
            scratch.replace(path)
    finally:
        remove(scratch)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def write_versioned(path: Path, kind: str, version: int, content: dict[str, Any]) -> None:
    """Write a JSON document that states its own format."""
    document = {"format": f"statewise-{kind}", "version": version, **content}
    write_text(path, json.dumps(document, ensure_ascii=False, allow_nan=False) + "\n")


def read_versioned(path: Path, kind: str, newest: int) -> dict[str, Any]:
    """Read what `write_versioned` wrote, refusing other documents and later versions."""
    try:
        document = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not valid JSON: {error.msg}") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply to be a {kind} file") from None
    if not isinstance(document, dict) or document.get("format") != f"statewise-{kind}":
        raise InputError(f'{path} is not a {kind} file: "format" must be "statewise-{kind}"')
    if document.get("version") not in range(1, newest + 1):
        raise InputError(
            f"{path} has {kind} format version {document.get('version')!r}, and this statewise "
            f"reads versions up to {newest}"
        )
    return document
