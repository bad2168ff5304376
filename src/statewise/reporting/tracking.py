"""Tell MLflow about a study's runs. The files are the record, and can rebuild the store."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock

from statewise.reporting.records import StoredRun, read_outcome
from statewise.support.errors import InputError
from statewise.support.progress import progress
from statewise.support.store import tracking_uri

# MLflow reads these as it is imported.
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "WARNING")
os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")

from mlflow import MlflowClient
from mlflow.entities import Metric, Param, Run
from mlflow.exceptions import MlflowException

ID_TAG = "statewise.run_id"
CURVE_POINTS = 20  # for the thousands of small networks; a tagger keeps every epoch
_LOCK = Path(".snakemake/mlflow.lock")


def _flat(settings: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in settings.items():
        yield from _flat(value) if isinstance(value, dict) else [(name, value)]


def _parameters(run: StoredRun) -> list[Param]:
    own = {
        name: getattr(run, name) for name in ("task", "recipe", "cell", "hidden", "seed", "epochs")
    }
    of_block = ("first_seed", "seed_count", "recipe_name")
    settings = {name: value for name, value in _flat(run.job) if name not in of_block}
    provenance = {name: value for name, value in run.provenance.items() if name != "versions"}
    versions = {f"version.{name}": value for name, value in run.provenance["versions"].items()}
    merged = settings | own | provenance | versions
    return [Param(name, str(value)) for name, value in merged.items()]


def _metrics(run: StoredRun, timestamp: int) -> list[Metric]:
    """A curve's column never shares a name with a final score, which MLflow would then hide."""
    points = [(name, value, 0) for name, value in run.metrics.items()]
    for curve in run.curves.values():
        (axis, steps), *columns = curve.items()
        stride = 1 if axis == "epoch" else -(-len(steps) // CURVE_POINTS)
        for name, column in columns:
            key = f"{name}_by_{axis}" if name in run.metrics else name
            kept = range(len(steps) - 1, -1, -stride)
            points += [(key, column[index], steps[index]) for index in kept]
    return [
        Metric(name, value, timestamp, step) for name, value, step in points if value is not None
    ]


def _name(run: StoredRun) -> str:
    if run.seed is None:
        return f"{run.task} {run.recipe}"
    if run.job["kind"] == "tagger":
        return f"{run.recipe} h{run.hidden} e{run.epochs} seed{run.seed}"
    return f"{run.task} {run.cell} h{run.hidden} seed{run.seed}"


def _tracked(client: MlflowClient, experiment: str) -> Iterator[Run]:
    token = None
    while True:
        page = client.search_runs([experiment], max_results=1000, page_token=token)
        yield from page
        if not (token := page.token):
            return


def _experiment(client: MlflowClient, name: str) -> str:
    found = client.get_experiment_by_name(name)
    if found is None:
        return client.create_experiment(name)
    if found.lifecycle_stage == "deleted":
        client.restore_experiment(found.experiment_id)
    return str(found.experiment_id)


def _log_runs(client: MlflowClient, study: str, runs: list[StoredRun]) -> None:
    experiment = _experiment(client, f"statewise-{study}")
    known = {run.data.tags.get(ID_TAG): run.info for run in _tracked(client, experiment)}
    # A run is marked as ended last, so one that a crash cut short is completed, and not repeated.
    due = [run for run in runs if run.run_id not in known or known[run.run_id].status == "RUNNING"]
    for run in progress(due, "MLflow", "run"):
        tags = {ID_TAG: run.run_id, "statewise.model": run.model}
        tags["mlflow.source.git.commit"] = run.provenance["commit"]
        name = _name(run)
        info = known.get(run.run_id) or client.create_run(experiment, tags=tags, run_name=name).info
        client.log_batch(info.run_id, _metrics(run, info.start_time), _parameters(run))
        client.set_terminated(info.run_id, "FAILED" if run.diverged else "FINISHED")


def log_study(manifest: Path) -> None:
    outcome = read_outcome(manifest)
    try:
        with FileLock(_LOCK):
            _log_runs(MlflowClient(tracking_uri()), outcome.study, outcome.runs)
    except MlflowException as error:
        raise InputError(
            "MLflow did not take the runs. No result is lost: check MLFLOW_TRACKING_URI and run "
            f"the same command again. MLflow said: {error.message[:300]}"
        ) from None
