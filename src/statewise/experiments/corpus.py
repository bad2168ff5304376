"""Lay out a corpus for the tagging experiments."""

from pathlib import Path

from statewise.corpora import bundled, udpos
from statewise.corpora.columns import write_corpus
from statewise.study.jobs import CorpusJob


def prepare(job: CorpusJob, out: Path) -> dict[str, str]:
    if job.corpus == "sample":
        write_corpus(out, bundled.sample_corpus())
        return {}
    write_corpus(out, udpos.read_archive(udpos.find_archive()))
    return {"archive_sha256": udpos.SHA256}
