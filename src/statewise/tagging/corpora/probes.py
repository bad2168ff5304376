"""Garden paths and minimal pairs."""

from typing import NamedTuple

from statewise.tagging.corpora.bundled import bundled_lines, slashed_sentence
from statewise.tagging.corpora.sentences import Sentence


class Probe(NamedTuple):
    """A sentence that is never trained on, and the positions that make it hard."""

    group: str
    sentence: Sentence
    critical: tuple[int, ...]


def probes() -> list[Probe]:
    found = []
    for group, *tokens in map(str.split, bundled_lines("probes.txt")):
        critical = tuple(index for index, token in enumerate(tokens) if token.endswith("*"))
        found.append(Probe(group, slashed_sentence(tokens), critical))
    return found
