"""How far does tagging get by giving each word, as written, its most frequent tag?"""

from collections import Counter, defaultdict
from pathlib import Path

from statewise.experiments.results import Results, Run
from statewise.experiments.tagging.settings import BASELINE, BaselineJob
from statewise.tagging.corpora.columns import read_corpus, write_columns
from statewise.tagging.corpora.sentences import Sentence
from statewise.tagging.corpora.vocabulary import by_frequency


def run(job: BaselineJob, data: Path, out: Path) -> Results:
    corpus = read_corpus(data)
    corpus = corpus._replace(train=corpus.train[: job.train_sentences])
    pairs = {
        split: [pair for one in sentences for pair in zip(one.words, one.tags, strict=True)]
        for split, sentences in corpus._asdict().items()
    }
    seen = defaultdict(list)
    for word, tag in pairs["train"]:
        seen[word].append(tag)
    lookup = {word: by_frequency(tags)[0] for word, tags in seen.items()}
    tags = by_frequency(tag for _, tag in pairs["train"])
    write_columns(out / "lookup.tsv", [Sentence(tuple(lookup), tuple(lookup.values()))])

    metrics: dict[str, float | None] = {}
    for split in "dev", "test":
        outcomes = [
            (word in lookup, lookup.get(word, tags[0]) == tag) for word, tag in pairs[split]
        ]
        for part, wanted in ("", {True, False}), ("known_", {True}), ("unknown_", {False}):
            right = [correct for known, correct in outcomes if known in wanted]
            metrics[f"{split}_{part}accuracy"] = sum(right) / len(right) if right else None
        metrics[f"{split}_unknown_share"] = sum(not known for known, _ in outcomes) / len(outcomes)
    metrics["test_tokens"] = len(pairs["test"])
    details = {
        "tag_counts": {split: Counter(tag for _, tag in pairs[split]) for split in pairs},
        "sentences": {split: len(sentences) for split, sentences in corpus._asdict().items()},
    }
    return Results([Run(job.corpus, BASELINE, "lookup.tsv", metrics)], details)
