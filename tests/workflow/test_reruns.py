"""What runs again, and what does not, through the real Snakemake."""

import re
import shutil

import pytest
from helpers import PARITY, ROOT, TAGGING, Project, read_rows

from statewise.tagging.corpora.columns import write_corpus
from statewise.tagging.corpora.sample import sample_corpus

UDPOS = """
tagging:
  training: {train_sentences: 200, embedding: 8}
  grids: {a: {recipes: [historical], hidden: [8], seeds: 1, epochs: 1}}
"""


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project", PARITY)


def test_a_faulty_study_starts_no_job(project):
    project.edit("params.yaml", "steps", "stpes")
    refusal = project.make(status=2)
    assert "params.yaml: parity.training.stpes: unknown key" in refusal.stderr
    assert "Traceback" not in refusal.stderr
    assert not (project / "data").exists()


@pytest.mark.long("a minute")
def test_never_stale_and_never_wasteful(project):
    project.make()
    first, trained = project.reported(), project.trained()

    # None of these decides a result.
    for path in project.folder.glob("data/default/*/*"):
        path.touch()
    project.edit(
        "src/statewise/experiments/parity/report.py", 'Learned parity"', 'Parity, learned"'
    )
    project.edit("params.yaml", "seeds: 3", "seeds: 4")
    (project / "mlflow.db").unlink()
    project.make()
    assert project.trained() == trained
    assert project.reported()[:-1] == first
    assert "Parity, learned" in (project / "reports/index.html").read_text()
    assert project.tracked() == project.reported()

    project.edit("params.yaml", "0.03", "0.02")
    project.make()
    assert not set(project.reported()) & set(first)

    # Back to the first study, with no memory of it but the runs.
    trained = project.trained()
    project.write("params.yaml", PARITY)
    shutil.rmtree(project / ".snakemake")
    shutil.rmtree(project / "data")
    project.make()
    assert project.reported() == first
    assert project.trained() == trained

    removed = project.call("statewise", "prune").stdout.replace("models/default/", "").split()
    assert len(removed) == 2  # the other learning rate's runs, and their verdicts
    assert {*project.trained()} == set(trained) - set(removed)
    assert first[0].startswith(*project.trained())

    project.edit(
        "src/statewise/verification/prove/cover.py", "MOST_NODES = 200", "MOST_NODES = 300"
    )
    planned = project.make("reports/all", "--dry-run").stdout
    assert re.search(r"^give_verdicts +1$", planned, re.M)
    assert not re.search(r"^train_parity +1$", planned, re.M)
    project.edit("src/statewise/training/recognisers.py", "zeros_", "ones_")
    assert re.search(r"^train_parity +1$", project.make("reports/all", "--dry-run").stdout, re.M)


@pytest.mark.long("UDPOS")
def test_without_udpos_the_rest_finishes_and_one_message_says_what_to_do(shared_data, project):
    project.write("params.yaml", PARITY + UDPOS)
    (project / "data/raw").mkdir(parents=True)
    (project / "data/raw/en-ud-v2.zip").write_bytes(
        (shared_data / "en-ud-v2.zip").read_bytes()[:999]
    )
    failed = project.make(status=1)
    assert "data/raw/en-ud-v2.zip has the wrong checksum" in failed.stderr
    assert (failed.stdout + failed.stderr).count("Put en-ud-v2.zip") == 1
    assert len(project.reported()) == 3
    assert "This report is incomplete" in (project / "reports/index.html").read_text()

    trained = project.trained()
    shutil.copy(shared_data / "en-ud-v2.zip", project / "data/raw")
    project.make()
    assert trained.items() <= project.trained().items()
    rows = [row for row in read_rows(project / "reports/runs.csv") if row["task"] == "udpos"]
    assert [(row["recipe"], row["test_tokens"]) for row in rows] == [
        ("most-frequent-tag", "25097"),
        ("historical", "25097"),
    ]
    assert "This report is incomplete" not in (project / "reports/index.html").read_text()


@pytest.mark.long("half a minute")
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


