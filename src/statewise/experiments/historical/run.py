import itertools
import tempfile
from pathlib import Path
from typing import Any

from statewise.experiments.historical.settings import HistoricalJob
from statewise.experiments.results import Results, Run
from statewise.networks.arithmetic import fixed_arithmetic
from statewise.support.progress import progress
from statewise.tagging.corpora import udpos
from statewise.tagging.corpora.columns import read_corpus
from statewise.tagging.corpora.sentences import Corpus, Sentence
from statewise.tagging.scores import Numbered, score
from statewise.tagging.trainer import Trainer


def _through_torchtext() -> Corpus:
    from torchtext.datasets import UDPOS  # it imports only beside an old PyTorch

    with tempfile.TemporaryDirectory() as root:
        archive = Path(root, "datasets/UDPOS", udpos.ARCHIVE)
        archive.parent.mkdir(parents=True)
        archive.write_bytes(udpos.find_archive().read_bytes())
        splits = UDPOS(root, split=("train", "valid", "test"))
        return Corpus(*([Sentence(*map(tuple, columns)) for columns in one] for one in splits))


@fixed_arithmetic()
def run(job: HistoricalJob, data: Path, out: Path) -> Results:
    corpus = read_corpus(data)
    details: dict[str, Any] = {}
    if job.stack == "historical":
        ours, corpus = corpus, _through_torchtext()
        details["reader"] = {
            split: {
                "sentences": len(theirs),
                "differing": sum(one != other for one, other in itertools.zip_longest(own, theirs)),
            }
            for split, own, theirs in zip(Corpus._fields, ours, corpus, strict=True)
        }
    engine = "plain" if job.stack == "historical" else job.engine
    trainer = Trainer(corpus.train, job.recipe, job.training, job.hidden, job.seed, engine)
    epochs = (trainer.shuffled_batches() for _ in itertools.count())
    batches = list(itertools.islice(itertools.chain.from_iterable(epochs), job.steps))
    losses = [
        trainer.train([batch])["train_loss"]
        for batch in progress(batches, f"{job.stack} stack", "step")
    ]
    tagger = trainer.checkpoint()
    tagger.save(out / "tagger")
    dev, test = (score(tagger, Numbered.of(split, trainer.vocabulary)) for split in corpus[1:])
    metrics: dict[str, float | None] = {"dev_loss": trainer.dev_loss(dev), **test.summary("test")}
    result = Run("udpos", f"historical-on-{job.stack}-stack", "tagger", metrics, "lstm", job.hidden)
    result.seed, result.details = job.seed, details
    result.epochs = round(job.steps * job.training.batch_size / len(corpus.train), 2)
    result.curves = {"steps": {"step": [*range(1, job.steps + 1)], "train_loss": losses}}
    return Results([result], device=trainer.device.type)
