import pytest

from statewise.experiments.tagging import baseline
from statewise.experiments.tagging import run as tagger
from statewise.experiments.tagging.settings import BaselineJob, TaggerJob
from statewise.support.errors import InputError
from statewise.tagging.corpora import udpos
from statewise.tagging.corpora.columns import write_corpus
from statewise.tagging.corpora.sample import sample_corpus
from statewise.tagging.recipes import RECIPES, TaggerTraining
from statewise.tagging.tagger import Tagger

CORPUS = sample_corpus()


def trained(folder, corpus=CORPUS, epochs=8, **training):
    write_corpus(folder, corpus)
    job = TaggerJob(
        corpus="sample",
        recipe_name="corrected-padding",
        recipe=RECIPES["corrected-padding"],
        hidden=16,
        seed=0,
        epochs=epochs,
        training=TaggerTraining(
            **{"learning_rate": 0.1, "batch_size": 16, "embedding": 16} | training
        ),
        engine="fast",
    )
    return tagger.run(job, folder, folder).runs[0]


def test_the_saved_tagger_is_the_checkpoint_with_the_lowest_validation_loss(tmp_path):
    misleading = [one._replace(tags=one.tags[::-1]) for one in CORPUS.dev]  # so that it overfits
    run = trained(tmp_path, CORPUS._replace(dev=misleading))
    losses = run.curves["epochs"]["dev_loss"]
    assert run.metrics["selected_epoch"] == losses.index(min(losses)) + 1 < len(losses)
    saved = Tagger.load(tmp_path / "tagger")
    right = [
        sum(
            got == tag for (got, _), tag in zip(saved.tag_with_confidence(words), tags, strict=True)
        )
        for words, tags, _ in CORPUS.test
    ]
    assert right == run.details["right_at_selected"]
    metrics = run.metrics
    assert metrics["test_accuracy"] == pytest.approx(sum(right) / metrics["test_tokens"])
    unknown = metrics["test_unknown_share"]
    for score in "accuracy", "word_loss":
        mixed = (
            unknown * metrics[f"test_unknown_{score}"]
            + (1 - unknown) * metrics[f"test_known_{score}"]
        )
        assert metrics[f"test_{score}"] == pytest.approx(mixed)


def test_the_test_set_changes_nothing_about_training(tmp_path):
    first = trained(tmp_path / "a", epochs=3)
    second = trained(tmp_path / "b", CORPUS._replace(test=CORPUS.train), epochs=3)
    assert first.curves == second.curves
    files = [(tmp_path / name / "tagger/weights.safetensors").read_bytes() for name in "ab"]
    assert files[0] == files[1]


def test_a_diverged_tagger_stops_and_is_marked(tmp_path):
    run = trained(tmp_path, learning_rate=1e38)
    assert run.diverged
    assert run.curves["epochs"]["epoch"] == [1]


def test_a_batch_larger_than_the_corpus_is_refused(tmp_path):
    with pytest.raises(InputError, match="batch_size is 16, but there are only 5"):
        trained(tmp_path, train_sentences=5)


def test_the_baseline_on_udpos(shared_data, tmp_path):
    write_corpus(tmp_path, udpos.read_archive(shared_data / udpos.ARCHIVE))
    [run] = baseline.run(BaselineJob(corpus="udpos", train_sentences=None), tmp_path, tmp_path).runs
    assert run.metrics["test_accuracy"] == pytest.approx(0.857, abs=0.0005)
