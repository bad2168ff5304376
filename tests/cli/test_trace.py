import json

import pytest
from helpers import call
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import save_file

from statewise.experiments.handset.run import handset_network
from statewise.languages.catalogue import named
from statewise.languages.minimal_pairs import minimal_pair_of


@pytest.fixture
def trace(tmp_path):
    save_file(handset_network().state_dict(), tmp_path / "unit.safetensors")
    command = "statewise", "trace", "unit.safetensors"
    return lambda *more, **options: call(
        *command, *more, "--language", "parity", cwd=tmp_path, **options
    )


def test_the_hand_set_unit_is_drawn_following_the_parity(trace, tmp_path):
    printed = trace("10110").stdout
    assert "rightly accepts" in printed
    assert "Unit 0" in printed
    assert "forget gate" in (tmp_path / "trace.svg").read_text()
    trace("1 0 1 1 0", "--out", "t.json")
    [hidden] = json.loads((tmp_path / "t.json").read_text())["signals"]["hidden state"]
    assert [value > 0.5 for value in hidden] == [True, True, False, True, True]


@pytest.mark.parametrize(("string", "message"), [("102", "'2'"), ("", "from 1 to")])
def test_a_bad_string_is_refused(trace, string, message):
    assert message in trace(string, status=2).stderr


@pytest.mark.parametrize("string", ["BTBTSXSETE", "BPBTSXSETE"])
def test_the_minimal_pair_of_an_embedded_reber_string_opens_with_the_other_branch(string):
    automaton = named("embedded-reber").automaton
    twin = automaton.spell(minimal_pair_of(automaton, automaton.parse(string))).replace(" ", "")
    assert {string, twin} == {"BTBTSXSETE", "BPBTSXSETE"}


@given(number=st.integers(1, 7), string=st.lists(st.integers(0, 1), min_size=1, max_size=9))
def test_a_twin_is_found_whenever_one_symbol_can_change_the_label(number, string):
    automaton = named(f"tomita-{number}").automaton
    near = [(*string[:i], 1 - string[i], *string[i + 1 :]) for i in range(len(string))]
    twins = [one for one in near if automaton.accepts(one) != automaton.accepts(string)]
    assert minimal_pair_of(automaton, tuple(string)) in (twins or [None])
