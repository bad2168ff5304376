"""CoNLL-U as rows of plain cells.

The `conllu` package interprets cells, and so cannot write back exactly what it read.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

from statewise.support.errors import InputError
from statewise.support.lines import Lines, blocks
from statewise.tagging.corpora.sentences import BLANK, Sentence

ID, FORM, UPOS, XPOS, FEATS, COLUMNS = 0, 1, 3, 4, 5, 10
_RANGE_OR_EMPTY_NODE = re.compile(r"\d+[-.]\d+")


class Passage(NamedTuple):
    """One sentence's lines. `words` are those of its `rows` that take a tag."""

    rows: list[list[str]]
    words: list[list[str]]

    @classmethod
    def of(cls, forms: Sequence[str], spaced: Sequence[bool] | None = None) -> Self:
        """`spaced` says of each word whether a space follows it."""
        pairs = list(zip(forms, spaced or [True] * len(forms), strict=True))
        words = [
            [str(number), form, *[BLANK] * 7, BLANK if space else "SpaceAfter=No"]
            for number, (form, space) in enumerate(pairs, 1)
        ]
        text = "".join(form + " " * space for form, space in pairs).rstrip(" ")
        return cls([[f"# text = {text}"], *words], words)

    @property
    def forms(self) -> list[str]:
        return [word[FORM] for word in self.words]

    def tagged(self, tags: Sequence[str]) -> str:
        for word, tag in zip(self.words, tags, strict=True):
            word[UPOS] = tag
        return "\n".join(map("\t".join, self.rows)) + "\n\n"


def parse_passages(lines: Lines, source: str, need_tags: bool = False) -> Iterator[Passage]:
    for block in blocks(lines, source):
        passage = Passage([], [])
        for number, line in block:
            if line.startswith("#"):
                passage.rows.append([line])
                continue
            passage.rows.append(row := line.split("\t"))
            due, fault = str(len(passage.words) + 1), None
            if len(row) != COLUMNS:
                fault = f"CoNLL-U has {COLUMNS} columns split by tabs, and this row has {len(row)}"
            elif row[ID] != due:
                if _RANGE_OR_EMPTY_NODE.fullmatch(row[ID]):
                    continue
                fault = f"expected word {due}, a range, an empty node or a blank line"
            elif not row[FORM].strip():
                fault = "the word is empty"
            elif need_tags and row[UPOS].strip() in (BLANK, ""):
                fault = "the word has no tag in the UPOS column"
            if fault:
                raise InputError(f"{source}, line {number}: {fault}: {line[:80]!r}")
            passage.words.append(row)
        yield passage


def parse_conllu(lines: Lines, source: str) -> Iterator[Sentence]:
    """The finer tag is XPOS, or the features where there is none."""
    for _, words in parse_passages(lines, source, need_tags=True):
        if words:
            fine = (word[FEATS] if word[XPOS] == BLANK else word[XPOS] for word in words)
            yield Sentence(
                tuple(word[FORM].strip(" ") for word in words),
                tuple(word[UPOS].strip() for word in words),
                tuple(tag.strip() or BLANK for tag in fine),
            )
