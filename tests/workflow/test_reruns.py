"""What runs again, and what does not, through the real Snakemake and DVC."""

import json
import re
import shutil
import sqlite3

import pytest
from helpers import ROOT, Project, need, read_rows

PARITY = """
parity:
  grids: {a: {hidden: [2], seeds: 3}}
  training: {steps: 300, learning_rate: 0.03}
  strings: {test_length: 20, test_strings: 20}
verification: {steps: 100000}
"""
UDPOS = """
tagging:
  training: {train_sentences: 200, embedding: 8}
  grids: {a: {recipes: [historical], hidden: [8], seeds: 1, epochs: 1}}
"""


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project", PARITY)


def reported(project):
    return [row["run_id"] for row in read_rows(project / "reports/runs.csv")]


def test_a_faulty_study_starts_no_job(project):
    project.edit("params.yaml", "steps", "stpes")
    refusal = project.make(status=2)
    assert "params.yaml: parity.training.stpes: unknown key" in refusal.stderr
    assert "Traceback" not in refusal.stderr
    assert not (project / "data").exists()


def test_never_stale_and_never_wasteful(project):
    project.make()
    first, trained = reported(project), project.trained()

    # None of these decides a result.
    for path in project.folder.glob("data/default/*/*"):
        path.touch()
    project.edit(
        "src/statewise/reporting/sections/parity.py", 'Learned parity"', 'Parity, learned"'
    )
    project.edit("params.yaml", "seeds: 3", "seeds: 4")
    (project / "mlflow.db").unlink()
    project.make()
    assert project.trained() == trained
    assert reported(project)[:-1] == first
    assert "Parity, learned" in (project / "reports/index.html").read_text()
    assert sqlite3.connect(project / "mlflow.db").execute(
        "select count(*) from runs"
    ).fetchone() == (4,)

    project.edit("params.yaml", "0.03", "0.02")
    project.make()
    assert not set(reported(project)) & set(first)

    # Back to the first study, with no memory of it but the runs.
    trained = project.trained()
    project.write("params.yaml", PARITY)
    shutil.rmtree(project / ".snakemake")
    shutil.rmtree(project / "data")
    project.make()
    assert reported(project) == first
    assert project.trained() == trained

    removed = project.call("statewise", "prune").stdout.replace("models/default/", "").split()
    assert len(removed) == 2  # the other learning rate's runs, and their verdicts
    assert {*project.trained()} == set(trained) - set(removed)
    assert first[0].startswith(*project.trained())

    project.edit("src/statewise/verification/cover.py", "OVERSHOOT = 0.05", "OVERSHOOT = 0.06")
    planned = project.make("reports/all", "--dry-run").stdout
    assert re.search(r"^give_verdicts +1$", planned, re.M)
    assert not re.search(r"^train_parity +1$", planned, re.M)
    project.edit("src/statewise/experiments/parity.py", "zeros_", "ones_")
    assert re.search(r"^train_parity +1$", project.make("reports/all", "--dry-run").stdout, re.M)


def test_without_udpos_the_rest_finishes_and_one_message_says_what_to_do(shared_data, project):
    project.write("params.yaml", PARITY + UDPOS)
    failed = project.make(status=1)
    assert (failed.stdout + failed.stderr).count("Put en-ud-v2.zip") == 1
    assert len(reported(project)) == 3
    assert "This report is incomplete" in (project / "reports/index.html").read_text()

    trained = project.trained()
    (project / "data/raw").mkdir(exist_ok=True)
    shutil.copy(shared_data / "en-ud-v2.zip", project / "data/raw")
    project.make()
    assert trained.items() <= project.trained().items()
    rows = [row for row in read_rows(project / "reports/runs.csv") if row["task"] == "udpos"]
    assert [(row["recipe"], row["test_tokens"]) for row in rows] == [
        ("most-frequent-tag", "25097"),
        ("historical", "25097"),
    ]
    assert "This report is incomplete" not in (project / "reports/index.html").read_text()


def test_dvc_and_snakemake_share_their_runs(project):
    project.write("params.yaml", PARITY + UDPOS.replace("tagging:", "tagging:\n  corpus: sample"))
    shutil.copytree(ROOT / ".dvc", project / ".dvc", ignore=shutil.ignore_patterns("cache", "tmp"))
    project.commit()
    project.call("dvc", "repro")
    project.commit()
    trained = project.trained()
    assert len(trained) == 3
    project.make()
    assert project.trained() == trained
    assert json.loads(project.call("dvc", "status", "--json").stdout) == {}
    assert "parity.perfect_share.lstm-h2" in project.call("dvc", "metrics", "show").stdout
    plots = json.loads(project.call("dvc", "plots", "show", "--json").stdout)["data"]
    assert len(plots["parity"][0]["content"]["data"]["values"]) == 20
    assert plots["tagger-loss"][0]["content"]["data"]["values"][0]["group"] == "historical"

    project.edit("params.yaml", "seeds: 3", "seeds: 17")
    assert "parity.grids.a.seeds" in project.call("dvc", "params", "diff").stdout
    project.make()
    assert len(trained := project.trained()) == 4
    project.call("dvc", "repro")
    assert project.trained() == trained
    assert len(reported(project)) == 19


def test_conda_environments_give_the_same_results(project):
    need(shutil.which("conda"), "needs conda on PATH")
    project.make()
    plain = (project / "reports/runs.csv").read_text()
    for made in "data", "models", "reports", ".snakemake":
        shutil.rmtree(project / made)
    done = project.make("reports/all", "--sdm", "conda")
    assert "Activating conda environment" in done.stdout + done.stderr
    assert (project / "reports/runs.csv").read_text() == plain


def test_the_example_of_a_users_own_language(project):
    example = (ROOT / "studies/own-language.yaml").read_text()
    project.write(
        "studies/mine.yaml",
        example.replace("[rnn, gru, lstm], hidden: [4, 8]", "[rnn], hidden: [4]"),
    )
    project.make("reports/mine/all")
    rows = read_rows(project / "reports/mine/runs.csv")
    assert {row["task"] for row in rows} == {"third-from-last"}
    assert "proved" in {row["verdict"] for row in rows}
    project.edit("studies/mine.yaml", "{2}", "{2")
    assert "'{' is not in the alphabet" in project.make("reports/mine/all", status=2).stderr
