"""Automata, alphabets and strings as other projects write them."""

import shutil

import pytest
from aalpy.utils import generate_random_mealy_machine, generate_random_moore_machine
from helpers import CASES
from hypothesis import given
from hypothesis import strategies as st

from statewise.languages.alphabets import split_symbols
from statewise.languages.automaton_files import write_automaton
from statewise.languages.catalogue import named
from statewise.languages.flare import parse_lines, read_flare
from statewise.languages.resolver import resolve
from statewise.support.errors import InputError

PARITY = named("parity").automaton
EDGES = "e -> e [label=0]; e -> o [label=1]; o -> o [label=0]; o -> e [label=1]"
START = "init [shape=point]; init -> e;"
DOT = f"digraph {{ {START} o [shape=doublecircle]; {EDGES} }}"


@pytest.fixture
def read(tmp_path):
    def automaton(text, alphabet=None, ending=".dot"):
        (tmp_path / f"a{ending}").write_text(text)
        return resolve(tmp_path / f"a{ending}", alphabet).automaton

    return automaton


@pytest.mark.parametrize(
    "name", ["node-list.dot", "moore-odd-ones.dot", "odd-ones.att", "odd-ones-automata-lib.json"]
)
def test_an_odd_count_of_ones_in_each_format(name):
    assert resolve(CASES / name).automaton == PARITY


def test_labels_that_are_joined_or_look_like_numbers():
    assert resolve(CASES / "joined-labels.dot").automaton == resolve("regex:.*1.*", "01").automaton
    zeros = resolve(CASES / "leading-zero.dot").automaton
    assert (zeros.alphabet, zeros.transitions) == (("00", "01"), PARITY.transitions)
    assert resolve(CASES / "ends-in-2-of-12.dot").automaton.alphabet == tuple(map(str, range(12)))


@pytest.mark.parametrize(
    "text",
    [
        DOT,
        f"strict {DOT}",
        DOT.replace("shape=doublecircle", "peripheries=2"),
        DOT.replace("init", '""').replace("label=1", 'label=" 1 "'),
        DOT.replace("{", "{ /* e [shape=doublecircle] */\n// e -> o [label=0]\n# 1\n", 1),
        DOT.replace("o [shape=doublecircle]", "subgraph { node [shape=doublecircle]; o }"),
        DOT.replace("{", "{ node [shape=doublecircle]; e [peripheries=1];", 1),
        DOT.replace(START, "e [label=start, shape=hexagon];"),
        DOT.replace("label=0", "label=<0>"),
        f"digraph {{ {START} o [peripheries=2]; edge [label=1]; e -> o -> e; edge [label=0]; "
        "e -> e; o -> o }",
        f'digraph {{ {START} e [label="{{e|False}}"]; o [label="{{o|True}}"]; {EDGES} }}',
        f'digraph {{ {START} e -> e [label="0/0"]; e -> o [label="1 / 1"]; o -> o [label="0/1"]; '
        'o -> e [label="1/0"] }',
    ],
)
def test_graphviz_as_people_write_it(read, text):
    assert read(text) == PARITY


