import io

import pytest

from statewise.support.errors import InputError
from statewise.support.lines import pieces
from statewise.tagging.corpora.conllu import parse_passages
from statewise.tagging.corpora.sentences import Sentence
from statewise.tagging.corpora.treebanks import read_treebank

CLEAN = """\
# sent_id = 1
# text = Don't pay 26 000 #
1-2|Don't|_|_|_|_|_|_|_|_
1|Do|do|AUX|VB|_|3|aux|_|_
2|n't|not|PART|RB|_|3|advmod|_|_
3|pay|pay|VERB|VB|_|0|root|_|_
3.1|pay|pay|VERB|VB|_|_|_|3:conj|_
4|26 000|26 000|NUM|_|NumType=Card|3|obj|_|_
5|#|#|SYM|NN|_|4|dep|_|_

1|_|_|SYM|_|_|0|root|_|_
2|"|"|PUNCT|''|_|1|punct|_|SpaceAfter=No

""".replace("|", "\t")
AS_SAVED = [
    CLEAN,
    "\ufeff" + CLEAN.replace("\n", "\r\n"),
    CLEAN.rstrip(),
    "\n" + CLEAN.replace("\n\n", "\n\t\t\n \n\n"),
]


@pytest.mark.parametrize("text", AS_SAVED)
def test_only_words_are_read(tmp_path, text):
    (tmp_path / "any.name").write_bytes(text.encode())
    assert read_treebank(tmp_path / "any.name") == [
        Sentence(
            ("Do", "n't", "pay", "26 000", "#"),
            ("AUX", "PART", "VERB", "NUM", "SYM"),
            ("VB", "RB", "VB", "NumType=Card", "NN"),
        ),
        Sentence(("_", '"'), ("SYM", "PUNCT"), ("_", "''")),
    ]


@pytest.mark.parametrize("text", AS_SAVED)
def test_writing_back_changes_only_the_tags_of_words(text):
    passages = parse_passages(pieces(io.BytesIO(text.encode()), ""), "")
    written = "".join(one.tagged(["NEW"] * len(one.words)) for one in passages)
    for before, after in zip(CLEAN.split("\n"), written.split("\n"), strict=True):
        cells = before.split("\t")
        assert after.split("\t") == (
            [*cells[:3], "NEW", *cells[4:]] if cells[0].isdigit() else cells
        )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\taux\t_\t_", "\taux\t_", "line 4: CoNLL-U has 10 columns"),
        ("\t", " ", "line 3: CoNLL-U has 10 columns split by tabs"),
        ("\tPART\t", "\t_\t", "line 5: the word has no tag"),
        ("_\n\n1\t", "_\n1\t", "line 10: expected word 6"),
        ("\tpay\tpay", "\t\tpay", "line 6: the word is empty"),
    ],
)
def test_faults_are_named_with_their_line(tmp_path, old, new, message):
    (tmp_path / "a.conllu").write_text(CLEAN.replace(old, new))
    with pytest.raises(InputError, match=rf"a\.conllu, {message}"):
        read_treebank(tmp_path / "a.conllu")
