from collections.abc import Sequence
from typing import NamedTuple

from statewise.languages.predicate import Sample, Test


class Rule(NamedTuple):
    definition: str
    alphabet: Sequence[str]
    test: Test
    sample: Sample
