"""Where a tagger's mistakes are."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from statewise.tagging.corpora.probes import probes
from statewise.tagging.corpora.sentences import Sentence
from statewise.tagging.tagger import Tagger

Confusion = Mapping[tuple[str, str], int]  # how often a word that needs one tag got another
LENGTH_STARTS = (1, 3, 6, 11, 21, 41)
MISTAKES, WORDS_AROUND = 12, 8


def tag_scores(confusion: Confusion) -> dict[str, dict[str, Any]]:
    """For each tag, the most needed first. A share of nothing is None."""
    needed, given = Counter[str](), Counter[str]()
    for (tag, got), count in confusion.items():
        needed[tag] += count
        given[got] += count
    scores = {}
    for tag in sorted({*needed, *given}, key=lambda tag: (-needed[tag], tag)):
        right = confusion.get((tag, tag), 0)
        scores[tag] = {
            "tokens": needed[tag],
            "precision": right / given[tag] if given[tag] else None,
            "recall": right / needed[tag] if needed[tag] else None,
            "f1": 2 * right / (given[tag] + needed[tag]),
        }
    return scores


def _kinds_of_words(train: Sequence[Sentence], words: Sequence[str]) -> dict[str, list[bool]]:
    """By the training set and without regard to case, so every recipe is scored on the same."""
    seen = defaultdict(set)
    for sentence in train:
        for word, tag in zip(sentence.words, sentence.tags, strict=True):
            seen[word.lower()].add(tag)
    readings = [len(seen.get(word.lower(), ())) for word in words]
    return {
        "unseen": [count == 0 for count in readings],
        "ambiguous": [count > 1 for count in readings],
        "capitalised": [word[:1].isupper() for word in words],
    }


def analyse(tagger: Tagger, train: Sequence[Sentence], test: Sequence[Sentence]) -> dict[str, Any]:
    places = [(sentence, index) for sentence in test for index in range(len(sentence.words))]
    needed = [tag for sentence in test for tag in sentence.tags]
    got, confidences = tagger.confident_tags([sentence.words for sentence in test])
    right = np.array([one == other for one, other in zip(needed, got, strict=True)])

    def tally(chosen: Any) -> dict[str, Any]:
        some = right[np.array(chosen)]
        return {"tokens": len(some), "accuracy": some.mean() if len(some) else None}

    def mistake(position: int) -> dict[str, Any]:
        sentence, index = places[position]
        first = max(0, index - WORDS_AROUND)
        return {
            "before": sentence.words[first:index],
            "word": sentence.words[index],
            "after": sentence.words[index + 1 : index + 1 + WORDS_AROUND],
            "needs": needed[position],
            "got": got[position],
            "confidence": confidences[position],
        }

    kinds = _kinds_of_words(train, [word for sentence in test for word in sentence.words])
    bands = np.digitize([len(sentence.words) for sentence, _ in places], LENGTH_STARTS)
    confusion = Counter(zip(needed, got, strict=True))
    wrong = sorted(np.flatnonzero(~right).tolist(), key=lambda position: -confidences[position])
    return {
        "confusion": [[*pair, count] for pair, count in sorted(confusion.items())],
        "tags": tag_scores(confusion),
        "unseen_tags": sorted(set(needed) - set(tagger.vocabulary.tags)),
        "kinds": {name: tally(chosen) for name, chosen in kinds.items()},
        "lengths": [
            {"from": start, **tally(bands == band)} for band, start in enumerate(LENGTH_STARTS, 1)
        ],
        "mistakes": list(map(mistake, wrong[:MISTAKES])),
    }


def read_probes(tagger: Tagger) -> list[dict[str, Any]]:
    """What it makes of each probe; nothing, if it knows another language or other tags."""
    suite, vocabulary = probes(), tagger.vocabulary
    if not {"the", "a"} <= {*vocabulary.words[:50]} or not {"NOUN", "DET"} <= {*vocabulary.tags}:
        return []
    readings = []
    for group, (words, tags, _), critical in suite:
        # Lee (2024) lower-cased its examples, so its fault with capitals never touched them.
        got = tagger.tag_with_confidence(
            words if vocabulary.spellings else [*map(str.lower, words)]
        )
        readings.append(
            {"group": group, "words": words, "tags": tags, "critical": critical, "got": got}
        )
    return readings
