"""How symbols reach a network, and what it answers with: what its weights do not show."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from statewise.languages.alphabets import Symbols, split_symbols
from statewise.support.errors import InputError


def _option(default: Any, meaning: str) -> Any:
    return field(default=default, metadata={"help": meaning})


@dataclass(frozen=True)
class Conventions:
    """Each field is an option of the commands, a keyword in Python, and a key in certificates."""

    inputs: Symbols | None = _option(
        None, 'What each input stands for, in order, if not just the alphabet: "<pad> 0 1 <s>".'
    )
    start: str | None = _option(None, "The input that is read before every string.")
    end: str | None = _option(None, "The input that is read after every string.")
    accept_class: int = _option(1, "The class that means accept: 0 or 1.")
    nonlinearity: str = _option("tanh", "tanh or relu, for a plain RNN.")
    task: str = _option("recognition", "recognition, or next-symbol for a language model.")
    outputs: Symbols | None = _option(None, "What each output of a language model stands for.")
    call: str | None = _option(None, 'How to call a module, where two ways fit: "time-first".')

    def __post_init__(self) -> None:
        for name in "inputs", "outputs":
            if (symbols := getattr(self, name)) is not None:
                object.__setattr__(self, name, split_symbols(symbols))

    def check(self, alphabet: Sequence[str]) -> None:
        names = self.inputs or alphabet
        if len(set(names)) < len(names):
            raise InputError("--inputs names an input twice")
        if missing := [symbol for symbol in alphabet if symbol not in names]:
            raise InputError(f"--inputs lacks the symbols {' '.join(missing)}")
        if self.task not in ("recognition", "next-symbol"):
            raise InputError("--task must be recognition or next-symbol")
        if missing := [symbol for symbol in alphabet if symbol not in (self.outputs or alphabet)]:
            raise InputError(f"--outputs lacks the symbols {' '.join(missing)}")
        for option, name in ("--start", self.start), ("--end", self.end):
            known = name in names or (option == "--end" and name in (self.outputs or ()))
            if name is not None and (not known or name in alphabet):
                raise InputError(
                    f"{option} {name!r} must be one of --inputs, and not in the alphabet"
                )
        if self.accept_class not in (0, 1):
            raise InputError("--accept-class must be 0 or 1")
        if self.nonlinearity not in ("tanh", "relu"):
            raise InputError("--nonlinearity must be tanh or relu")
