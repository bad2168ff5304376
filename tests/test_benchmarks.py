from helpers import ROOT, call


def test_every_benchmark_still_imports():
    names = [f"benchmarks.{path.stem}" for path in ROOT.glob("benchmarks/[!_]*.py")]
    names.append("benchmarks.zoo.measure")
    assert len(names) > 5
    call("python", "-c", f"import {', '.join(names)}", cwd=ROOT)
