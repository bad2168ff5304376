import json
from xml.etree import ElementTree

import pytest
from helpers import call
from networks_by_hand import of_automaton, upset_by_ones
from safetensors.torch import save_file

from statewise.experiments.handset.run import handset_network
from statewise.languages.catalogue import named
from statewise.languages.resolver import resolve


@pytest.fixture
def statewise(tmp_path):
    save_file(handset_network().state_dict(), tmp_path / "right.safetensors")
    save_file(upset_by_ones(40), tmp_path / "wrong.safetensors")
    return lambda *arguments, status=0: call("statewise", *arguments, cwd=tmp_path, status=status)


def test_verify_then_check(statewise, tmp_path):
    whole = (tmp_path / "right.safetensors").read_bytes()
    (tmp_path / "cut.safetensors").write_bytes(whole[:-9])
    models = [f"{name}.safetensors" for name in ("cut", "right", "absent", "wrong")]
    done = statewise("verify", *models, "--language", "parity", "--json", status=2)
    cut, right, absent, wrong = lines = list(map(json.loads, done.stdout.splitlines()))
    assert [(line["model"], line["verdict"]) for line in lines] == list(
        zip(models, ["error", "proved", "error", "refuted"], strict=True)
    )
    assert "cut off" in cut["error"]
    assert "No such file" in absent["error"]
    assert (right["counterexample"], wrong["certificate"], set(wrong["counterexample"])) == (
        None,
        None,
        {"1"},
    )

    statewise("check", right["certificate"], "right.safetensors", "--language", "parity")
    statewise("check", right["certificate"], "wrong.safetensors", "--language", "parity", status=1)
    statewise("check", right["certificate"], "right.safetensors", "--language", "reber", status=1)
    statewise("check", "right.safetensors", "right.safetensors", "--language", "parity", status=2)


def test_a_verdict_in_words_states_its_assumptions(statewise):
    right = statewise(
        "verify", "right.safetensors", "--language", "regex:0*1(0|10*1)*", "--alphabet", "01"
    )
    assert "proved, for the network as read (LSTM, 1 × 1 units, index inputs)\n" in right.stdout
    assert "0 → 0, 1 → 1" in right.stdout
    assert "rightly rejects the empty string" in right.stdout
    assert (
        "(1)×" in statewise("verify", "wrong.safetensors", "--language", "parity", status=1).stdout
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--language", "regex:1*"], "needs an alphabet"),
        (["--language", "parity", "--seconds", "0"], "positive number of seconds"),
        (["--language", "parity", "--start", "^"], "--start '^' must be one of --inputs"),
        (["--language", "absent.json"], "absent.json: No such file"),
    ],
)
def test_bad_options_exit_2_with_one_line(statewise, options, cause):
    [line] = statewise("verify", "right.safetensors", *options, status=2).stderr.splitlines()
    assert cause in line


def test_extract(statewise, tmp_path):
    save_file(of_automaton(named("tomita-4").automaton), tmp_path / "four.safetensors")
    extract = "extract", "four.safetensors", "--seconds", "60", "--language"
    assert "on which they differ: 0 0 0" in statewise(*extract, "tomita-7", "--out", "a.svg").stdout
    assert "the language" in (tmp_path / "a.svg").read_text()
    assert "are equivalent" in statewise(*extract, "tomita-4", "--out", "a.dot").stdout
    assert resolve(tmp_path / "a.dot").automaton == named("tomita-4").automaton
    failed = statewise(*extract, "tomita-4", "--out", "b.json", "--most-states", "2", status=1)
    assert "no small automaton" in failed.stdout
    assert not (tmp_path / "b.json").exists()


def test_a_control_character_in_a_symbol_leaves_a_figure_that_opens(statewise, tmp_path):
    language = "--language", "regex:.*\x01", "--alphabet", "\x01<"
    statewise("trace", "right.safetensors", "<\x01", *language)
    assert "\\x01" in ElementTree.parse(tmp_path / "trace.svg").getroot().itertext()
