"""How well does the study's BiLSTM tag, and what do its faults cost?"""

import math
from pathlib import Path

from statewise.corpora.bundled import probes
from statewise.corpora.columns import read_corpus
from statewise.experiments.results import Results, Run
from statewise.networks.arithmetic import fixed_arithmetic
from statewise.study.jobs import TaggerJob
from statewise.support.progress import progress
from statewise.tagging.scoring import Numbered, score
from statewise.tagging.tagger import Tagger
from statewise.tagging.training import Trainer


def _read_probes(tagger: Tagger) -> list[dict[str, object]]:
    readings: list[dict[str, object]] = []
    for group, sentence, critical in probes():
        # The study lower-cased its examples, so its fault with capitals never touched them.
        tagged = tagger.tag_with_confidence([word.lower() for word in sentence.words])
        readings.append({"group": group, **sentence._asdict(), "critical": critical, "got": tagged})
    return readings


@fixed_arithmetic()
def run(job: TaggerJob, data: Path, out: Path) -> Results:
    corpus = read_corpus(data)
    sentences = corpus.train[: job.training.train_sentences]
    trainer = Trainer(sentences, job.recipe, job.training, job.hidden, job.seed, job.engine)
    dev, test = (Numbered.of(split, trainer.vocabulary) for split in (corpus.dev, corpus.test))

    epochs: list[dict[str, float]] = []
    selected = last = trainer.checkpoint()
    best = {"epoch": 0, "dev_loss": math.inf}
    label = f"{job.recipe_name}, hidden {job.hidden}, seed {job.seed}"
    for epoch in progress(range(1, job.epochs + 1), label, "epoch"):
        row = {"epoch": epoch, **trainer.train(trainer.shuffled_batches())}
        last = trainer.checkpoint()
        scores = score(last, dev)
        row |= {"dev_loss": trainer.dev_loss(scores), **scores.summary("dev")}
        epochs.append(row)
        if row["dev_loss"] < best["dev_loss"]:
            selected, best = last, row
        if not math.isfinite(row["train_loss"]):
            break

    # The test set is read only now, after the checkpoint is chosen.
    selected.save(out / "tagger")
    at_selected, at_last = score(selected, test), score(last, test)
    metrics: dict[str, float | None] = {
        **at_selected.summary("test"),
        "test_tokens": len(at_selected.right),
        "selected_epoch": best["epoch"],
        "dev_accuracy": best.get("dev_accuracy"),
        **at_last.summary("last_test"),
        **score(last, trainer.sentences).summary("last_train"),
    }
    details = {
        "sentence_lengths": test.lengths.tolist(),
        "right_at_selected": at_selected.right_by_sentence(),
        "right_at_last": at_last.right_by_sentence(),
        "probes": _read_probes(selected),
    }
    result = Run(
        task=job.corpus,
        recipe=job.recipe_name,
        model="tagger",
        metrics=metrics,
        cell="lstm",
        hidden=job.hidden,
        seed=job.seed,
        epochs=job.epochs,
        diverged=not math.isfinite(epochs[-1]["train_loss"]),
        curves={"epochs": {name: [row[name] for row in epochs] for name in epochs[0]}},
        details=details,
    )
    return Results([result], device=trainer.device.type)
