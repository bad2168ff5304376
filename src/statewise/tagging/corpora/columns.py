"""Corpora with a word and its tags on each line, and a blank line between sentences."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from statewise.support.errors import InputError
from statewise.support.files import write_text
from statewise.support.lines import Lines, blocks, pieces
from statewise.tagging.corpora.sentences import Corpus, Sentence


def cells(line: str) -> list[str]:
    line = line.strip(" \t\n")
    return [cell.strip(" ") for cell in line.split("\t")] if "\t" in line else re.split(" +", line)


def rows_of(
    sentences: Iterable[Lines], source: str, columns: Sequence[int] = ()
) -> Iterator[list[tuple[int, list[str]]]]:
    """For each sentence, its lines' numbers and their cells in `columns`, or in all."""
    width = 0
    for block in sentences:
        rows = []
        for number, line in block:
            row = cells(line)
            width = width or max(len(row), max(columns, default=1) + 1)
            if len(row) != width or not all(row := [row[at] for at in columns] or row):
                raise InputError(
                    f"{source}, line {number}: expected {width} columns (a word, then its tags), "
                    f"found {line[:80]!r}"
                )
            rows.append((number, row))
        yield rows


def parse_columns(lines: Lines, source: str) -> Iterator[Sentence]:
    """The word, its tag and perhaps a finer tag, with every cell taken as it stands."""
    for rows in rows_of(blocks(lines, source), source):
        yield Sentence(*zip(*(row for _, row in rows), strict=True))


def read_columns(path: Path) -> list[Sentence]:
    with path.open("rb") as file:
        return list(parse_columns(pieces(file, str(path)), str(path)))


def write_columns(path: Path, sentences: Iterable[Sentence]) -> None:
    rows = (zip(*filter(None, sentence), strict=True) for sentence in sentences)
    write_text(path, "\n".join("".join("\t".join(row) + "\n" for row in some) for some in rows))


def read_corpus(folder: Path) -> Corpus:
    return Corpus(*(read_columns(folder / f"{split}.tsv") for split in Corpus._fields))


def write_corpus(folder: Path, corpus: Corpus) -> None:
    for split, sentences in corpus._asdict().items():
        write_columns(folder / f"{split}.tsv", sentences)
