import tomllib

import pytest
from helpers import ROOT
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from ruamel.yaml import YAML

from statewise.workflow.plan import PINS
from statewise.workflow.sources import read_pins

PINNED = read_pins(ROOT / PINS)


def test_the_pins_satisfy_pyproject():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for group in project["dependencies"], *project["optional-dependencies"].values():
        for wanted in map(Requirement, group):
            assert all(
                version in wanted.specifier
                for version in PINNED[canonicalize_name(wanted.name)].split()
            )


@pytest.mark.parametrize("name", ["train", "report", "track"])
def test_each_conda_environment_has_the_same_pins(name):
    *conda, pip = YAML(typ="safe").load(ROOT / f"envs/{name}.yaml")["dependencies"]
    assert all("=" in package for package in conda)
    for wanted in map(Requirement, pip["pip"]):
        assert str(wanted.specifier).removeprefix("==") in PINNED[wanted.name].split()
