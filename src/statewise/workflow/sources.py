"""The source files that can change each kind of job's result.

A test compares these lists with what each experiment imports.
"""

import functools
import hashlib
from pathlib import Path

from statewise.support.files import read_text

PACKAGE = Path(__file__).resolve().parent.parent

_STRINGS = ("languages/automaton.py", "languages/language.py", "languages/reber.py")
_SAMPLES = (*_STRINGS, "languages/sampling.py", "languages/splits.py", "languages/string_files.py")
_MODELS = ("networks/arithmetic.py", "networks/classifier.py", "networks/model_file.py")
_BLOCKS = (
    *_MODELS,
    "experiments/blocks.py",
    "networks/examples.py",
    "networks/*population.py",
    "networks/kernels/*.py",
)
_RACES = ("experiments/racing.py", "networks/tracing.py", *_BLOCKS)
_COLUMNS = ("corpora/columns.py", "corpora/sentences.py", "support/lines.py")
_VOCABULARY = (*_COLUMNS, "corpora/spelling.py", "corpora/vocabulary.py")
_TAGGERS = (
    *_VOCABULARY,
    "corpora/bundled.py",
    "corpora/conllu.py",
    "corpora/probes.txt",
    "corpora/text.py",
    "networks/arithmetic.py",
    "networks/classifier.py",
    "networks/fast_layer.py",
    "networks/kernels/*.py",
    "networks/readers.py",
    "networks/tagger.py",
    "tagging/analysis.py",
    "tagging/fitting.py",
    "tagging/folder.py",
    "tagging/loss.py",
    "tagging/scoring.py",
    "tagging/tagger.py",
    "tagging/training.py",
)

# The experiment that runs each kind of job, then the rest of its source.
_PARITY = ("experiments/parity.py", "languages/catalogue.py", *_SAMPLES, *_BLOCKS)
_USERS_LANGUAGES = (
    "languages/alphabets.py",
    "languages/automaton_files.py",
    "languages/catalogue.py",
    "languages/dot.py",
    "languages/transitions.py",
)
_RECOGNITION = (
    "experiments/recognition.py",
    "experiments/warming.py",
    *_USERS_LANGUAGES,
    "languages/flare.py",
    "languages/patterns.py",
    "languages/resolving.py",
    *_SAMPLES,
    *_BLOCKS,
)
_PREDICTION = ("experiments/prediction.py", *_SAMPLES, *_RACES)
SOURCES: dict[str, tuple[str, ...]] = {
    "corpus": (
        "experiments/corpus.py",
        *_COLUMNS,
        "corpora/bundled.py",
        "corpora/conllu.py",
        "corpora/column_layout.py",
        "corpora/treebanks.py",
        "corpora/udpos.py",
    ),
    "parity_strings": _PARITY,
    "recognition_strings": _RECOGNITION,
    "prediction_strings": _PREDICTION,
    "handset": ("experiments/handset.py", "networks/tracing.py", *_MODELS),
    "parity": _PARITY,
    "recognition": _RECOGNITION,
    "prediction": _PREDICTION,
    "memory": ("experiments/memory.py", "networks/error_signal.py", *_RACES),
    "wiring": ("experiments/wirings.py", "networks/wired.py", *_BLOCKS),
    "verdicts": (
        "experiments/verdicts.py",
        *_STRINGS,
        *_USERS_LANGUAGES,
        *_MODELS,
        "languages/paths.py",
        "languages/sampling.py",
        "networks/checkpoints.py",
        "networks/reading.py",
        "networks/recogniser.py",
        "verification/*.py",
    ),
    "baseline": ("experiments/baseline.py", *_VOCABULARY),
    "tagger": ("experiments/tagger.py", *_TAGGERS),
    "context": ("experiments/context.py", *_TAGGERS),
    "historical": ("experiments/historical.py", "corpora/udpos.py", *_TAGGERS),
}
SAMPLE_SOURCE = ("corpora/sample.txt",)
REPORT_SOURCE = ("reporting/**/*.py", "reporting/templates/*", "support/spelling.py")


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def files_of(patterns: tuple[str, ...]) -> list[Path]:
    return sorted({path for pattern in patterns for path in PACKAGE.glob(pattern)})


@functools.cache
def source_digest(patterns: tuple[str, ...]) -> str:
    named = ((path.relative_to(PACKAGE).as_posix(), read_text(path)) for path in files_of(patterns))
    return digest("\0".join(part for pair in named for part in pair))
