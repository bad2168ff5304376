"""MLflow stores where a model is by its whole path. This finds it after the folder has moved."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import unquote

ARTIFACTS = "mlruns"
_BELOW = re.compile(rf"(?:file://)?/(?:.*/)?{ARTIFACTS}((?:/.*)?)")
_OURS = "experiment_id IN (SELECT experiment_id FROM experiments WHERE name LIKE 'statewise-%')"
_PLACES = (
    ("experiments", "artifact_location", _OURS),
    ("runs", "artifact_uri", _OURS),
    ("logged_models", "artifact_location", _OURS),
    ("model_versions", "storage_location", "name LIKE 'statewise-%'"),
)


def location_beside(store: Path) -> str:
    return (store.absolute().parent / ARTIFACTS).as_uri()


def point_home(store: Path) -> None:
    """Make statewise's entries in `store` name the artifacts beside it."""

    def moved(old: str | None) -> str | None:
        found = _BELOW.fullmatch(old or "")
        return location_beside(store) + found[1] if found else old

    with closing(sqlite3.connect(store, timeout=60)) as connection, connection:
        connection.create_function("moved", 1, moved)
        for table, column, ours in _PLACES:
            change = f"{column} = moved({column}) WHERE {column} != moved({column})"
            connection.execute(f"UPDATE {table} SET {change} AND {ours}")


def local_repository(uri: str, tracking_uri: str | None = None, **others: Any) -> Any:
    """MLflow's plugin for `file:`. It differs only where the folder is gone, but by the store."""
    from mlflow import get_tracking_uri
    from mlflow.store.artifact.local_artifact_repo import LocalArtifactRepository

    if (found := _BELOW.fullmatch(uri)) and not Path(unquote(uri.removeprefix("file://"))).exists():
        scheme, _, store = (tracking_uri or get_tracking_uri()).partition(":///")
        beside = location_beside(Path(store)) + found[1]
        if scheme == "sqlite" and Path(unquote(beside.removeprefix("file://"))).exists():
            uri = beside
    return LocalArtifactRepository(uri, tracking_uri=tracking_uri, **others)
