"""Split text of any size into sentences and words."""

import functools
import re
import threading
from collections.abc import Iterable, Iterator
from typing import Any

from statewise.tagging.corpora.conllu import Passage

MOST_WORDS = 1000  # a longer sentence is cut
LONGEST_WORD = 500  # a longer run without a space is cut, since spaCy is quadratic in its length
CHARACTERS_AT_ONCE = 50_000
_CHUNK = re.compile(rf"(\S{{1,{LONGEST_WORD}}})(\s*)")
_TOKEN = re.compile(r"\S+(?:[\xa0\u202f]+\S+)*")  # a no-break space does not split one
_LAST_CHUNK = re.compile(r"[ \t\n]*[^ \t\n]*")  # of reversed text
_SPACY = threading.Lock()  # the end of one thread's memory zone would free another's words


def _whole_chunks(pieces: Iterable[str]) -> Iterator[str]:
    """The same text in larger parts, cut only where a word begins."""
    held: list[str] = []
    size = 0
    for piece in pieces:
        held.append(piece)
        if (size := size + len(piece)) >= CHARACTERS_AT_ONCE:
            text = "".join(held)
            tail = _LAST_CHUNK.match(text[::-1])
            cut = len(text) - (tail.end() if tail else 0)
            if len(text) - cut > CHARACTERS_AT_ONCE // 2:  # one huge word, or a huge space
                cut = len(text)
            yield text[:cut]
            held, size = [text[cut:]], len(text) - cut
    yield "".join(held)


def tokenised_sentences(pieces: Iterable[str]) -> Iterator[Passage]:
    """A sentence a line, with spaces between its words."""
    words: list[str] = []
    for text in _whole_chunks(pieces):
        for index, line in enumerate(text.split("\n")):
            if index and words:
                yield Passage.of(words)
                words = []
            words += _TOKEN.findall(line)
            while len(words) > MOST_WORDS:
                yield Passage.of(words[:MOST_WORDS])
                words = words[MOST_WORDS:]
    if words:
        yield Passage.of(words)


@functools.cache
def _english() -> tuple[Any, frozenset[str]]:
    import spacy  # slow to import
    from spacy.pipeline import Sentencizer

    pipeline = spacy.blank("en")
    pipeline.vocab.lex_attr_getters = {}  # they take most of the time, and no rule reads them
    return pipeline, frozenset(Sentencizer.default_punct_chars)


@functools.lru_cache(maxsize=30_000)
def _split(chunk: str) -> tuple[tuple[str, ...], bool]:
    """The words in a run without spaces, and whether they close a sentence."""
    with _SPACY:
        pipeline, stops = _english()
        with pipeline.memory_zone():  # or spaCy keeps every word that it has seen
            words = tuple(token.text for token in pipeline.tokenizer(chunk))
    last = next((word for word in reversed(words) if word not in ")]}\"'”’»"), "")
    return words, bool(last) and stops.issuperset(last) and ".." not in last


def _goes_on(before: str, chunk: str) -> bool:
    """As in: "Stop!" he said."""
    return not before[-1].isalnum() and before[-1] not in _english()[1] and chunk[0].islower()


def text_sentences(pieces: Iterable[str]) -> Iterator[Passage]:
    """Words are spaCy's. A sentence ends at a space after its stop, or at a blank line."""
    words: list[str] = []
    spaced: list[bool] = []
    stopped = parted = False
    for text in _whole_chunks(pieces):
        for chunk, space in _CHUNK.findall(text):
            if words and (
                parted or len(words) >= MOST_WORDS or (stopped and not _goes_on(words[-1], chunk))
            ):
                yield Passage.of(words, spaced)
                words, spaced = [], []
            found, stopped = _split(chunk)
            words += found
            spaced += [False] * (len(found) - 1) + [bool(space)]
            parted = space.count("\n") > 1
    if words:
        yield Passage.of(words, [*spaced[:-1], True])
