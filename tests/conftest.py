import os
from pathlib import Path

import pytest
import torch
from helpers import ROOT, need
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
torch.set_num_threads(
    1
)  # beside another worker, more threads make small networks many times slower


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="also run the tests marked long")


def pytest_runtest_setup(item):
    if (long := item.get_closest_marker("long")) and not item.config.getoption("--long"):
        need(False, f"runs with `./run test --long`, and needs {long.args[0]}")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real data, which is not part of the repository."""
    folder = Path(os.environ.get("STATEWISE_DATA") or ROOT.parent / "shared/data").resolve()
    if not (folder / "en-ud-v2.zip").exists():  # in CI too, since nothing can install it
        pytest.skip(f"needs the real data, which is not in {folder}; see STATEWISE_DATA")
    return folder
