"""No command removes or replaces a file that statewise did not write."""

import shutil
import sys
from pathlib import Path

import pytest
from helpers import PARITY, ROOT, Project, call
from safetensors.torch import save_file

from statewise import InputError, Tagger
from statewise.cli.extract import extract
from statewise.cli.trace import trace
from statewise.experiments.handset.run import handset_network

SWEEP = "statewise", "sweep", "--language", "parity", "--hidden", "1", "--steps", "5", "--out"
HANDSET = "handset: {length: 3}\n"


@pytest.mark.parametrize(
    ("command", "name"),
    [(extract, f"a.{ending}") for ending in ("json", "dot", "svg")]
    + [(trace, f"a.{ending}") for ending in ("json", "svg", "png", "pdf")],
)
def test_a_command_replaces_its_own_output_and_no_other(tmp_path, command, name):
    save_file(handset_network().state_dict(), model := tmp_path / "m.safetensors")
    arguments = [model, *["01"] * (command is trace), "parity", out := tmp_path / name]
    command(*arguments)
    command(*arguments)
    out.write_text('{"format": "statewise-automaton", "mine": 1}')
    with pytest.raises(InputError, match=f"{name} is in the way"):
        command(*arguments)
    assert "mine" in out.read_text()


def test_a_tagger_leaves_another_programs_weights(tmp_path):
    tagger = Tagger.load(next(ROOT.glob("tests/formats/v2/models/default/tagger-*/tagger")))
    tagger.save(tmp_path)
    tagger.save(tmp_path)
    (tmp_path / "tagger.json").unlink()
    with pytest.raises(InputError, match=r"weights\.safetensors is in the way"):
        tagger.save(tmp_path)


def test_a_sweep_replaces_only_its_own_table(tmp_path):
    call(*SWEEP, tmp_path)
    (tmp_path / ".statewise-files.json").unlink()  # as 0.2.0 left it
    call(*SWEEP, tmp_path, "--seeds", "1")
    (tmp_path / "other").mkdir()
    shutil.copy(tmp_path / "runs.csv", tmp_path / "other")
    with (tmp_path / "runs.csv").open("a") as table:
        table.write("my note\n")
    for folder in tmp_path, tmp_path / "other":
        table = (folder / "runs.csv").read_text()
        assert "runs.csv is in the way" in call(*SWEEP, folder, status=2).stderr
        assert (folder / "runs.csv").read_text() == table


@pytest.mark.long("a minute")
def test_reports_and_prune_leave_what_is_the_users(tmp_path):
    project = Project(tmp_path / "project")
    mine = ["reports/figures/mine.png", "reports/tables/mine.csv", "reports/manifest/mine.json"]
    mine += [".venv/pyvenv.cfg", "logs/report.log", "models/default/.partial-mine"]
    for name in *mine, "reports/index.html":
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        project.write(name, "mine")
    call("statewise", "init", project.folder)
    prefix = call(
        "./run",
        "python",
        "-c",
        "import sys; print(sys.prefix)",
        cwd=project.folder,
        env={"PATH": "/usr/bin:/bin"},
    )
    assert Path(prefix.stdout.strip()).resolve() == Path(sys.prefix).resolve()

    project.write("params.yaml", PARITY + HANDSET)
    project.write("studies/short.yml", HANDSET + "verification: null")
    assert "reports/index.html is in the way" in project.make(status=2).stderr
    (project / "reports/index.html").rename(project / "reports/mine.html")
    project.make("reports/runs.csv", "reports/short/runs.csv")
    project.call(*SWEEP, "models/mine")
    [run], [data] = project.folder.glob("models/default/parity-*"), project.folder.glob("data/*/*")
    shutil.copytree(run, tmp_path / "elsewhere" / run.name)
    (project / "models/quick").symlink_to(tmp_path / "elsewhere")
    (project / "models/default/a-0123456789ab").symlink_to(tmp_path / "elsewhere" / run.name)
    for note in run / "notes.txt", data / "notes.txt":
        note.write_text("mine")
        mine.append(note)

    project.write("params.yaml", HANDSET)
    (project / "reports/runs.csv").unlink()
    project.make("reports/runs.csv")
    assert not [*project.folder.glob("reports/*/parity-*")]
    removed = project.call("statewise", "prune").stdout.split()
    assert [Path(one).name.split("-")[0] for one in removed] == ["parity"] * 2 + ["verdicts"] * 2
    assert [*run.iterdir(), *data.iterdir()] == mine[-2:]
    assert not (project / removed[-1]).exists()
    for kept in "models/short/*/record.json", "models/mine/*/seed-0*", "../elsewhere/*/seed-0*":
        assert [*project.folder.glob(kept)]

    project.write("params.yaml", PARITY)
    project.make("models/all")
    assert (run / "record.json").exists()
    assert {(project / name).read_text() for name in mine} == {"mine"}


@pytest.mark.parametrize(
    ("python", "message"), [("python", "./run did not make it"), ("false", "Python 3.11 to 3.14")]
)
def test_run_leaves_a_users_own_environment_and_needs_a_known_python(tmp_path, python, message):
    project = Project(tmp_path, "")
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    if python == "python":
        (tmp_path / ".venv/bin").mkdir(parents=True)
    project.env["PYTHON"] = python
    assert message in project.call("./run", "true", status=2).stderr
    assert (tmp_path / ".venv/bin").exists() == (python == "python")
