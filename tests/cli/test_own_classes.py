"""`--module`, on every command that takes a network."""

import json

import pytest
import torch
from helpers import call
from networks_by_hand import of_automaton

import statewise
from statewise.languages.catalogue import named
from statewise.languages.resolver import resolve

SOURCE = """
import torch
from torch import nn
from layers import make_head

class Net(nn.Module):
    def __init__(self, hidden):
        super().__init__()
        print("built")
        self.rnn, self.head = nn.RNN(2, hidden), make_head(hidden)
        self.h0 = nn.Parameter(torch.zeros(hidden))

    def forward(self, x):
        return 2 * self.head(self.rnn(x, self.h0.expand(1, x.size(1), -1))[0]).tanh()
"""


@pytest.fixture(autouse=True)
def _a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "code").mkdir()
    (tmp_path / "code/net.py").write_text(SOURCE)
    (tmp_path / "code/layers.py").write_text(
        "import torch\nmake_head = lambda units: torch.nn.Linear(units, 1)"
    )
    (tmp_path / "code/broken.py").write_text("import absent_package")
    torch.save({"model": of_automaton(named("parity").automaton), "epoch": 3}, "net.pt")


def test_verify_check_extract_and_trace(tmp_path):
    def run(*arguments):
        own = "--module", "code/net.py:Net", "--module-args", '{"hidden": 4}', "--language"
        return call("statewise", *arguments, *own, "parity").stdout

    line = json.loads(run("verify", "net.pt", "--json", "--seconds", "60"))
    assert (line["verdict"], line["subject"]) == ("proved", "the module")
    assert "holds, for the module" in run("check", line["certificate"], "net.pt")
    run("extract", "net.pt", "--out", "learned.json", "--seconds", "60")
    assert resolve("learned.json").automaton == named("parity").automaton
    assert "rightly accepts" in run("trace", "net.pt", "0100", "--out", "trace.json")
    states = json.loads((tmp_path / "trace.json").read_text())["signals"]["hidden state"]
    assert [[value > 0 for value in unit].count(True) for unit in states] == [1, 0, 2, 1]


def test_repair_keeps_the_checkpoints_layout_and_replaces_nothing(tmp_path):
    content = torch.load("net.pt")
    content["model"]["head.bias"] += 6
    torch.save(content, "wrong.pt")
    old = (tmp_path / "wrong.pt").read_bytes()
    own = "--module", "code/net.py:Net", "--module-args", '{"hidden": 4}', "--language", "parity"
    done = call("statewise", "repair", "wrong.pt", "--out", "new/right.pt", "--json", *own)
    line, new = json.loads(done.stdout), torch.load("new/right.pt")
    assert (line["verdict"], line["before"]["verdict"]) == ("proved", "refuted")
    assert "attempt 1" in done.stderr
    assert "after: proved" in (tmp_path / line["figure"]).read_text()
    assert (new["epoch"], [*new["model"]]) == (3, [*content["model"]])
    assert 0 < line["moved"] < 0.3
    call("statewise", "check", line["certificate"], line["model"], *own)
    refused = call("statewise", "repair", "wrong.pt", "--out", "wrong.pt", *own, status=2)
    assert "is there already" in refused.stderr
    assert (tmp_path / "wrong.pt").read_bytes() == old


@pytest.mark.parametrize(
    ("module", "arguments", "cause"),
    [
        ("code/absent.py:Net", {}, "absent.py"),
        ("code/broken.py:Net", {}, "absent_package"),
        ("code/net.py:Other", {}, "Other"),
        ("code/net.py:Net", {}, "could not be built.*hidden.*--module-args"),
        ("code/net.py:Net", {"hidden": 5}, r"h0 is \[4\] and not \[5\]"),
        ("code/layers.py:make_head", {"units": 3}, "does not fit the module"),
    ],
)
def test_a_class_that_does_not_load_is_refused_with_the_cause(module, arguments, cause):
    with pytest.raises(statewise.InputError, match=cause):
        statewise.verify("net.pt", "parity", module=module, module_args=arguments)
