import itertools
import json
import re

import pytest
from aalpy.utils import generate_random_dfa, load_automaton_from_file
from hypothesis import given, settings
from hypothesis import strategies as st

from statewise.languages.alphabets import split_symbols
from statewise.languages.automaton_files import write_automaton
from statewise.languages.catalogue import CATALOGUE, named
from statewise.languages.flare import read_flare
from statewise.languages.resolver import resolve
from statewise.languages.splits import recognition_splits
from statewise.support.errors import InputError

ALPHABET = "a&+"  # & and + are operators in some syntaxes
atoms = st.sampled_from(["a", "&", r"\+", ".", "[a+]", "[^a]", r"\w", r"\d", "()"])
patterns = st.recursive(
    atoms,
    lambda inner: st.one_of(
        st.tuples(inner, inner).map("".join),
        st.tuples(inner, inner).map("(?:{0[0]}|{0[1]})".format),
        inner.map("({}|)".format),
        st.tuples(inner, st.sampled_from(["*", "+", "?", "*?", "{2}", "{0}", "{1,3}", "{2,}"])).map(
            "({0[0]}){0[1]}".format
        ),
    ),
    max_leaves=6,
)
PARITY = {
    "alphabet": [0, 1],
    "start": "even",
    "accepting": ["odd"],
    "transitions": {"even": {"0": "even", "1": "odd"}, "odd": {"0": "odd", "1": "even"}},
}


@settings(max_examples=200)
@given(pattern=patterns)
def test_a_regex_means_what_it_means_to_python(pattern):
    automaton = resolve(f"regex:^{pattern}$", ALPHABET).automaton
    for length in range(5):
        for string in itertools.product(range(3), repeat=length):
            assert automaton.accepts(string) == bool(re.fullmatch(pattern, automaton.spell(string)))


def test_a_counted_repeat_over_a_range():
    assert len(resolve("regex:[a-z0-9]{8,20}", "a-z0-9").automaton.accepting) == 22


def test_equal_languages_have_equal_automata():
    assert resolve("regex:0*1(0|10*1)*", "0,1").automaton == named("parity").automaton


@pytest.mark.parametrize(
    ("source", "alphabet", "message"),
    [
        ("regex:1*", None, "needs an alphabet"),
        ("regex:(1", "01", "not a valid regular expression: missing"),
        ("regex:12", "01", "'2' is not in the alphabet"),
        (r"regex:(1)\1", "01", "backreferences"),
        ("regex:(?=1)1", "01", "lookarounds"),
        ("regex:.*1.{20}", "01", "limit of 2,000 states"),
        ("regex:((1{900}){900}){900}", "01", "passes 1,000 symbols"),
        ("regex:" + "(" * 400 + "1" + ")*" * 400, "01", "nested too deeply"),
        ("regex:" + "(" * 9999, "01", "nested too deeply"),
        ("regex:(){99999999}", "01", "passes 1,000 symbols"),
        ("regex:1", "z-a", "the range z-a must rise"),
        ("regex:1", "011", "'1' twice"),
        ("regex:a", "a bc", "single characters"),
        ("parity", "ab", "the alphabet of parity is 0 1"),
    ],
)
def test_a_faulty_language_is_refused(source, alphabet, message):
    with pytest.raises(InputError, match=message):
        resolve(source, alphabet)


@pytest.mark.parametrize("text", ["10", "1,0", "1 0", "1, 0", ["1", "0"]])
def test_an_alphabet_keeps_its_order(text):
    assert split_symbols(text) == ("1", "0")
    assert resolve("first", text).automaton.accepts((0, 1))


@pytest.mark.parametrize("suffix", [".json", ".dot"])
@pytest.mark.parametrize("name", CATALOGUE)
def test_automaton_files_read_back(tmp_path, name, suffix):
    write_automaton(tmp_path / f"language{suffix}", named(name).automaton)
    assert resolve(tmp_path / f"language{suffix}").automaton == named(name).automaton


def test_dot_files_pass_to_and_from_aalpy(tmp_path):
    theirs = generate_random_dfa(6, [0, 1], num_accepting_states=2)
    theirs.save(str(tmp_path / "theirs"))
    write_automaton(tmp_path / "ours.dot", resolve(tmp_path / "theirs.dot").automaton)
    again = load_automaton_from_file(tmp_path / "ours.dot", "dfa")
    for string in itertools.product((0, 1), repeat=8):
        assert again.execute_sequence(again.initial_state, string) == theirs.execute_sequence(
            theirs.initial_state, string
        )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"start": "even"', '"start": "evn"', "'evn' has no entry"),
        ('"1": "odd"', '"2": "odd"', "'2', in state 'even', is not in the alphabet"),
        ('"1": "odd"', '"0": "odd"', "'0' is given twice"),
        ('"accepting"', '"final"', "final: Extra inputs"),
        ('"start"', '"version": 3, "start"', "version"),
        ("}}}", "}}", "line 1 is not valid JSON"),
    ],
)
def test_a_faulty_dfa_file_is_refused(tmp_path, old, new, message):
    (tmp_path / "a.json").write_text(json.dumps(PARITY))
    assert resolve(tmp_path / "a.json").automaton == named("parity").automaton
    (tmp_path / "a.json").write_text(json.dumps(PARITY).replace(old, new))
    with pytest.raises(InputError, match=rf"a\.json: .*{message}"):
        resolve(tmp_path / "a.json")


@pytest.mark.parametrize("pattern", ["(01)*", "0110", "(..)*", "1{3,9}", ".{2,}|1"])
def test_a_language_with_gaps_still_gives_both_classes_to_train_on(pattern):
    splits = recognition_splits(resolve(f"regex:{pattern}", "01"), (12, 40), (20, 6), seed=0)
    assert {item.label for item in splits.train} == {0, 1}
    assert splits.validation
    assert splits.test


@pytest.mark.parametrize(("pattern", "lacks"), [(".*", "non-member"), ("1{30}", "member")])
def test_a_language_with_nothing_to_learn_is_refused(pattern, lacks):
    with pytest.raises(InputError, match=f"has no {lacks} of length 1 to 12"):
        recognition_splits(resolve(f"regex:{pattern}", "01"), (12, 40), (20, 6), seed=0)


def test_a_flare_folder_of_another_language_is_refused(shared_data):
    assert len(read_flare(shared_data / "flare/first", named("first")).train) > 9000
    with pytest.raises(
        InputError, match=r"labels\.txt, line 1: the label is '1', but parity gives 0"
    ):
        read_flare(shared_data / "flare/first", named("parity"))
