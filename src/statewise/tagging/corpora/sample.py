"""A small corpus that needs no download."""

from statewise.tagging.corpora.bundled import bundled_lines, slashed_sentence
from statewise.tagging.corpora.sentences import Corpus


def sample_corpus() -> Corpus:
    """Of every ten sentences, one goes to dev and one to test."""
    sentences = [slashed_sentence(line.split()) for line in bundled_lines("sample.txt")]
    train = [sentence for index, sentence in enumerate(sentences) if index % 10 < 8]
    return Corpus(train, sentences[8::10], sentences[9::10])
