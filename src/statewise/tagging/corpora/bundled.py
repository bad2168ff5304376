"""The sentences that ship with statewise. Their tags are model-labelled."""

from pathlib import Path
from typing import NamedTuple

from statewise.support.files import read_text
from statewise.tagging.corpora.sentences import Corpus, Sentence


class Probe(NamedTuple):
    """A sentence that is never trained on, and the positions that make it hard."""

    group: str
    sentence: Sentence
    critical: tuple[int, ...]


def _lines(name: str) -> list[str]:
    lines = read_text(Path(__file__).with_name(name)).splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def _sentence(tokens: list[str]) -> Sentence:
    words, tags = zip(*(token.removesuffix("*").rsplit("/", 1) for token in tokens), strict=True)
    return Sentence(words, tags)


def sample_corpus() -> Corpus:
    """Of every ten sentences, one goes to dev and one to test."""
    sentences = [_sentence(line.split()) for line in _lines("sample.txt")]
    train = [sentence for index, sentence in enumerate(sentences) if index % 10 < 8]
    return Corpus(train, sentences[8::10], sentences[9::10])


def probes() -> list[Probe]:
    found = []
    for group, *tokens in map(str.split, _lines("probes.txt")):
        critical = tuple(index for index, token in enumerate(tokens) if token.endswith("*"))
        found.append(Probe(group, _sentence(tokens), critical))
    return found
