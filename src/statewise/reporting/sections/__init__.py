"""A module for each experiment's part of the report."""

from statewise.reporting.parts import Section
from statewise.reporting.records import Outcome
from statewise.reporting.sections import grammar, handset, parity, prediction, recognition, tagging


def sections_of(outcome: Outcome) -> list[Section]:
    modules = parity, handset, grammar, recognition, prediction, tagging
    return [section for module in modules for section in module.sections(outcome)]
