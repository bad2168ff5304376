"""A tagger: a vocabulary and a network that has finished training."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeVar, overload

import torch
from torch import Tensor

from statewise.networks.arithmetic import fixed_arithmetic
from statewise.support.errors import InputError
from statewise.tagging.corpora.text import MOST_WORDS, text_sentences
from statewise.tagging.corpora.vocabulary import Vocabulary
from statewise.tagging.folder import read_folder, write_folder
from statewise.tagging.network import TaggerNetwork

WORDS_AT_ONCE = 1000
Item = TypeVar("Item")
Tagged = list[tuple[str, str]]


def in_batches(sized: Iterable[tuple[Item, int]], most: int) -> Iterator[list[Item]]:
    """Items in order, until their sizes add up to `most`."""
    batch, total = [], 0
    for item, size in sized:
        batch.append(item)
        if (total := total + size) >= most:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def _windows(lengths: Iterable[int]) -> Iterator[int]:
    """A very long sentence is read in pieces, which bounds the memory."""
    for length in lengths:
        yield from [MOST_WORDS] * (length // MOST_WORDS)
        yield from filter(None, [length % MOST_WORDS])


@dataclass(repr=False)
class Tagger:
    vocabulary: Vocabulary
    network: TaggerNetwork

    @classmethod
    @fixed_arithmetic()
    def load(cls, folder: Path | str) -> Self:
        return cls(*read_folder(Path(folder)))

    def save(self, folder: Path | str) -> None:
        write_folder(Path(folder), self.vocabulary, self.network)

    def logits(self, words: Tensor, lengths: Iterable[int]) -> Tensor:
        """A row for each of the numbered `words`, which `lengths` cut into sentences."""
        network = self.network.eval() if self.network.training else self.network
        device, parts, start = network.head.weight.device, [], 0
        for batch in in_batches(((size, size) for size in _windows(lengths)), WORDS_AT_ONCE):
            chosen = words[start : (start := start + sum(batch))]
            parts.append(network(chosen.to(device), torch.tensor(batch)).cpu())
        return torch.cat(parts) if parts else torch.empty(0, len(self.vocabulary.tags))

    @fixed_arithmetic()
    def _logits_of(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        words = self.vocabulary.number_words(itertools.chain.from_iterable(sentences))
        return self.logits(torch.from_numpy(words), map(len, sentences))

    def tags(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        found, names = [], self.vocabulary.tags
        for batch in in_batches(((one, len(one)) for one in sentences), 10 * WORDS_AT_ONCE):
            tags = map(names.__getitem__, self._logits_of(batch).numpy().argmax(1).tolist())
            found += [list(itertools.islice(tags, len(sentence))) for sentence in batch]
        return found

    @overload
    def tag(self, given: str) -> list[Tagged]: ...  # type: ignore[overload-overlap]
    @overload
    def tag(self, given: Iterable[str]) -> Tagged: ...  # type: ignore[overload-overlap]
    @overload
    def tag(self, given: Iterable[Sequence[str]]) -> list[Tagged]: ...
    def tag(self, given: Iterable[Any]) -> Tagged | list[Tagged]:
        """(word, tag) pairs for a list of words; a list of those for sentences, or for a text."""
        if isinstance(given, str):
            given = [one.forms for one in text_sentences([given])]
        items = list(given)
        single = all(isinstance(item, str) for item in items)
        sentences = [items] if single else items
        for one in sentences:
            if isinstance(one, str) or not hasattr(one, "__len__") or not _all_text(one):
                raise InputError("tag takes a text, a list of words, or a list of such lists")
        pairs = map(zip, sentences, self.tags(sentences))
        return list(next(pairs)) if single else list(map(list, pairs))

    def confident_tags(self, sentences: Sequence[Sequence[str]]) -> tuple[list[str], list[float]]:
        """Each word's tag and the probability given to it, sentence after sentence."""
        confidences, tags = self._logits_of(sentences).softmax(-1).max(-1)
        return [self.vocabulary.tags[tag] for tag in tags.tolist()], confidences.tolist()

    def tag_with_confidence(self, words: Sequence[str]) -> list[tuple[str, float]]:
        return list(zip(*self.confident_tags([words]), strict=True))


def _all_text(words: Iterable[object]) -> bool:
    return all(map(isinstance, words, itertools.repeat(str)))
