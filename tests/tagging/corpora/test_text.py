import pytest
from hypothesis import given
from hypothesis import strategies as st

from statewise.tagging.corpora import text
from statewise.tagging.corpora.spelling import features
from statewise.tagging.corpora.text import MOST_WORDS, text_sentences, tokenised_sentences


def split(pieces, how=text_sentences):
    return [" ".join(one.forms) for one in how(pieces)]


@pytest.mark.parametrize(
    ("written", "sentences"),
    [
        ("I don't know. Mr. Lee can’t!", ["I do n't know .", "Mr. Lee ca n’t !"]),
        ('"Stop!" he said. "No." We left', ['" Stop ! " he said .', '" No . "', "We left"]),
        ("A well-known\nline...  goes on\n \nTitle", ["A well - known line ... goes on", "Title"]),
        ("See http://a.org/b?c=1 (it's $3.50).", ["See http://a.org/b?c=1 ( it 's $ 3.50 ) ."]),
        (" \n\n", []),
    ],
)
def test_sentences_and_words(written, sentences):
    assert split([written]) == sentences


def test_tokenised_text_is_a_sentence_a_line():
    written = "don't . x\n\n 26\xa0000\t#\n"
    assert [one.forms for one in tokenised_sentences([written])] == [
        ["don't", ".", "x"],
        ["26\xa0000", "#"],
    ]


@pytest.mark.parametrize("how", [text_sentences, tokenised_sentences])
@given(
    words=st.lists(
        st.sampled_from(["can't", "A.", "b", "(c)", "!", "\n", "\n\n", "é"]), max_size=200
    ),
    size=st.integers(1, 9),
)
def test_how_the_text_arrives_changes_nothing_and_no_character_is_lost(how, words, size):
    written = " ".join(words)
    whole = split([written], how)
    assert "".join("".join(whole).split()) == "".join(written.split())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "CHARACTERS_AT_ONCE", 200)
        assert split([written[i : i + size] for i in range(0, len(written), size)], how) == whole


@pytest.mark.parametrize("how", [text_sentences, tokenised_sentences])
@pytest.mark.parametrize("piece", ["word " * 100, "(" * 500])
def test_an_endless_line_gives_sentences_as_it_goes(how, piece):
    def endless():
        for _ in range(2000 if " " in piece or how is text_sentences else 200_000):
            yield piece
        pytest.fail("it read on and on")

    assert len(next(how(endless())).forms) <= 2 * MOST_WORDS


def test_spelling_in_any_script():
    assert features("Москва-22")[:3] == ("москва-22", "Xxx-dd", "2")
    assert features("東京")[1] == "oo"
    assert features("cafe\u0301’s") == features("café's")
