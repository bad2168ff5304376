"""The quick study through Snakemake, then its files, its page and its MLflow store."""

import json
import shutil
from collections import defaultdict
from pathlib import Path

import pytest
from helpers import ROOT, Project, call, need, read_rows
from mlflow import MlflowClient
from playwright.sync_api import sync_playwright

from statewise import Tagger
from statewise.reporting.relocation import point_home

CLAIMS = (
    "handset gates learned capacity reber tagger padding gap garden context memory representable"
)

LIST_EXECUTED = """
import atexit, sys
@atexit.register
def _list():
    modules = (one for key, one in sys.modules.items() if key.startswith(("statewise", "__main")))
    print("executed:", *(one.__file__.rpartition("/src/")[2] for one in modules), file=sys.stderr)
"""
EDIT_EACH = """
import json, pathlib, sys
from statewise.workflow import sources
from statewise.workflow.plan import Plan
for name, jobs in json.load(sys.stdin).items():
    text = (path := pathlib.Path("src", name)).read_text()
    path.write_text(text + "EDITED = True")
    for cached in sources._read, sources.files_run_by, sources.source_digest:
        cached.cache_clear()
    plan = Plan.load("quick")
    assert not set(jobs) & {*plan.data, *plan.made}, name
    path.write_text(text)
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(
        tmp_path_factory.mktemp("quick") / "a folder", (ROOT / "params.yaml").read_text()
    )
    shutil.copy(ROOT / "studies/quick.yaml", project / "studies")
    project.write("src/sitecustomize.py", LIST_EXECUTED)
    project.commit()
    project.make("reports/quick/all")
    return project


def tracked(project):
    client = MlflowClient(f"sqlite:///{project / 'mlflow.db'}")
    experiment = client.get_experiment_by_name("statewise-quick").experiment_id
    return client, client.search_runs([experiment], max_results=1000)


def test_the_workflow_lints_clean(project):
    lint = project.call("snakemake", "--lint")
    assert "Congratulations" in lint.stdout + lint.stderr


def test_a_statement_in_any_file_that_a_job_executed_renames_it(project, tmp_path):
    jobs_of = defaultdict(list)
    for made in [*project.folder.glob("models/quick/*"), *project.folder.glob("data/quick/*")]:
        log = (project / f"logs/quick/{made.name}.log").read_text()
        for name in log.rpartition("executed:")[2].split():
            jobs_of[name].append(made.name)
    assert {"statewise/training/kernels/adam.py", "statewise/tasks/story.py"} < jobs_of.keys()
    copy = Project(tmp_path, "")
    shutil.copy(ROOT / "studies/quick.yaml", copy / "studies")
    copy.env["PYTHONPATH"] = "src"
    same = "from statewise.workflow.plan import Plan; print(*Plan.load('quick').made)"
    assert set(copy.call("python", "-c", same).stdout.split()) >= set(project.trained())
    copy.call("python", "-c", EDIT_EACH, text_in=json.dumps(jobs_of))


def test_runs_csv(project):
    rows = read_rows(project / "reports/quick/runs.csv")
    assert len({row["run_id"] for row in rows}) == len(rows)
    assert {row["task"] for row in rows} == {
        "parity",
        "embedded-reber",
        "embedded-reber-next-symbol",
        "sample",
        *("story", "recall", "copy", "reverse"),
    }
    assert all(
        0 <= float(row["test_accuracy"]) <= 1 and (project / row["model"]).exists() for row in rows
    )
    assert len([row for row in rows if row["recipe"] == "study"]) == 4 * 16


def test_every_recogniser_has_a_verdict_here_and_in_mlflow(project):
    rows = read_rows(project / "reports/quick/runs.csv")
    tags = {run.data.tags["statewise.run_id"]: run.data.tags for run in tracked(project)[1]}
    for row in rows:
        assert bool(row["verdict"]) == (row["task"] in ("parity", "embedded-reber"))
        assert tags[row["run_id"]].get("verdict", "") == row["verdict"]
        assert row["verdict"] != "proved" or row["test_accuracy"] == "1.0"
    proved = [row for row in rows if row["verdict"] == "proved"]
    assert proved[0]["recipe"] == "handset"
    project.call(
        "statewise", "check", proved[-1]["certificate"], proved[-1]["model"], "--language", "parity"
    )
    assert "is equivalent to the language" in (project / "reports/quick/index.html").read_text()


def test_a_repaired_network_is_kept_apart_from_the_trained_ones(project):
    [row] = read_rows(project / "reports/quick/tables/repairs.csv")
    assert (row["task"], row["hidden"], row["verdict"]) == ("parity", "8", "proved")
    project.call("statewise", "check", row["certificate"], row["model"], "--language", "parity")
    assert "models/quick/repair-" not in (project / "reports/quick/runs.csv").read_text()
    client, trained = tracked(project)
    assert "repaired" not in {run.data.params["recipe"] for run in trained}
    apart = client.get_experiment_by_name("statewise-quick (repaired)").experiment_id
    [run] = client.search_runs([apart])
    assert (run.data.tags["verdict"], run.data.metrics["moved"]) == ("proved", float(row["moved"]))


def test_claims_csv(project):
    claims = {row["id"]: row for row in read_rows(project / "reports/quick/claims.csv")}
    assert list(claims) == CLAIMS.split()
    assert claims["tagger"]["finding"] == claims["gap"]["finding"] == "not run"
    assert claims["tagger"]["measured"] == ""
    assert claims["memory"]["finding"] == "supported"
    assert float(claims["context"]["measured"]) > 0
    rows = read_rows(project / "reports/quick/runs.csv")
    perfect = [
        row["test_accuracy"] == "1.0"
        for row in rows
        if (row["recipe"], row["hidden"]) == ("study", "1")
    ]
    learned = claims["learned"]
    assert (
        float(learned["low"])
        < float(learned["measured"])
        == sum(perfect) / 16
        <= float(learned["high"])
    )
    metrics = json.loads((project / "reports/quick/metrics.json").read_text())
    assert metrics["claims"]["learned"] == float(learned["measured"])


def test_the_page_stands_alone_in_a_browser(project, tmp_path):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    need(chromium, "needs Chromium on PATH")
    alone = shutil.copy(project / "reports/quick/index.html", tmp_path / "alone.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        requests, complaints = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(alone.as_uri())
        assert [url for url in requests if not url.startswith("data:")] == [alone.as_uri()]
        assert not complaints
        assert page.locator("table").first.locator("tbody th").all_inner_texts() == CLAIMS.split()
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert len(widths) == len(list((project / "reports/quick/figures").glob("*.svg"))) > 10
        assert all(widths)
        assert "model-labelled sample" in page.locator("#tagging").inner_text()
        assert (
            project.call("git", "rev-parse", "HEAD").stdout.strip()
            in page.locator("#provenance").inner_text()
        )
        page.set_viewport_size({"width": 390, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_mlflow_has_every_run_with_its_record(project):
    client, runs = tracked(project)
    rows = {row["run_id"]: row for row in read_rows(project / "reports/quick/runs.csv")}
    accuracies = {
        run.data.tags["statewise.run_id"]: run.data.metrics["test_accuracy"] for run in runs
    }
    assert accuracies == {run_id: float(row["test_accuracy"]) for run_id, row in rows.items()}
    run = next(run for run in runs if run.data.params["recipe"] == "historical")
    assert {"seed", "commit", "data_sha256", "version.torch", "learning_rate"} <= set(
        run.data.params
    )
    parity = [run.data.params for run in runs if run.data.params["recipe"] == "study"]
    assert {one["strings.seed"] for one in parity} == {"0"} != {one["seed"] for one in parity}
    history = client.get_metric_history(run.info.run_id, "dev_word_loss")
    assert sorted(point.step for point in history) == list(range(1, 13))


def test_the_best_tagger_is_an_mlflow_model(project, tmp_path):
    rows = [row for row in read_rows(project / "reports/quick/runs.csv") if row["selected_epoch"]]
    best = Tagger.load(project / max(rows, key=lambda row: float(row["dev_accuracy"]))["model"])
    script = (
        "import json, mlflow, numpy, pandas\n"
        "model = mlflow.pyfunc.load_model('models:/statewise-quick-tagger@best')\n"
        "text, words = 'We walked.', ['We', 'walked', '.']\n"
        "inputs = [words], pandas.DataFrame({'text': [text]}), {'text': [text]}, {'text': text}\n"
        "inputs += *map(numpy.array, ([text], [[text]], [words], text)), [{'text': text}]\n"
        "print(json.dumps([one for given in inputs for one in model.predict(given)]))"
    )
    moved = project.folder.rename(tmp_path / "moved")
    try:
        store = {"MLFLOW_TRACKING_URI": f"sqlite:///{moved / 'mlflow.db'}"}
        printed = call("python", "-c", script, cwd=tmp_path, env=store).stdout
        copy = shutil.copy(moved / "mlflow.db", tmp_path)
    finally:
        moved.rename(project.folder)
    assert json.loads(printed) == [list(map(list, best.tag(["We", "walked", "."])))] * 9

    point_home(Path(copy))
    client = MlflowClient(*[f"sqlite:///{copy}"] * 2)
    where = client.get_model_version_download_uri("statewise-quick-tagger", "1")
    assert where.startswith((tmp_path / "mlruns").as_uri())
    assert not [*project.folder.glob("mlruns/**/*.pkl")]


def test_running_again_does_nothing_and_tracking_again_adds_nothing(project):
    again = project.make("reports/quick/all")
    assert "Nothing to be done" in again.stdout + again.stderr
    client, runs = tracked(project)
    cut_short = runs[0].info.run_id
    client.update_run(cut_short, status="RUNNING")
    project.make("reports/quick/all", "--forcerun", "track")
    assert {run.info.run_id for run in tracked(project)[1]} == {run.info.run_id for run in runs}
    assert client.get_run(cut_short).info.status == "FINISHED"
