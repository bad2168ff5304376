"""Clones of one repository, through the real git, Snakemake and DVC."""

import json
import re
import shutil

import pytest
from helpers import PARITY, TINY, Project

pytestmark = pytest.mark.long("a few minutes")
EVERY_KIND = f"""{TINY}
memory:
  grids: {{a: {{tasks: [story], cells: [rnn], hidden: [4], seeds: 2, distances: [4]}}}}
  training: {{sequences: 160}}
  strings: {{test_strings: 50}}
wirings:
  grids: {{a: {{wirings: [encoder-decoder], tasks: [copy], cells: [gru], hidden: [8], seeds: 1}}}}
  training: {{steps: 20}}
  strings: {{test_per_length: 10}}
"""


def test_one_core_and_eight_give_the_same_bytes(tmp_path):
    origin = Project(tmp_path / "origin", EVERY_KIND)
    origin.commit()
    one, eight = origin.clone(tmp_path / "one"), origin.clone(tmp_path / "a path" / "with spaces")
    one.call("snakemake", "--cores", "1", "reports/index.html")
    eight.call("snakemake", "--cores", "8", "reports/index.html")
    assert len(one.results()) > 50
    assert one.results() == eight.results()


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    """Built with no remote, and then pushed to one."""
    folder = tmp_path_factory.mktemp("dvc")
    origin = Project(folder / "origin", TINY)
    origin.commit()
    origin.call("dvc", "repro")
    origin.call("dvc", "remote", "add", "--default", "team", folder / "remote")
    origin.commit()
    origin.call("dvc", "push")
    return origin


@pytest.fixture
def pulled(origin, tmp_path):
    clone = origin.clone(tmp_path / "clone")
    clone.call("dvc", "pull")
    return clone


def status(project):
    return json.loads(project.call("dvc", "status", "--json").stdout)


def test_after_a_pull_neither_tool_trains_and_mlflow_is_rebuilt(origin, pulled):
    trained = pulled.trained()
    assert "up to date" in pulled.call("dvc", "repro").stdout
    pulled.make()
    assert pulled.trained() == trained
    assert pulled.results() == origin.results()
    assert pulled.tracked() == sorted(pulled.reported()) == origin.tracked()

    (pulled / "studies").mkdir()
    pulled.write("studies/other.yaml", "handset: {length: 4}\nverification: null")
    pulled.make("reports/other/runs.csv")
    assert status(pulled) == {}

    assert "parity.perfect_share.lstm-h2" in pulled.call("dvc", "metrics", "show").stdout
    plots = json.loads(pulled.call("dvc", "plots", "show", "--json").stdout)["data"]
    assert len(plots["parity"][0]["content"]["data"]["values"]) == 20
    assert plots["tagger-loss"][0]["content"]["data"]["values"][0]["group"] == "fast"


@pytest.mark.parametrize(
    ("file", "old", "new", "rules"),
    [
        ("params.yaml", "seeds: 3", "seeds: 4", set()),
        ("params.yaml", "0.03", "0.02", {"train_parity"}),
        ("envs/pins.txt", "matplotlib==", "matplotlib==9", set()),
        ("envs/pins.txt", "numba==", "numba==9", {"train_parity", "train_tagger"}),
        ("src/statewise/tagging/loss.py", "1e-12", "1e-11", {"train_tagger"}),
        ("src/statewise/tagging/corpora/sample.txt", "baker/", "cook/", {"train_tagger"}),
    ],
)
def test_after_a_pull_a_change_reruns_just_what_depends_on_it(pulled, file, old, new, rules):
    pulled.edit(file, old, new)
    assert "train" in status(pulled)
    planned = set(re.findall(r"^(\w+) +\d+$", pulled.make("reports/all", "-n").stdout, re.M))
    assert planned & {"train_parity", "train_tagger"} == rules
    assert "write_report" in planned


def test_from_one_study_to_another_and_back(origin, pulled, tmp_path):
    first = pulled.results()
    pulled.edit("params.yaml", "steps: 300", "steps: 5")
    pulled.call("dvc", "repro")
    assert not {*pulled.reported()[:3]} & {*origin.reported()}
    assert "parity.training.steps" in pulled.call("dvc", "params", "diff").stdout
    assert "parity.verdicts" in pulled.call("dvc", "metrics", "diff").stdout
    pulled.commit()
    pulled.call("dvc", "push")

    fresh = pulled.clone(tmp_path / "fresh")
    fresh.call("dvc", "pull")
    trained = fresh.trained()
    fresh.write("params.yaml", TINY)
    fresh.make("reports/index.html")
    assert fresh.trained() == trained
    assert fresh.reported() == origin.reported()

    pulled.call("git", "checkout", "--quiet", "HEAD~")
    pulled.call("dvc", "checkout")
    assert pulled.results() == first
    assert status(pulled) == {}


def test_experiments_in_place_in_a_copy_and_from_a_queue(shared_data, tmp_path):
    project = Project(tmp_path / "project", PARITY)
    project.commit()
    project.call("dvc", "exp", "run", "--name", "here", "-S", "parity.training.steps=200")
    project.commit()

    # A copy lacks the ignored files, and must still find the download and the store.
    (project / "data/raw").mkdir()
    shutil.copy(shared_data / "en-ud-v2.zip", project / "data/raw")
    tagging = "+tagging={training:{train_sentences:64},grids:{a:{hidden:[4],seeds:1,epochs:1}}}"
    project.call("dvc", "exp", "run", "--temp", "--name", "copy", "-S", tagging)
    assert len(project.tracked()) == 3 + 2

    project.call(
        "dvc", "exp", "run", "--queue", "--name", "queued", "-S", "parity.training.steps=5"
    )
    project.call("dvc", "exp", "run", "--run-all")
    assert len(project.tracked()) == 3 + 2 + 3
    assert "udpos.test_accuracy" in project.call("dvc", "exp", "diff", "HEAD", "copy").stdout
    project.call("dvc", "exp", "apply", "queued")
    assert "steps: 5" in (project / "params.yaml").read_text()
    assert status(project) == {}
