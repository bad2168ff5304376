"""Where MLflow keeps its runs."""

import os
from pathlib import Path

LOCAL_STORE = Path("mlflow.db")
LOCAL_URI = f"sqlite:///{LOCAL_STORE}"


def tracking_uri() -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or LOCAL_URI


def store_is_gone() -> bool:
    """Is it a SQLite file that does not exist?"""
    scheme, _, path = tracking_uri().partition(":///")
    return scheme == "sqlite" and not Path(path).exists()
