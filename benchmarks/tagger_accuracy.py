"""Train taggers through the command line, and score each on its test set."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import peers
from benchmarks.timing import header, row
from statewise import Tagger
from statewise.tagging.corpora import udpos
from statewise.tagging.corpora.columns import write_corpus
from statewise.tagging.corpora.sentences import Corpus, Sentence
from statewise.tagging.corpora.treebanks import read_treebank


def _accuracy(tag: peers.Tag, test: list[Sentence]) -> float:
    got = (one for tags in tag([sentence.words for sentence in test]) for one in tags)
    return statistics.mean(one == next(got) for sentence in test for one in sentence.tags)


def _ours(corpus: Corpus, recipe: str, seed: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        write_corpus(Path(folder), corpus)
        command = [Path(sys.executable).with_name("statewise"), "train-tagger", "--out", "model"]
        command += ["--train", "train.tsv", "--dev", "dev.tsv", "--recipe", recipe]
        started = time.perf_counter()
        subprocess.run([*command, "--seed", str(seed)], cwd=folder, check=True, capture_output=True)
        seconds = time.perf_counter() - started
        return _accuracy(Tagger.load(Path(folder, "model")).tags, corpus.test), seconds


def main(repeats: int) -> None:
    corpora = {"UDPOS": udpos.read_archive(udpos.find_archive())}
    folder = Path(os.environ.get("STATEWISE_DATA") or "../shared/data", "ud")
    for train in sorted(folder.glob("*-ud-train.conllu")):
        files = (train.with_name(train.name.replace("-train", f"-{one}")) for one in Corpus._fields)
        corpora[train.name.partition("-")[0]] = Corpus(*map(read_treebank, files))

    header("corpus", "tagger", "test accuracy", "each seed", "training")
    for name, corpus in corpora.items():
        for recipe in "best", "fast":
            runs = [_ours(corpus, recipe, seed) for seed in range(repeats)]
            scores, seconds = zip(*runs, strict=True)
            each = ", ".join(f"{score:.2%}" for score in scores)
            row(name, recipe, f"{statistics.mean(scores):.2%}", each, f"{max(seconds):.0f} s")
        started = time.perf_counter()
        tag = peers.nltk_perceptron(corpus.train)
        seconds = time.perf_counter() - started
        row(name, "NLTK perceptron", f"{_accuracy(tag, corpus.test):.2%}", "", f"{seconds:.0f} s")
