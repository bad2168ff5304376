"""How many networks that are perfect on their test sample `verify` decides in 60 s, by size."""

import time

import statewise
from benchmarks.stock import kept_folder, stock
from benchmarks.timing import header, row

SECONDS, LARGEST = 60, 64


def main(repeats: int) -> None:
    with kept_folder() as folder:
        runs = stock(folder)
        runs = runs[(runs.test_accuracy == 1) & (runs.hidden <= LARGEST)]
        runs = runs.assign(verdict="", seconds=0.0)
        header("language", "cell", "units", "recipe", "verdict", "seconds", "right up to")
        for run in runs.itertuples():
            started = time.perf_counter()
            found = statewise.verify(run.model, run.task, seconds=SECONDS, out=folder)
            seconds = round(time.perf_counter() - started, 2)
            runs.loc[run.Index, ["verdict", "seconds"]] = found.verdict, seconds
            row(
                run.task,
                run.cell,
                run.hidden,
                run.recipe,
                found.verdict,
                seconds,
                found.right_up_to,
            )
    print()
    header("networks", "count", "proved", "refuted", "unknown", "decided", "median")
    groups = (pair for key in ("hidden", "cell", "recipe") for pair in runs.groupby(key))
    for title, some in [*groups, ("all", runs)]:
        counts = (sum(some.verdict == name) for name in ("proved", "refuted", "unknown"))
        decided = f"{(some.verdict != 'unknown').mean():.0%}"
        row(title, len(some), *counts, decided, f"{some.seconds.median():.2f} s")
