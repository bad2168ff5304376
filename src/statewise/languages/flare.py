"""Folders of labelled strings in FLaRe's layout (Butoi et al., 2025)."""

from collections.abc import Iterator
from pathlib import Path

from statewise.languages.automaton import Automaton, String
from statewise.languages.language import Language
from statewise.languages.splits import MEMBER, Item, Splits
from statewise.support.errors import InputError
from statewise.support.files import read_text

FILES = ("main.tok", "labels.txt")


def parse_lines(text: str, source: object, automaton: Automaton) -> Iterator[String]:
    """A string a line. A blank line is the empty string."""
    for number, line in enumerate(text.removesuffix("\n").split("\n") if text else [], 1):
        try:
            yield automaton.parse(line)
        except InputError as error:
            raise InputError(f"{source}, line {number}: {error}") from None


def folders_of(folder: Path) -> list[Path]:
    """For training, validation and test. Without a test set, the long validation set stands in."""
    test = folder / "datasets/test"
    if not test.exists():
        test = folder / "datasets/validation-long"
    return [folder, folder / "datasets/validation-short", test]


def _read(folder: Path, language: Language) -> list[Item]:
    tokens, answers = (folder / name for name in FILES)
    strings = list(parse_lines(read_text(tokens), tokens, language.automaton))
    labels = read_text(answers).split()
    if len(labels) != len(strings):
        raise InputError(
            f"{tokens} has {len(strings):,} lines, but {answers} has {len(labels):,} labels"
        )
    items = []
    for number, (string, label) in enumerate(zip(strings, labels, strict=True), 1):
        member = int(language.automaton.accepts(string))
        if label != str(member):
            raise InputError(
                f"{answers}, line {number}: the label is {label[:20]!r}, "
                f"but {language.name} gives {member}"
            )
        if string:  # a network's answer on the empty string is not trained or scored
            items.append(Item(string, member, MEMBER if member else "non-member", len(string)))
    if len({item.label for item in items}) < 2:
        raise InputError(f"{folder} needs both members and non-members")
    return items


def read_flare(folder: Path, language: Language) -> Splits:
    return Splits(*(_read(one, language) for one in folders_of(folder)))
