"""What a word's spelling shows, in any script."""

import re
import unicodedata

SUFFIXES, PREFIXES = (1, 2, 3, 4), (1, 2, 3)
LONGEST_SHAPE = 8
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")  # noqa: RUF001
_THIRD_IN_A_ROW = re.compile(r"(.)(?=\1\1)")
_CLASSES = {"Lu": "X", "Lt": "X", "Ll": "x", "Lm": "x", "Lo": "o", "Mn": "", "Mc": "", "Nd": "d"}


class _Shapes(dict[int, str]):
    def __missing__(self, code: int) -> str:
        self[code] = _CLASSES.get(unicodedata.category(chr(code)), chr(code))
        return self[code]


_SHAPES = _Shapes()


def features(word: str) -> tuple[str, ...]:
    """The lower-cased word, its shape (`Xxx-dd`), its suffixes and its prefixes."""
    if not word.isascii():
        word = unicodedata.normalize("NFC", word).translate(_PLAIN_QUOTES)
    lower, shape = word.lower(), _THIRD_IN_A_ROW.sub("", word.translate(_SHAPES))
    return (
        lower,
        shape[:LONGEST_SHAPE],
        *[lower[-size:] for size in SUFFIXES],
        *[lower[:size] for size in PREFIXES],
    )
