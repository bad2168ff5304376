"""The sentences that ship with statewise. Their tags are model-labelled."""

from pathlib import Path

from statewise.support.files import read_text
from statewise.tagging.corpora.sentences import Sentence


def bundled_lines(name: str) -> list[str]:
    lines = read_text(Path(__file__).with_name(name)).splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def slashed_sentence(tokens: list[str]) -> Sentence:
    words, tags = zip(*(token.removesuffix("*").rsplit("/", 1) for token in tokens), strict=True)
    return Sentence(words, tags)
