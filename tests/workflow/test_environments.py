"""The workflow in conda's environments, on Slurm, and installed elsewhere."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import pytest
from helpers import ROOT, TINY, Project, call, environment_with, need, read_rows

from statewise.workflow.study_folder import FILES

TOLERANCE = 1e-4  # as docs/reproducing.md states


def numbers(project):
    rows = read_rows(project / "reports/runs.csv")
    names = "test_accuracy", "train_loss", "test_word_loss"
    return {(row["run_id"], name): float(row[name] or 0) for row in rows for name in names}


@pytest.fixture
def conda():
    need(shutil.which("conda"), "needs conda on PATH")


@pytest.mark.long("conda")
def test_conda_environments_agree_with_the_plain_run(conda, tmp_path):
    project = Project(tmp_path / "project", TINY)
    project.make("reports/runs.csv")
    plain = numbers(project)
    for made in "data", "models", "reports", ".snakemake":
        shutil.rmtree(project / made)
    done = project.make("reports/all", "--sdm", "conda")
    assert "Activating conda environment" in done.stdout + done.stderr
    assert numbers(project) == pytest.approx(plain, abs=TOLERANCE)
    assert project.tracked() == sorted(project.reported())


@pytest.mark.long("conda and UDPOS")
def test_the_historical_environment_sees_the_same_data_and_losses(conda, shared_data, tmp_path):
    project = Project(tmp_path / "project", "historical: {steps: 30, hidden: 32}")
    project.env["STATEWISE_DATA"] = str(shared_data)
    assert "Add `--sdm conda`" in project.make(status=2).stderr
    project.make("reports/index.html", "--sdm", "conda")
    current, old = (
        json.loads(path.read_text())
        for path in sorted(project.folder.glob("models/default/*/record.json"))
    )
    assert old["provenance"]["versions"]["torchtext"].startswith("0.18")
    assert old["provenance"]["versions"]["torch"] != current["provenance"]["versions"]["torch"]
    assert old["runs"][0]["details"]["reader"] == {
        split: {"sentences": count, "differing": 0}
        for split, count in {"train": 12_543, "dev": 2002, "test": 2077}.items()
    }
    losses = [record["runs"][0]["curves"]["steps"]["train_loss"] for record in (old, current)]
    assert losses[0] == pytest.approx(losses[1], abs=TOLERANCE)
    assert losses[0][-1] < losses[0][0]
    assert "The historical environment" in (project / "reports/index.html").read_text()


@pytest.fixture(scope="module")
def slurm():
    need(shutil.which("slurmctld") and os.geteuid() == 0, "needs Slurm and munge, and root")
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        try:
            subprocess.run([ROOT / ".ci/slurm", folder], check=True, stdout=subprocess.DEVNULL)
            path = f"{folder}/bin:{environment_with({})['PATH']}"
            yield {"SLURM_CONF": f"{folder}/slurm.conf", "PATH": path}
        finally:
            for file in Path(folder).glob("*.pid"):
                os.kill(int(file.read_text()), signal.SIGKILL)


def on_slurm(project, *options, status=0, target="reports/all"):
    """Returns the partition, memory and state of each job that was submitted."""
    squeue = "squeue", "--noheader", "--states", "all", "--sort", "i", "--format", "%P %m %T"
    earlier = len(project.call(*squeue).stdout.splitlines())
    quickly = (
        "--slurm-init-seconds-before-status-checks",
        "1",
        "--seconds-between-status-checks",
        "1",
    )
    command = "snakemake", target, "--profile", "profiles/slurm", *quickly, *options
    project.call(*command, status=status)
    return [line.split() for line in project.call(*squeue).stdout.splitlines()[earlier:]]


@pytest.mark.long("Slurm")
def test_slurm_groups_tiny_jobs_and_gives_the_same_bytes(slurm, tmp_path):
    study = TINY.replace("hidden: [2]", "hidden: [1, 2, 3]")
    local, project = Project(tmp_path / "local", study), Project(tmp_path / "on the cluster", study)
    local.make("reports/index.html")
    project.env |= slurm
    # No worker may open the store: the one that did would find this in its place.
    project.edit(
        "src/statewise/reporting/tracking.py",
        "\nID_TAG",
        '\nassert "SLURM_JOB_ID" not in os.environ\nID_TAG',
    )
    submitted = on_slurm(project, "--default-resources", "slurm_partition=other")
    assert {(partition, state) for partition, _, state in submitted} == {("other", "COMPLETED")}
    assert len(submitted) <= 6  # of which one trains three blocks, and one judges them
    ours, theirs = (
        {k: v for k, v in one.results().items() if "manifest" not in k} for one in (project, local)
    )
    assert ours == theirs
    assert project.tracked() == sorted(project.reported())


@pytest.mark.long("Slurm")
def test_on_slurm_a_failure_is_noticed_and_retried_with_more_memory(slurm, tmp_path):
    project = Project(tmp_path / "project", TINY[TINY.index("tagging") :])
    project.env |= slurm
    project.edit(
        "src/statewise/experiments/tagging/run.py",
        "    corpus = ",
        "    raise MemoryError\n    corpus = ",
    )
    submitted = on_slurm(project, "--retries", "1", status=1)
    assert [memory for _, memory, state in submitted if state == "FAILED"] == ["1200M", "2400M"]
    assert not (project / "reports/index.html").exists()
    log = min(project.folder.glob(".snakemake/log/*.log"))
    assert "Error in rule train_tagger" in log.read_text()


@pytest.mark.long("Slurm")
def test_a_job_that_slurm_has_forgotten_is_judged_by_its_output(slurm, tmp_path):
    """Slurm forgets only once a minute, so here squeue does so at once. The first try fails."""
    project = Project(tmp_path / "project", "handset: {length: 3}\nverification: null")
    project.write("squeue", f'#!/bin/sh\nexec {shutil.which("squeue")} "$@" --states=PD,R,CG\n')
    (project / "squeue").chmod(0o755)
    project.env |= slurm | {"PATH": f"{project.folder}:{slurm['PATH']}"}
    once = "if not Path('tried').exists():\n    Path('tried').touch()\n    raise MemoryError\n"
    project.edit(
        "src/statewise/experiments/handset/run.py", "SHOWN_STRING =", f"{once}SHOWN_STRING ="
    )
    assert on_slurm(project, "--latency-wait", "1", target="models/all") == []
    assert (project / "tried").exists()
    assert len(project.trained()) == 1


def test_init_lays_out_the_files_that_a_wheel_holds_and_overwrites_nothing(tmp_path):
    build = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]
    packed = build["targets"]["wheel"]["force-include"]
    assert packed == {name: f"statewise/study_folder/{name}" for name in FILES}
    call("statewise", "init", folder := tmp_path / "my study")
    assert (
        "train_parity" in call("./run", "snakemake", "-n", "reports/quick/all", cwd=folder).stdout
    )
    (folder / "params.yaml").write_text("mine")
    assert "already has" in call("statewise", "init", folder, status=2).stderr
    assert (folder / "params.yaml").read_text() == "mine"


@pytest.mark.long("a package index")
def test_installed_from_a_wheel_and_from_git(tmp_path):
    source = Project(tmp_path / "source", (ROOT / "params.yaml").read_text())
    shutil.copytree(ROOT / "studies", source / "studies", dirs_exist_ok=True)
    for name in "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(ROOT / name, source.folder)
    source.commit()
    source.call("pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, ".")
    call(sys.executable, "-m", "venv", tmp_path / "elsewhere")
    tools = tmp_path / "elsewhere/bin"

    def installed(*command, **options):
        return call(*command, cwd=tmp_path, env={"PATH": f"{tools}:{os.defpath}"}, **options)

    installed(
        "pip", "install", "--no-compile", "-c", ROOT / "envs/pins.txt", *tmp_path.glob("*.whl")
    )
    installed("statewise", "init", "first")
    assert (
        Path(installed("first/run").stdout.strip()) == tmp_path / "first/reports/quick/index.html"
    )

    installed("pip", "uninstall", "--yes", "statewise")
    installed("pip", "install", f"git+{source.folder.as_uri()}")
    shutil.rmtree(source.folder)
    installed("statewise", "init", "second")
    second = Project(tmp_path / "second")
    second.write("params.yaml", "handset: {length: 3}")  # which has no data
    second.commit()
    installed("sh", "-c", "cd second && ./run dvc repro")
    before = second.reported()
    [source] = tmp_path.glob("elsewhere/lib/*/site-packages/statewise/experiments/handset/run.py")
    source.write_text(source.read_text().replace("ON = 0.5", "ON = 0.4"))  # as an upgrade would
    installed("sh", "-c", "cd second && ./run dvc repro")
    assert len(before) == 1
    assert second.reported() != before

    installed(
        "statewise", "sweep", "--language", "parity", "--hidden", "1", "--seeds", "1", "--out", "s"
    )
    assert (
        "proved"
        in installed(
            "statewise", "verify", *tmp_path.glob("s/*/*.safetensors"), "--language", "parity"
        ).stdout
    )
    [tagger] = tmp_path.glob("first/models/quick/tagger-*-fast-*/tagger")
    assert re.search(
        r"\tn't\t_\t[A-Z]+\t", installed("statewise", "tag", tagger, text_in="I don't.").stdout
    )
