import os
from pathlib import Path

import pytest
from helpers import ROOT, need
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real data, which is not part of the repository."""
    folder = Path(os.environ.get("STATEWISE_DATA") or ROOT.parent / "shared/data").resolve()
    need((folder / "en-ud-v2.zip").exists(), f"needs the real data, which is not in {folder}")
    return folder
