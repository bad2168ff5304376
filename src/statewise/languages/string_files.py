"""Tables of labelled strings, as a study's data folder holds them."""

from collections.abc import Iterable
from pathlib import Path

from statewise.languages.automaton import Automaton
from statewise.languages.splits import Item
from statewise.support.files import read_text, write_text


def write_items(path: Path, automaton: Automaton, items: Iterable[Item]) -> None:
    rows = [Item._fields, *((automaton.spell(item.string), *item[1:]) for item in items)]
    write_text(path, "".join("\t".join(map(str, row)) + "\n" for row in rows))


def read_items(path: Path, automaton: Automaton) -> list[Item]:
    rows = (line.split("\t") for line in read_text(path).splitlines()[1:])
    return [Item(automaton.parse(text), int(label), kind, int(n)) for text, label, kind, n in rows]
