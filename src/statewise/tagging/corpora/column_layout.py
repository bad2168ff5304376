"""Which of a user's columns hold the words and tags, and files that only look as if some did."""

import itertools
import re
from collections.abc import Iterator, Sequence

from statewise.support.errors import InputError
from statewise.support.lines import Lines, blocks
from statewise.tagging.corpora.columns import cells, rows_of
from statewise.tagging.corpora.sentences import BLANK, Sentence

LOOKED_AT = 200  # lines
LONGEST_LONE_SENTENCE = 200  # words
# For the word, its tag and the finer tag: what a header calls it, from the surest name down.
_NAMES = (
    ("word", "token", "form", "wordform", "text"),
    ("upos", "upostag", "pos", "postag", "partofspeech", "tag", "label", "xpos", "xpostag"),
    ("xpos", "xpostag", "fine", "finetag", "ptb"),
)
_QUOTED = re.compile(r'"(?:[^"]|"")+"')


def _names(line: str) -> list[str]:
    return [re.sub("[^a-z]", "", cell.lower()) for cell in _all_cells(line)]


def _all_cells(line: str) -> list[str]:
    """With an empty first cell, as pandas puts above its index."""
    return [""] * line.startswith("\t") + cells(line)


def named_columns(line: str) -> list[int] | None:
    """Where a header puts the word and its tags, if the line is a header."""
    names = _names(line)
    found = [
        next((names.index(one) for name in kind for one in (name, f"{name}s") if one in names), -1)
        for kind in _NAMES
    ]
    return None if -1 in found[:2] else list(dict.fromkeys(at for at in found if at >= 0))


def _numbered(rows: Sequence[list[str]]) -> bool:
    """Does the first column count the words?"""
    if len(rows) < 2 or not all(row[2:] and re.fullmatch("[0-9]{1,9}", row[0]) for row in rows):
        return False
    steps = [(int(row[0]), int(after[0])) for row, after in itertools.pairwise(rows)]
    return all(after in (0, 1, before + 1) for before, after in steps)


def _fault(rows: Sequence[list[str]]) -> str | None:
    """Why rows of a word and a tag, whose columns no header names, would teach nonsense."""
    spelled = [(word, tag) for word, tag, *_ in rows if word.isalpha()]
    if len(rows) > 2 and all(row[2:] and row[0].isdigit() for row in rows):
        return "the first column holds numbers"
    if sum(word.lower() == tag.lower() for word, tag in spelled) > 0.3 * len(rows):
        return "the second column repeats the words, as lemmas do"
    firsts, seconds = ({row[at] for row in rows if row[at][:1].isalpha()} for at in (0, 1))
    if (
        all(map(str.isupper, firsts))
        and sum(not one.isupper() for one in seconds) >= len(firsts) > 1
    ):
        return "the tags seem to come before the words"
    return None


class _Quoting:
    """A spreadsheet quotes a cell that holds a comma or a quote, or else every cell."""

    def __init__(self) -> None:
        self._quoted = self._bare = 0  # the first line with each

    def plain(self, number: int, row: list[str], source: str) -> list[str]:
        if not any('"' in cell for cell in row):
            return row
        every = all(map(_QUOTED.fullmatch, row))
        for at, cell in enumerate(row):
            if _QUOTED.fullmatch(cell) and (every or re.search('[",;]', cell[1:-1])):
                row[at], self._quoted = cell[1:-1].replace('""', '"'), self._quoted or number
            elif '"' in cell:
                self._bare = self._bare or number
        if self._quoted and self._bare:
            raise InputError(
                f"{source}, line {self._quoted} is quoted as by a spreadsheet, but line "
                f"{self._bare} has a bare quotation mark. Save it one way, or as CoNLL-U."
            )
        return row


def _arranged(lines: Lines, source: str) -> tuple[list[int], Lines]:
    """The columns to read, and the lines without a header."""
    lines = iter(lines)
    head = list(itertools.islice(lines, LOOKED_AT))
    filled = [(number, line) for number, line in head if not line.isspace()]
    if not filled:
        return [], itertools.chain(head, lines)
    (first, header), rows = filled[0], [cells(line) for _, line in filled]
    place = f"{source}, line {first}"
    if named := named_columns(header):
        if any(name.startswith("sent") for name in _names(header)):
            raise InputError(f"{place}: part the sentences by blank lines, and not by a column")
        head, rows = [one for one in head if one[0] != first], rows[1:]
    if "\t" not in header and sum("\t" in line for _, line in filled) > len(filled) / 2:
        raise InputError(f"{place} has no tab, as the rows below do. Remove any title or comment.")
    columns = named or list(range(_numbered(rows), len(rows[0])))
    if len(columns) not in (2, 3):
        raise InputError(
            f"{place}: expected 2 or 3 columns (a word, then its tags), or a header that names "
            f"`word` and `tag` among more; found {header.strip()[:80]!r}"
        )
    rows = [[row[at] for at in columns] for row in rows if len(row) > max(columns)]
    if rows and all(row[1] == BLANK for row in rows):
        raise InputError(f"{place}: the words have no tags")
    if sum(row[0].count(" ") for row in rows) > len(rows):
        raise InputError(
            f"{place}: its rows hold whole sentences. A tagged file has one word a row; to tag "
            "this as text, give --text."
        )
    if not named and (fault := _fault(rows)):
        raise InputError(f"{place}: {fault}. Name the columns in a header, as `word lemma tag`.")
    return columns, itertools.chain(head, lines)


def parse_users_columns(lines: Lines, source: str) -> Iterator[Sentence]:
    columns, lines = _arranged(lines, source)
    quoting, sentences = _Quoting(), rows_of(blocks(lines, source), source, columns)
    opening = list(itertools.islice(sentences, 2))
    if len(opening) == 1 and len(opening[0]) > LONGEST_LONE_SENTENCE:
        raise InputError(
            f"{source} has {len(opening[0]):,} words and no blank line. Put one between sentences."
        )
    for rows in itertools.chain(opening, sentences):
        yield Sentence(*zip(*(quoting.plain(*row, source) for row in rows), strict=True))
