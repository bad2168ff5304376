"""Number a corpus's words and tags."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from statewise.corpora.columns import Sentence

UNKNOWN_WORD = 0
UNKNOWN_TAG = -1


def by_frequency(items: Iterable[str], limit: int | None = None) -> tuple[str, ...]:
    """The most frequent first; ties go by first occurrence."""
    return tuple(item for item, _ in Counter(items).most_common(limit))


@dataclass(frozen=True)
class Vocabulary:
    """Lower-cased words, numbered from 1, and tags, numbered from 0.

    Without `lower_lookup`, a word with a capital is never found: the study's fault.
    """

    words: tuple[str, ...]
    tags: tuple[str, ...]
    lower_lookup: bool

    @classmethod
    def of(cls, sentences: Sequence[Sentence], size: int, lower_lookup: bool) -> Self:
        words = by_frequency((word.lower() for one in sentences for word in one.words), size)
        return cls(words, by_frequency(tag for one in sentences for tag in one.tags), lower_lookup)

    @cached_property
    def _word_numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words, 1)}

    @cached_property
    def _tag_numbers(self) -> dict[str, int]:
        return {tag: number for number, tag in enumerate(self.tags)}

    def number_words(self, words: Iterable[str]) -> list[int]:
        looked_up = map(str.lower, words) if self.lower_lookup else words
        return [self._word_numbers.get(word, UNKNOWN_WORD) for word in looked_up]

    def number_tags(self, tags: Iterable[str]) -> list[int]:
        return [self._tag_numbers.get(tag, UNKNOWN_TAG) for tag in tags]
