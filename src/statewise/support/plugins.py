"""Packages in which each file is one choice, named after the file."""

import functools
import importlib.util
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from statewise.support.errors import InputError


class Plugins(Mapping[str, Any]):
    """A choice is imported only when it is taken, so that no job runs the others' code.

    `pick` finds it in its module. With `users`, `file.py:Name` is a choice too.
    """

    def __init__(
        self, package: str, pick: Callable[[Any], Any] = lambda module: module, users: bool = False
    ) -> None:
        self._package, self._pick, self._users = f"statewise.{package}", pick, users
        self._folder = Path(__file__).parent.parent.joinpath(*package.split("."))

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(path.stem.replace("_", "-") for path in self._folder.glob("[!_]*.py")))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __contains__(self, name: object) -> bool:
        return name in list(iter(self))

    def __getitem__(self, name: str) -> Any:
        if name in self:
            return self._pick(importlib.import_module(f"{self._package}.{self.file(name).stem}"))
        if not (self._users and ":" in name):
            raise KeyError(name)
        return users_object(name)

    def file(self, name: str) -> Path:
        path, colon, _ = name.rpartition(":")
        return Path(path) if colon else self._folder / f"{name.replace('-', '_')}.py"

    def check(self, name: str) -> str:
        """Runs none of the code."""
        if self._users and re.fullmatch(r"[\w./].*\.py:[A-Za-z_]\w{,59}", name):
            if not self.file(name).is_file():
                raise ValueError(f"{self.file(name)} does not exist")
        elif name not in self:
            raise ValueError(
                f"{name!r} is not one of {[*self]}" + ", or file.py:Name" * self._users
            )
        return name


@functools.cache
def _users_module(path: Path) -> Any:
    sys.path.append(str(path.parent))  # for the files beside it
    spec: Any = importlib.util.spec_from_file_location(f"users_{path.stem}", path)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def users_object(name: str) -> Any:
    """Run the file of `file.py:Name`, and return what it calls so."""
    file, _, attribute = name.rpartition(":")
    if not file.endswith(".py") or not Path(file).is_file():
        raise InputError(f"{name} must be file.py:Name, with a file that exists")
    try:
        found = _users_module(Path(file).resolve())
    except (Exception, SystemExit) as error:
        raise InputError(
            f"{file} does not import: {type(error).__name__}: {error!s:.300}"
        ) from error
    if not hasattr(found, attribute):
        raise InputError(f"{file} has nothing called {attribute}")
    return getattr(found, attribute)
