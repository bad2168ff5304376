"""Corpora with a word and its tags on each line, and a blank line between sentences."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from statewise.support.errors import InputError
from statewise.support.files import read_text, write_text


class Sentence(NamedTuple):
    words: tuple[str, ...]
    tags: tuple[str, ...]


class Corpus(NamedTuple):
    train: list[Sentence]
    dev: list[Sentence]
    test: list[Sentence]


def parse_columns(text: str, source: str) -> list[Sentence]:
    """Two or three columns, split by tabs or spaces. The second is the tag."""
    sentences = []
    rows: list[list[str]] = []
    width = 0
    for number, line in enumerate([*text.split("\n"), ""], 1):
        if not line.strip():
            if rows:
                words, tags, *_ = zip(*rows, strict=True)
                sentences.append(Sentence(words, tags))
            rows = []
            continue
        line = line.strip(" \t\r")
        row = (
            [cell.strip(" ") for cell in line.split("\t")] if "\t" in line else re.split(" +", line)
        )
        width = width or len(row)
        if len(row) != width or width not in (2, 3) or not all(row):
            expected = width if width in (2, 3) else "2 or 3"
            raise InputError(
                f"{source}, line {number}: expected {expected} columns (a word, then its tags), "
                f"found {line[:80]!r}"
            )
        rows.append(row)
    if not sentences:
        raise InputError(f"{source} holds no sentence")
    return sentences


def read_columns(path: Path) -> list[Sentence]:
    return parse_columns(read_text(path), str(path))


def write_columns(path: Path, sentences: Iterable[Sentence]) -> None:
    blocks = (
        "".join(f"{word}\t{tag}\n" for word, tag in zip(*sentence, strict=True))
        for sentence in sentences
    )
    write_text(path, "\n".join(blocks))


def read_corpus(folder: Path) -> Corpus:
    return Corpus(*(read_columns(folder / f"{split}.tsv") for split in Corpus._fields))


def write_corpus(folder: Path, corpus: Corpus) -> None:
    for split, sentences in corpus._asdict().items():
        write_columns(folder / f"{split}.tsv", sentences)
