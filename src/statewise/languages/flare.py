"""Folders of labelled strings in FLaRe's layout (Butoi et al., 2025)."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from statewise.languages.automaton import Automaton, String
from statewise.languages.language import Language
from statewise.languages.splits import MEMBER, Item, Splits
from statewise.support.errors import InputError
from statewise.support.files import read_text

FILES = ("main.tok", "labels.txt")
_LABELS = ("0", "1", "true", "false", "accept", "reject", "yes", "no")


def _without_labels(lines: list[str], source: object, automaton: Automaton) -> Sequence[str | None]:
    """A tab may part a string from its label, or one symbol from the next."""
    rows = [line.rstrip().split("\t") for line in lines if line.strip()]
    tabbed = [row for row in rows if row[1:] and row[-1].strip().lower() in _LABELS]
    only_symbols = {cell.strip() for row in tabbed for cell in row} <= {"", *automaton.alphabet}
    labelled = len(tabbed) == len(rows) > 0 and all(len(row) == 2 for row in rows)
    if labelled == only_symbols:
        raise InputError(
            f"{source}: it is not clear whether its tabs part symbols, or strings from labels. "
            "Split symbols by spaces, and give every string a label or none."
        )
    if not labelled:
        return lines
    return [line.partition("\t")[0] if line.strip() else None for line in lines]


def parse_lines(text: str, source: object, automaton: Automaton) -> Iterator[String]:
    """A string a line. A blank one is the empty string, unless each has a tab and a label."""
    lines = text.removesuffix("\n").split("\n") if text else []
    for number, line in enumerate(_without_labels(lines, source, automaton), 1):
        try:
            yield from [] if line is None else [automaton.parse(line)]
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
    if not any(strings[len(labels) :]):  # blank lines after the last string
        del strings[len(labels) :]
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
