"""True equations in binary. A number starts with its lowest bit, and may end in zeros."""

import itertools
import math
import operator
import re
from collections.abc import Callable
from random import Random

from statewise.languages.irregular.rule import Rule


def _equation(definition: str, signs: str, result: Callable[..., int]) -> Rule:
    """`signs` stand between the numbers, and the last number is the result of the others."""
    pattern = re.compile("([01]+)" + "".join(f"{re.escape(sign)}([01]+)" for sign in signs))

    def test(string: list[str]) -> bool:
        if not (found := pattern.fullmatch("".join(string))):
            return False
        *operands, last = (int(bits[::-1], 2) for bits in found.groups())
        return result(*operands) == last

    def sample(rng: Random, length: int) -> str | None:
        if (bits := length - len(signs)) <= len(signs):
            return None
        cuts = sorted(rng.sample(range(1, bits), len(signs)))
        *sizes, room = (end - start for start, end in itertools.pairwise([0, *cuts, bits]))
        operands = [rng.getrandbits(size) for size in sizes]
        while (excess := result(*operands).bit_length() - room) > 0:
            operands[operands.index(max(operands))] >>= -(-excess // 2)
        numbers = zip([*operands, result(*operands)], [*sizes, room], [*signs, ""], strict=True)
        return "".join(f"{number:0{size}b}"[::-1] + sign for number, size, sign in numbers)

    return Rule(definition, sorted("01" + signs), test, sample)


LANGUAGES = {
    "binary-addition": _equation("x + y = z in binary, the lowest bit first", "+=", operator.add),
    "binary-multiplication": _equation(
        "x × y = z in binary, the lowest bit first", "×=", operator.mul
    ),
    "compute-sqrt": _equation(
        "x = the floor of its square root, in binary, the lowest bit first", "=", math.isqrt
    ),
}
