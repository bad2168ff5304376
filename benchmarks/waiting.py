"""What users wait for: whole commands, in wall time and peak memory, in a scratch study folder."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import header, row, spread

ROOT = Path(__file__).parent.parent
JOB = [sys.executable, "-m", "statewise.workflow"]


# A child's peak memory starts at its parent's, so a small process stands in between.
_WATCH = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=sys.stderr, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def _run(folder: Path, command: list[str]) -> tuple[float, int]:
    done = subprocess.run(
        [sys.executable, "-c", _WATCH, *command], cwd=folder, capture_output=True, text=True
    )
    if done.returncode:
        raise RuntimeError(done.stderr)
    seconds, kilobytes = done.stdout.split()
    return float(seconds), int(kilobytes) // 1024


def _measure(label: str, folder: Path, command: list[str], repeats: int, fresh: str = "") -> None:
    costs = []
    for _ in range(repeats):
        if fresh:
            shutil.rmtree(folder / fresh, ignore_errors=True)
        costs.append(_run(folder, command))
    seconds, megabytes = zip(*costs, strict=True)
    row(label, spread(seconds, " s"), f"{max(megabytes):,} MB")


def _study_of(folder: Path, networks: int, repeats: int) -> None:
    grid = f"{{hidden: [1, 2, 3, 4, 5], seeds: {networks // 5}}}"
    (folder / "params.yaml").write_text(f"parity: {{grids: {{all: {grid}}}}}")
    snakemake = ["snakemake", "--cores", "1", "reports/all"]
    label = f"{networks:,} networks"
    _measure(f"{label}: planning (`--dry-run`)", folder, [*snakemake, "--dry-run"], repeats)

    sweep = (
        f"statewise sweep --language parity --hidden 1,2,3,4,5 --seeds {networks // 5} --out sweep"
    )
    _measure(f"{label}: `statewise sweep`", folder, sweep.split(), 1, fresh="sweep")
    # The sweep's folders stand in for the study's, which would cost a process each.
    _run(folder, [sys.executable, "-c", _ADOPT_SWEEP])
    [manifest] = map(str, folder.glob("reports/manifest/*.json"))
    _measure(f"{label}: the report", folder, [*JOB, "report", manifest], repeats)
    (folder / "mlflow.db").unlink(missing_ok=True)
    _measure(f"{label}: logging to MLflow", folder, [*JOB, "track", manifest], 1)
    _measure(f"{label}: finding all of them logged", folder, [*JOB, "track", manifest], 1)


_ADOPT_SWEEP = """
from pathlib import Path
from statewise.support.files import write_versioned
paths = sorted(Path("sweep").glob("*/record.json"))
records = [{"record": str(path), "runs": 16, "verdicts": None} for path in paths]
content = {"study": "default", "notice": None, "records": records}
write_versioned(Path("reports/manifest/sweep.json"), "manifest", 1, content)
"""


def main(repeats: int) -> None:
    header("command", "wall time (least–greatest)", "peak memory")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name in "envs", "profiles", "rules":
            shutil.copytree(ROOT / name, folder / name)
        shutil.copy(ROOT / "Snakefile", folder)
        _measure("`statewise --help`", folder, ["statewise", "--help"], repeats)
        sweep = "statewise sweep --language parity --hidden 1,2,4,8,16 --seeds 64 --out sweep"
        _run(folder, [*sweep.split(), "--seeds", "1"])  # compiles the kernels, if they are not yet
        _measure(
            "`statewise sweep`, 64 seeds × hidden 1, 2, 4, 8, 16",
            folder,
            sweep.split(),
            repeats,
            "sweep",
        )
        no_op = ["snakemake", "--cores", "1", "reports/all"]
        if (
            "Nothing to be done"
            in subprocess.run([*no_op, "-n"], cwd=ROOT, capture_output=True, text=True).stdout
        ):
            _measure("`snakemake reports/all` with nothing to do", ROOT, no_op, repeats)
        for networks in 1000, 10_000:
            _study_of(folder, networks, repeats)
