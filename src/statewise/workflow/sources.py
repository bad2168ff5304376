"""The source that a job runs, found from its imports, as a digest that only its meaning changes.

`ast.dump`, `ast.unparse` and `tokenize` all differ between versions of Python, so none is used.
"""

import ast
import functools
import hashlib
import itertools
import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from statewise.support.errors import InputError
from statewise.support.files import read_text, write_text

PACKAGE = Path(__file__).resolve().parent.parent
_CACHE = PACKAGE / "__pycache__/sources.json"  # parsing would double the time that planning takes
_FORMATTING = ("ctx", "kind", "type_comment", "type_ignores")


class Source(NamedTuple):
    digest: str
    imports: list[str]  # anywhere in it, apart from those for type checkers
    strings: list[str]  # that could name a file of data beside it


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _meaning(node: Any, found: Source) -> Any:
    """Its syntax as nested lists, without docstrings or the empty fields that versions add."""
    if isinstance(node, list):
        return [part for one in node if (part := _meaning(one, found)) != []]
    if not isinstance(node, ast.AST):
        return ascii(node)
    match node:
        case (
            ast.Expr(ast.Constant(str()))
            | ast.Pass()
            | ast.If(ast.Name("TYPE_CHECKING"), orelse=[])
        ):
            return []
        case ast.JoinedStr(values):  # where its plain text is cut varies
            runs = itertools.groupby(values, lambda one: isinstance(one, ast.Constant))
            parts = ["".join(one.value for one in run) if plain else [*run] for plain, run in runs]  # type: ignore[attr-defined]
            return ["f", *(_meaning(part, found) for part in parts if part)]
        case ast.Constant(str(text)) if re.fullmatch(r"[a-zA-Z][\w-]{,40}(\.\w+)?", text):
            found.strings.append(text)
        case ast.Import(names):
            found.imports.extend(one.name for one in names)
        case ast.ImportFrom(module, names, level):
            origin = "." * level + f"{module}." * bool(module)
            found.imports.extend(origin + one.name for one in names)
    fields = ((name, value) for name, value in ast.iter_fields(node) if name not in _FORMATTING)
    given = ([name, _meaning(value, found)] for name, value in fields if value is not None)
    return [type(node).__name__, *(field for field in given if field[1] != [])]


def parsed(content: bytes, name: str = "") -> Source:
    found = Source("", [], [])
    try:
        return found._replace(digest=digest(json.dumps(_meaning(ast.parse(content, name), found))))
    except (RecursionError, SyntaxError, ValueError) as error:
        raise InputError(f"{name} is not valid Python: {error}") from None


@functools.cache
def _remembered() -> tuple[str, dict[str, Any]]:
    """By file: the checksum of it and of this parser, and its source."""
    parser = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()
    with suppress(OSError, TypeError, ValueError):
        return parser, dict(json.loads(_CACHE.read_bytes()))
    return parser, {}


@functools.cache
def _modules_in(folder: Path, name: str) -> list[Path]:
    """The files that importing the dotted `name` from `folder` runs."""
    first, _, rest = name.partition(".")
    own = filter(Path.is_file, [folder / f"{first}.py", folder / first / "__init__.py"])
    return [
        *own,
        *(_modules_in(folder / first, rest) if rest and (folder / first).is_dir() else []),
    ]


def _imported(name: str, importer: Path) -> list[Path]:
    """Of this package, or of the files beside a user's."""
    if name.partition(".")[0] == PACKAGE.name:
        return _modules_in(PACKAGE.parent, name)
    level = len(name) - len(name.lstrip("."))
    beside = level or not str(importer).startswith(f"{PACKAGE}/")
    return _modules_in(importer.parents[max(level - 1, 0)], name[level:]) if beside else []


@functools.cache
def _read(path: Path) -> tuple[str, list[Path]]:
    """Its digest, and the files that it brings in."""
    if path.suffix != ".py":
        text = read_text(path)
        return digest(re.sub(r"(?m)^#.*\n", "", text) if path.suffix == ".txt" else text), []
    content, (parser, known) = path.read_bytes(), _remembered()
    checksum = hashlib.sha256(parser.encode() + content).hexdigest()
    if known.get(str(path), [None])[0] != checksum:
        known[str(path)], known["changed"] = [checksum, *parsed(content, str(path))], True
    source = Source(*known[str(path)][1:])
    needed = [one for name in set(source.imports) for one in _imported(name, path)]
    if path.is_relative_to(PACKAGE):
        needed += _modules_in(PACKAGE.parent, ".".join(path.parent.parts[len(PACKAGE.parts) - 1 :]))
        for name in set(source.strings).intersection(os.listdir(path.parent)):  # noqa: PTH208
            if not ((data := path.parent / name) / "__init__.py").exists() and data.suffix != ".py":
                needed += filter(Path.is_file, data.glob("[!.]*")) if data.is_dir() else [data]
    return source.digest, list(set(needed))


@functools.cache
def files_run_by(*roots: Path) -> frozenset[Path]:
    found, pending = set(), [root.resolve() for root in roots]
    while pending:
        if (path := pending.pop()) not in found:
            found.add(path)
            pending += _read(path)[1]
    if _remembered()[1].pop("changed", False):
        with suppress(OSError):
            write_text(_CACHE, json.dumps(_remembered()[1]))
    return frozenset(found)


@functools.cache
def source_digest(*roots: Path, also: tuple[Path, ...] = ()) -> str:
    """The files in `also` count without what they import."""
    named = {
        (
            str(path).removeprefix(str(PACKAGE)) if PACKAGE in path.parents else path.name,
            _read(path)[0],
        )
        for path in {*files_run_by(*roots), *also}
    }
    return digest(json.dumps(sorted(named)))
