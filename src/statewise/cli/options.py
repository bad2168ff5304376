"""Options that several commands share."""

from typing import Annotated, Literal

from typer import Option

LANGUAGE_HELP = "A catalogue name, regex:PATTERN, or a DFA file (.json, .dot or .att)."
Language = Annotated[str, Option(help=LANGUAGE_HELP)]
Alphabet = Annotated[
    str | None,
    Option(help='The symbols in input order, as 01, 0,1, "0 1" or a-z. A regex needs it.'),
]
Engine = Annotated[
    Literal["auto", "fast", "plain"], Option(help="fast for the kernels, plain for torch.nn.")
]
Seconds = Annotated[float, Option(help="The time limit for each model.")]
Inputs = Annotated[
    str | None,
    Option(help='What each input stands for, in order, if not just the alphabet: "<pad> 0 1 <s>".'),
]
Start = Annotated[str | None, Option(help="The input that is read before every string.")]
End = Annotated[str | None, Option(help="The input that is read after every string.")]
AcceptClass = Annotated[int, Option(help="The class that means accept: 0 or 1.")]
Nonlinearity = Annotated[str, Option(help="tanh or relu, for a plain RNN.")]
