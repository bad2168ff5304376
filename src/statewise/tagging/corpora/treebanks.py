"""Read a user's tagged file, in whichever of the two layouts it has."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from statewise.support.errors import InputError
from statewise.support.lines import Lines, pieces
from statewise.tagging.corpora.column_layout import LOOKED_AT, named_columns, parse_users_columns
from statewise.tagging.corpora.columns import cells
from statewise.tagging.corpora.conllu import parse_conllu
from statewise.tagging.corpora.sentences import Sentence

Layout = Literal["conllu", "columns", "other"]
MOST_TAGS = 2000
MOST_WORDS = 20_000_000
_CONLLU_ROW = re.compile(r"[\d.-]+(\t[^\t]*){4}|1(\s+\S+){3}.*\s_\s.*\s_\s")
_TABBED_ROW = re.compile(r"[^\t]+(\t *\S+ *){1,3}\s*")
_SPACED_ROW = re.compile(r" *\S+( +[^\sa-z]+){1,2}\s*")


def _in_columns(rows: list[str]) -> bool:
    """Spaces alone show columns only where the words have small letters and the tags none."""
    if len(rows) > 1 and named_columns(rows[0]) and len({len(cells(row)) for row in rows}) == 1:
        return True
    words, tags = ("".join(cells(row)[at] for row in rows) for at in (0, -1))
    spaced = len(rows) > 1 and words != words.upper() and tags != tags.lower()
    patterns = [_TABBED_ROW, *[_SPACED_ROW] * spaced]
    return any(all(map(pattern.fullmatch, rows)) for pattern in patterns)


def layout_of(lines: Lines) -> tuple[Layout, Lines]:
    """Judged by the first rows. Returns the lines too, with none used up."""
    lines = iter(lines)
    head = list(itertools.islice(lines, LOOKED_AT))
    rows = [line for _, line in head if not line.isspace() and not line.startswith("#")]
    layout: Layout = "other"
    numbered = any(map(_CONLLU_ROW.match, rows[:5])) and not named_columns(rows[0])
    if numbered or any("# sent_id" in line[:9] for _, line in head):
        layout = "conllu"
    elif rows and _in_columns(rows):
        layout = "columns"
    return layout, itertools.chain(head, lines)


def stream_treebank(path: Path) -> Iterator[Sentence]:
    source, found = str(path), False
    with path.open("rb") as file:
        layout, lines = layout_of(pieces(file, source))
        if layout == "conllu":
            sentences = parse_conllu(lines, source)
        else:
            sentences = parse_users_columns(lines, source)
        for sentence in sentences:
            found = True
            yield sentence
    if not found:
        raise InputError(f"{source} holds no sentence")


def read_treebank(path: Path) -> list[Sentence]:
    sentences, tags, words = [], set[str](), 0
    for sentence in stream_treebank(path):
        sentences.append(sentence)
        tags.update(sentence.tags)
        if (words := words + len(sentence.words)) > MOST_WORDS:
            raise InputError(f"{path} passes the limit of {MOST_WORDS:,} words")
        if len(tags) > MOST_TAGS:
            raise InputError(f"{path} has over {MOST_TAGS:,} tags. Is the tag the second column?")
    return sentences
