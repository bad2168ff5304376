import pytest

from statewise.corpora import udpos
from statewise.corpora.columns import Sentence
from statewise.corpora.vocabulary import UNKNOWN_TAG, UNKNOWN_WORD, Vocabulary

SENTENCES = [Sentence(("The", "b", "a", "the", "c"), ("DET", "X", "X", "DET", "X"))]


def test_words_and_tags_go_by_frequency_then_first_occurrence():
    vocabulary = Vocabulary.of(SENTENCES, size=3, lower_lookup=True)
    assert vocabulary.words == ("the", "b", "a")
    assert vocabulary.number_words(["THE", "a", "c"]) == [1, 3, UNKNOWN_WORD]
    assert vocabulary.number_tags(["X", "DET", "NEW"]) == [0, 1, UNKNOWN_TAG]


def test_the_historical_lookup_misses_every_capital():
    vocabulary = Vocabulary.of(SENTENCES, size=3, lower_lookup=False)
    assert vocabulary.number_words(["The", "the"]) == [UNKNOWN_WORD, 1]


@pytest.mark.parametrize(("lower_lookup", "unknown"), [(False, 0.215), (True, 0.080)])
def test_unknown_share_on_udpos(shared_data, lower_lookup, unknown):
    corpus = udpos.read_archive(shared_data / udpos.ARCHIVE)
    vocabulary = Vocabulary.of(corpus.train, 15_000, lower_lookup)
    numbers = vocabulary.number_words(word for one in corpus.test for word in one.words)
    assert vocabulary.tags[0] == "NOUN"
    assert numbers.count(UNKNOWN_WORD) / len(numbers) == pytest.approx(unknown, abs=0.001)
