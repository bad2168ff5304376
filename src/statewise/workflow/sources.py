"""The source files and pinned packages that can change each kind of job's result.

A test compares these lists with what each experiment imports.
"""

import functools
import hashlib
import re
from pathlib import Path

from statewise.support.files import read_text

PACKAGE = Path(__file__).parent.parent

_STRINGS = ("languages/automaton.py", "languages/language.py", "languages/reber.py")
_SAMPLES = (*_STRINGS, "languages/sampling.py", "languages/splits.py", "languages/string_files.py")
_MODELS = ("networks/arithmetic.py", "networks/classifier.py", "networks/model_file.py")
_BLOCKS = (
    *_SAMPLES,
    *_MODELS,
    "experiments/blocks.py",
    "networks/examples.py",
    "networks/*population.py",
    "networks/kernels/*.py",
)
_CORPUS = ("corpora/columns.py", "corpora/bundled.py")

# The experiment that runs each kind of job, then the rest of its source.
_PARITY = ("experiments/parity.py", "languages/catalogue.py", *_BLOCKS)
_USERS_LANGUAGES = ("languages/automaton_files.py", "languages/catalogue.py")
_RECOGNITION = (
    "experiments/recognition.py",
    *_USERS_LANGUAGES,
    "languages/flare.py",
    "languages/patterns.py",
    "languages/resolving.py",
    *_BLOCKS,
)
_PREDICTION = ("experiments/prediction.py", *_BLOCKS)
SOURCES = {
    "corpus": ("experiments/corpus.py", "corpora/udpos.py", *_CORPUS),
    "parity_strings": _PARITY,
    "recognition_strings": _RECOGNITION,
    "prediction_strings": _PREDICTION,
    "handset": ("experiments/handset.py", *_MODELS),
    "parity": _PARITY,
    "recognition": _RECOGNITION,
    "prediction": _PREDICTION,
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
    "baseline": ("experiments/baseline.py", "corpora/columns.py", "corpora/vocabulary.py"),
    "tagger": (
        "experiments/tagger.py",
        *_CORPUS,
        "corpora/probes.txt",
        "corpora/vocabulary.py",
        "networks/arithmetic.py",
        "networks/fast_layer.py",
        "networks/kernels/*.py",
        "networks/tagger.py",
        "tagging/loss.py",
        "tagging/scoring.py",
        "tagging/tagger.py",
        "tagging/training.py",
    ),
}
SAMPLE_SOURCE = ("corpora/sample.txt",)
REPORT_SOURCE = ("reporting/**/*.py", "reporting/templates/*", "support/spelling.py")

TRAINING_PACKAGES = ("llvmlite", "numba", "numpy", "torch")
VERDICT_PACKAGES = ("aalpy", "numpy", "torch")
REPORT_PACKAGES = ("jinja2", "matplotlib", "networkx", "pandas", "scipy")


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def files_of(patterns: tuple[str, ...]) -> list[Path]:
    return sorted({path for pattern in patterns for path in PACKAGE.glob(pattern)})


@functools.cache
def source_digest(patterns: tuple[str, ...]) -> str:
    named = ((path.relative_to(PACKAGE).as_posix(), read_text(path)) for path in files_of(patterns))
    return digest("\0".join(part for pair in named for part in pair))


def read_pins(path: Path) -> dict[str, str]:
    """Each package's pin. One with a pin for each Python version has them all, joined."""
    pins: dict[str, str] = {}
    for name, version in re.findall(r"^([\w.-]+)==(\S+)", read_text(path), re.MULTILINE):
        pins[name] = f"{pins[name]} {version}" if name in pins else version
    return pins