@pytest.mark.parametrize(
    ("label", "alphabet", "symbols"),
    [
        ("a, b", None, "a b"),
        (r"a\nb c", None, "a b c"),
        ("a-c,x", None, "a b c x"),
        ("a-c", ["a-c"], "a-c"),
        ("(0,1)", None, "(0,1)"),
        (",", None, ","),
        ("²", None, "²"),
        ("a/b", None, "a/b"),
    ],
)
def test_the_symbols_on_an_edge(read, label, alphabet, symbols):
    text = f'digraph {{ {START} e [shape=doublecircle]; e -> e [label="{label}"] }}'
    assert read(text, alphabet).alphabet == tuple(symbols.split())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            DOT.replace("shape=doublecircle", "color=green"),
            "nothing in it says which states accept",
        ),
        (DOT.replace(START, ""), "no states are marked as the start"),
        (DOT.replace(START, START + "init -> o;"), "2 states are marked as the start"),
        (DOT.replace("e -> o [label=1]", "e -> o [label=0]"), "'e' has two edges for '0'"),
        (DOT.replace("e -> o [label=1]", "e -> o"), "reads no symbol"),
        (DOT.replace("label=1", "label=ε"), "reads no symbol"),
        (f'digraph {{ {START} e [label="e|a"]; o [label="o|b"]; {EDGES} }}', "output 'a' does not"),
        (f'digraph {{ {START} e -> e [label="0/2"] }}', "output '2' does not"),
        (DOT[:-3], "not valid Graphviz"),
        ("graph { a -- b }", "digraph"),
    ],
)
def test_a_drawing_that_says_no_language_is_refused(read, text, message):
    with pytest.raises(InputError, match=rf"a\.dot: .*{message}"):
        read(text)
    assert read(DOT) == PARITY


@pytest.mark.parametrize("make", [generate_random_moore_machine, generate_random_mealy_machine])
@given(string=st.lists(st.integers(0, 2), min_size=1))
def test_aalpys_machines_accept_by_their_last_output(tmp_path_factory, make, string):
    machine, path = make(5, [0, 1, 2], [False, True]), tmp_path_factory.getbasetemp() / "m.dot"
    path.write_text(str(machine))
    last = machine.execute_sequence(machine.initial_state, string)[-1]
    assert resolve(path).automaton.accepts(string) == last


def test_a_symbol_that_would_not_read_back_is_not_written_to_dot(tmp_path):
    with pytest.raises(InputError, match="cannot hold the symbol 'ε'"):
        write_automaton(tmp_path / "a.dot", resolve("regex:ε*", "εa").automaton)


def test_openfst_text(read):
    acceptor = "0 0 0\n0 1 1\n1 1 0\n1 0 1\n1\n"
    weighted = "".join(f"{line} 0.0\n" for line in acceptor.splitlines())
    assert read(acceptor, ending=".att") == read(weighted, ending=".att") == PARITY
    for text, message in (
        ("0 1 a b\n1", "an output"),
        ("0 1 <eps>\n1", "no symbol"),
        ("0 0 a", "accept"),
    ):
        with pytest.raises(InputError, match=message):
            read(text, ending=".att")


@pytest.mark.parametrize(
    ("text", "symbols"),
    [
        ("a-d", "a b c d"),
        ("a-c0-1_", "a b c 0 1 _"),
        ("<pad> a-b", "<pad> a b"),
        ("8-11", "8 9 10 11"),
        ("+-*", "+ - *"),
        ("a - z", "a - z"),
        (["a-z"], "a-z"),
    ],
)
def test_ranges_in_an_alphabet(text, symbols):
    assert split_symbols(text) == tuple(symbols.split())


def test_a_label_after_a_tab_is_no_part_of_the_string():
    def labels(text):
        return [int(PARITY.accepts(one)) for one in parse_lines(text, "a", PARITY)]

    assert labels((CASES / "labelled-strings.txt").read_text()) == [0, 1]
    assert labels("0110\t1\n0 1 0\t1\n\t0\n\n") == [0, 1, 0]
    assert labels("0\t1\t1\n1\t0\n") == [0, 1]
    for unclear in "0\t1\n1\t1\n", "011\t1\n010\t\t1\n":
        with pytest.raises(InputError, match="not clear whether its tabs"):
            labels(unclear)


def test_blank_lines_after_flares_strings_change_nothing(shared_data, tmp_path):
    shutil.copytree(shared_data / "flare/parity", tmp_path / "a", copy_function=shutil.copyfile)
    for path in tmp_path.rglob("*.t*"):
        path.write_text(path.read_text() + "\n \n")
    clean = read_flare(shared_data / "flare/parity", named("parity"))
    assert read_flare(tmp_path / "a", named("parity")) == clean
