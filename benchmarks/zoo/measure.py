"""Train the zoo, judge each network, and let the rivals at those that are not proved."""

import os
import tempfile
import time
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas
import torch

import statewise
from benchmarks.timing import header, row
from benchmarks.zoo.animals import ZOO, Animal, Trained
from benchmarks.zoo.rivals import random_testing, wp_method
from statewise.verification import verdict as verdicts
from statewise.verification.budget import Budget
from statewise.verification.check.conventions import Conventions
from statewise.verification.opening import opened
from statewise.verification.refute.refuters import Refuter

SECONDS = 20
SEED = int(os.environ.get("ZOO_SEED", "100"))  # the searches were tried on seed 0
RIVALS = {"random testing": random_testing, "Wp-method": wp_method}


def _given(animal: Animal, network: Trained, folder: Path) -> Any:
    module, alphabet = network.module, network.automaton.alphabet
    if animal.given_as == "file":
        torch.save(getattr(module, "saved", module.state_dict)(), folder / "weights.pt")
        return folder / "weights.pt"

    @torch.no_grad()
    def function(symbols: list[str]) -> bool:
        return bool(module.logits(torch.tensor([[*map(alphabet.index, symbols)]]))[0, -1].argmax())

    return function if animal.given_as == "function" else module


def judged(animal: Animal, network: Trained, folder: Path) -> dict[str, Any]:
    task = {"task": "next-symbol"} if network.predicts else {}
    model, started = _given(animal, network, folder), time.perf_counter()
    verdict = statewise.verify(model, network.language, seconds=SECONDS, out=folder, **task)
    found = {"verdict": verdict.verdict, "seconds": time.perf_counter() - started, "wrong": False}
    if verdict.counterexample:
        string = np.array([[*map(network.automaton.alphabet.index, verdict.counterexample)]])
        found |= {"wrong": not network.wrong(string)[0, -1], "length": string.size}
    elif verdict.verdict == "proved":
        found["wrong"] = random_testing(network, 1)
    return found


def _searching(animal: Animal, network: Trained, folder: Path) -> float:
    """The seconds for what a rival does: the call is known, and the string is not shrunk."""
    conventions = Conventions(task="next-symbol") if network.predicts else Conventions()
    with (
        opened(_given(animal, network, folder), network.automaton, conventions) as subject,
        patch.object(Refuter, "shrink", lambda _, string, budget: string),
        patch.object(verdicts, "_misreading", lambda _: []),
    ):
        started = time.perf_counter()
        verdicts.examine(subject, Budget(seconds=SECONDS))
        return time.perf_counter() - started


def _rivals(network: Trained) -> dict[str, float]:
    times = {}
    for name, rival in RIVALS.items():
        started = time.perf_counter()
        times[name] = time.perf_counter() - started if rival(network, SECONDS) else np.nan
    return times


def main(repeats: int) -> None:
    torch.set_num_threads(1)
    results = []
    header("network", "verdict", "length", "seconds", *RIVALS)
    with tempfile.TemporaryDirectory() as scratch:
        for kind, animal in ((kind, one) for kind, animals in ZOO.items() for one in animals):
            network = animal.trained(SEED, Path(scratch))
            found = {"kind": kind, **judged(animal, network, Path(scratch))}
            results.append(found | ({} if found["verdict"] == "proved" else _rivals(network)))
            if found["verdict"] == "refuted":
                results[-1]["search"] = _searching(animal, network, Path(scratch))
            times = (f"{results[-1].get(name, np.nan):.3f}" for name in ("seconds", *RIVALS))
            row(animal.name, found["verdict"], found.get("length", ""), *times)
    table, verdicts = pandas.DataFrame(results), ("proved", "refuted", "unknown")
    print()
    header("networks", *verdicts, "wrong verdicts", "median")
    for title, some in [*table.groupby("kind", sort=False), ("all", table)]:
        counts = (sum(some.verdict == name) for name in verdicts)
        row(title, *counts, some.wrong.sum(), f"{some.seconds.median():.2f} s")
    print()
    header(
        "rival", "refutes", "of those, statewise", "its median", "statewise's", "its search alone"
    )
    for name in RIVALS:
        some = table[table[name].notna()]
        medians = (f"{some[one].median():.3f} s" for one in (name, "seconds", "search"))
        row(name, len(some), sum(some.verdict == "refuted"), *medians)
