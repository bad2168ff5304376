import pytest
from helpers import call


def test_label_agrees_with_every_flare_label(shared_data):
    for folder in (shared_data / "flare").iterdir():
        for tokens in folder.glob("**/main.tok"):
            labels = call("statewise", "label", tokens, "--language", folder.name).stdout
            assert labels == tokens.with_name("labels.txt").read_text(), tokens


@pytest.mark.parametrize(
    "text", ["1\n\n0 1 1\n111\n", "\ufeff1\r\n\r\n011 \r\n1\t11", "1\n  \n011\n111"]
)
def test_label_reads_lines_as_people_write_them(tmp_path, text):
    (tmp_path / "strings.txt").write_bytes(text.encode())
    assert (
        call("statewise", "label", tmp_path / "strings.txt", "--language", "parity").stdout
        == "1\n0\n0\n1\n"
    )


def test_label_names_the_line_of_a_strange_symbol(tmp_path):
    (tmp_path / "strings.txt").write_text("(0 )0\n(0)0\n")
    done = call("statewise", "label", tmp_path / "strings.txt", "--language", "dyck-2-3", status=2)
    assert done.stdout == ""
    assert "strings.txt, line 2: '(0)0' is not in the alphabet" in done.stderr


def test_language_shows_its_order_examples_gaps_and_automaton():
    shown = call("statewise", "language", "tomita-2").stdout
    assert "tomita-2: (10)*" in shown
    assert "alphabet, in input order: 0 1" in shown
    assert "members: 10   1010" in shown
    assert "none of length 1, 3, 5" in shown
    assert "3 states" in shown
