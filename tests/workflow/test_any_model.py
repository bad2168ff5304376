"""One study of mixers and a user's class, on a group and on a language of the user's own."""

import shutil

import pytest
from helpers import ROOT, Project, read_rows

STUDY = """
recognition:
  s3:
    grids: {a: {cells: [gru], hidden: [8], seeds: 2, layers: 1}}
    training: {steps: 300, learning_rate: [0.00001, 0.03]}
    strings: &few {train_length: 6, test_length: 9, train_per_length: 20, test_per_length: 4}
  first:
    grids: {a: {cells: [diagonal, inputs/models.py:Elman], hidden: [4], seeds: 1, layers: 2}}
    training: {steps: 60, learning_rate: 0.03, batch_size: 16}
    strings: *few
  mine:
    language: inputs/mine.py
    grids: {a: {cells: [transformer], hidden: [4], seeds: 1}}
    training: {steps: 10}
    strings: *few
verification: {steps: 100000}
repair: {share: 0.5, tasks: [s3], steps: 100000}
"""
LANGUAGE = """
ALPHABET = "ab"
accepts = lambda symbols: symbols.count("a") == 2 * symbols.count("b")
sample = lambda rng, n: None if n % 3 else rng.sample("aab" * (n // 3), n)
"""


@pytest.mark.long("a minute")
def test_each_model_gets_a_verdict_and_only_the_chosen_setting_counts(tmp_path):
    project = Project(tmp_path, STUDY)
    project.write("inputs/mine.py", LANGUAGE)
    shutil.copy(ROOT / "examples/models.py", project / "inputs")
    project.make("reports/all")
    rows = read_rows(project / "reports/runs.csv")
    assert [(row["task"], row["cell"]) for row in rows] == [
        *[("s3", "gru")] * 2,
        ("first", "diagonal"),
        ("first", "inputs/models.py:Elman"),
        ("mine", "transformer"),
    ]
    assert all(row["verdict"] in ("proved", "refuted", "unknown") for row in rows)
    assert all(float(row["train_accuracy"]) > 0.8 for row in rows[:2])
    page = (project / "reports/index.html").read_text()
    assert "learning_rate 1e-05" in page
    assert "2-layer diagonal" in page
    overview = read_rows(project / "reports/tables/overview.csv")
    assert [round(float(row["chance"]), 2) for row in overview] == [0.17, 0.5, 0.5, 0.5]
    assert len(read_rows(project / "reports/tables/repairs.csv")) == 1

    project.write("inputs/mine.py", LANGUAGE.replace('"aab"', '"aba"'))
    planned = project.call("snakemake", "-n", "reports/all")
    assert "recognition-mine" in planned.stdout + planned.stderr
    assert "train_recognition" in planned.stdout + planned.stderr
    assert "output: models/default/recognition-first" not in planned.stdout + planned.stderr