@pytest.mark.long("a minute")
def test_a_users_own_corpus_gets_the_report_and_a_change_to_it_is_seen(project):
    corpus = sample_corpus()
    risky = [
        one._replace(words=("<script>", *one.words[1:]), tags=("=<b>",) * len(one.tags))
        for one in corpus.test
    ]
    write_corpus(project / "inputs/my $(files)", corpus._replace(test=risky))
    files = ", ".join(f"{split}: inputs/my $(files)/{split}.tsv" for split in corpus._fields)
    study = TAGGING.replace("sample", f"{{name: mine, {files}}}")
    project.write("params.yaml", PARITY + study.replace("[fast]", "[fast, corrected]"))
    project.make()
    rows = [row for row in read_rows(project / "reports/runs.csv") if row["task"] == "mine"]
    assert [row["recipe"] for row in rows] == ["most-frequent-tag", "fast", "corrected"]
    page = (project / "reports/index.html").read_text()
    assert "=&lt;b&gt; (not in training)" in page
    assert "&lt;script&gt;" in page
    assert "<script>" not in page

    before = project.trained()
    project.edit("inputs/my $(files)/train.tsv", "baker", "butcher")
    project.make()
    again = set(project.trained().items()) - set(before.items())
    assert sorted(name.split("-")[0] for name, _ in again) == ["baseline", "tagger", "tagger"]


EXPERIMENT = {
    "__init__.py": "",
    "settings.py": """
from statewise.experiments.settings import Job
class CountJob(Job):
    kind: str = "count"
    up_to: int
""",
    "jobs.py": """
from statewise.experiments.count.settings import CountJob
from statewise.experiments.experiment import Experiment, Request, Rule
RULE = Rule("count_up", "count", lambda job: 0)
EXPERIMENT = Experiment("count", int, [RULE], lambda n, _: [Request(CountJob(up_to=n))])
""",
    "run.py": """
from statewise.experiments.results import Results, Run
def run(job, data, out):
    return Results([Run("count", "sum", "", {"test_accuracy": 1 / job.up_to})])
""",
    "report.py": """
from statewise.reporting.parts import Section
def sections(outcome):
    return [Section("count", "Counting up", "", []) for run in outcome.of("count")]
""",
}


@pytest.mark.long("half a minute")
def test_every_way_to_extend_statewise(project):
    page = (ROOT / "docs/extending.md").read_text()
    blocks = dict(re.findall(r"`(\S+)`:\n\n```\w+\n(.*?)```", page, re.S))
    assert len(blocks) == 3
    own = blocks["inputs/mine.py"]
    blocks["src/statewise/networks/wirings/both_ways.py"] = own + "Network = Bidirectional"
    blocks["src/statewise/tasks/peek.py"] = (
        own + "SYMBOLS, ANSWERS, draw = Peek.SYMBOLS, Peek.ANSWERS, Peek().draw"
    )
    more = "    more: {wirings: [both-ways], tasks: [peek], cells: [relu], hidden: [8], seeds: 1}\n"
    study = blocks["studies/mine.yaml"].replace("  training", more + "  training")
    blocks["studies/mine.yaml"] = study + "count: 4"
    (project / "src/statewise/experiments/count").mkdir()
    blocks |= {f"src/statewise/experiments/count/{name}": one for name, one in EXPERIMENT.items()}
    for name, content in blocks.items():
        project.write(name, content)
    project.edit("src/statewise/experiments/catalogue.py", '"context",', '"context", "count",')
    project.make("reports/mine/index.html")
    rows = read_rows(project / "reports/mine/runs.csv")
    accuracy = {row["recipe"]: float(row["test_accuracy"]) for row in rows}
    assert min(accuracy["inputs/mine.py:Bidirectional"], accuracy["both-ways"]) > 0.95
    assert accuracy["many-to-many"] < 0.5
    assert accuracy["sum"] == 0.25
    page = (project / "reports/mine/index.html").read_text()
    assert "Counting up" in page
    assert "ReLU RNN" in page

    project.write("inputs/beside.py", "")
    project.write("inputs/mine.py", own + "import beside")
    named = [project.make("reports/mine/all", "--dry-run").stdout]
    project.write("inputs/beside.py", "EDITED = True")
    named.append(project.make("reports/mine/all", "--dry-run").stdout)
    first, second = (set(re.findall(r"output: (\S+/wiring-\S+)", one)) for one in named)
    assert len(first) == len(second - first) == 2
