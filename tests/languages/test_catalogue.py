import itertools
import re

import pytest

from statewise.languages.catalogue import CATALOGUE, named
from statewise.support.errors import InputError

REBER = "B(TS*X(XT*VP)*(S|XT*VV)|PT*V(PXT*V)*(V|PS))E"


def tomita_3(text):
    odd_runs = "".join(symbol for symbol, run in itertools.groupby(text) if len(list(run)) % 2)
    return "10" not in odd_runs


# Each is written from the definition, without an automaton.
BINARY = {
    "tomita-1": lambda text: "0" not in text,
    "tomita-2": lambda text: text == "10" * (len(text) // 2),
    "tomita-3": tomita_3,
    "tomita-4": lambda text: "000" not in text,
    "tomita-5": lambda text: text.count("0") % 2 == text.count("1") % 2 == 0,
    "tomita-6": lambda text: (text.count("0") - text.count("1")) % 3 == 0,
    "tomita-7": lambda text: re.fullmatch("0*1*0*1*", text),
    "parity": lambda text: text.count("1") % 2,
    "even-pairs": lambda text: text[:1] == text[-1:],
    "repeat-01": lambda text: text == "01" * (len(text) // 2),
    "first": lambda text: text.startswith("1"),
}


@pytest.mark.parametrize("name", BINARY)
def test_binary_languages_match_their_definitions(name):
    automaton = named(name).automaton
    for length in range(11):
        for string in itertools.product((0, 1), repeat=length):
            assert automaton.accepts(string) == bool(BINARY[name](automaton.spell(string))), string


def test_tomita_automata_are_minimal():
    sizes = [len(named(f"tomita-{n}").automaton.accepting) for n in range(1, 8)]
    assert sizes == [2, 3, 5, 4, 4, 3, 5]


def test_reber_matches_a_regular_expression():
    automaton, members = named("reber").automaton, 0
    for length in range(7):
        for inner in itertools.product("PSTVX", repeat=length):
            text = f"B{''.join(inner)}E"
            members += bool(expected := re.fullmatch(REBER, text))
            assert automaton.accepts(automaton.parse(text)) == bool(expected), text
    assert members > 10


@pytest.mark.parametrize(
    ("text", "member"),
    [
        ("BTBTXSETE", True),
        ("BPBPVVEPE", True),
        ("BTBTXSEPE", False),
        ("BTXSE", False),
        ("BTBTXSETEE", False),
    ],
)
def test_embedded_reber(text, member):
    automaton = named("embedded-reber").automaton
    assert automaton.accepts(automaton.parse(text)) == member


def test_alphabets_are_in_code_point_order():
    assert len(CATALOGUE) == 16
    for name in CATALOGUE:
        alphabet = named(name).automaton.alphabet
        assert list(alphabet) == sorted(alphabet)


def test_an_unknown_name_lists_the_catalogue():
    with pytest.raises(InputError, match=r"'parrity'.*tomita-1"):
        named("parrity")
