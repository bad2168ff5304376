"""Which class is trained on which language, and how."""

import functools
import itertools
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from benchmarks.zoo import models
from statewise.languages.automaton import Automaton
from statewise.languages.resolver import resolve
from statewise.languages.sampling import legal_next

LONGEST, BATCH, STEPS, TRIES, GOOD_LOSS = 32, 64, 1500, 3, 2e-6
_PERMUTATIONS = ["".join(one) for one in itertools.permutations("012")]
MACHINES: dict[str, tuple[list[str], list[str], Callable[[str, str], str]]] = {
    "s3": (_PERMUTATIONS, ["102", "120"], lambda old, by: "".join(old[int(at)] for at in by)),
    "mod-5": (list("01234"), list("012"), lambda old, more: str((int(old) + int(more)) % 5)),
}


def _machine_file(name: str, folder: Path) -> str:
    states, alphabet, step = MACHINES[name]
    content = {
        "alphabet": alphabet,
        "start": states[0],
        "outputs": {state: number for number, state in enumerate(states)},
        "transitions": {old: {by: step(old, by) for by in alphabet} for old in states},
    }
    (path := folder / f"{name}.json").write_text(json.dumps(content))
    return str(path)


@dataclass
class Trained:
    """The network, with the truth that it is held to. None of this uses statewise's verifier."""

    module: models.Model
    language: str
    predicts: bool

    @functools.cached_property
    def automaton(self) -> Automaton:
        return resolve(self.language).automaton

    @functools.cached_property
    def truth(self) -> Tensor:
        """For each state, the outputs that must come above the others."""
        if self.predicts:
            legal = np.column_stack([legal_next(self.automaton), self.automaton.accepting])
            return torch.tensor(legal)
        classes = torch.tensor(self.automaton.classes or self.automaton.accepting).long()
        return torch.nn.functional.one_hot(classes).bool()

    def states(self, strings: NDArray[np.int64]) -> NDArray[np.int64]:
        moves, visited = np.array(self.automaton.transitions), [np.zeros(len(strings), int)]
        for column in strings.T:
            visited.append(moves[visited[-1], column])
        return np.array(visited[1:]).T

    def draw(self, count: int, length: int, rng: np.random.Generator) -> NDArray[np.int64]:
        """Half are uniform, and half could go on to a member. A language model gets only those."""
        moves, legal = np.array(self.automaton.transitions), legal_next(self.automaton)
        keen = (np.arange(count) % 2 | self.predicts)[:, None]
        at, columns = np.zeros(count, int), []
        for noise in rng.random((length, count, len(moves[0]))):
            columns.append((noise + keen * legal[at]).argmax(axis=1))
            at = moves[at, columns[-1]]
        return np.array(columns).T

    def outputs(self, strings: NDArray[np.int64]) -> tuple[Tensor, Tensor]:
        logits = self.module.logits(torch.from_numpy(strings))
        logits = torch.cat([0 * logits, logits], -1) if logits.shape[-1] == 1 else logits
        return logits, self.truth[self.states(strings)[:, -logits.shape[1] :]]

    @torch.no_grad()
    def wrong(self, strings: NDArray[np.int64]) -> Tensor:
        """[string, position or 1]"""
        logits, truth = self.outputs(strings)
        weakest = logits.masked_fill(~truth, torch.inf).amin(-1)
        return weakest <= logits.masked_fill(truth, -torch.inf).amax(-1)

    def fit(self, rng: np.random.Generator) -> float:
        optimiser, recent = torch.optim.Adam(self.module.parameters(), 0.02, (0.9, 0.99)), 1.0
        for _ in range(STEPS):
            logits, truth = self.outputs(self.draw(BATCH, int(rng.integers(LONGEST)) + 1, rng))
            wanted = truth / truth.sum(-1, keepdim=True).clamp(min=1)
            loss = torch.nn.functional.kl_div(logits.log_softmax(-1), wanted, reduction="none")
            optimiser.zero_grad()
            (loss := loss.sum(-1).mean()).backward()  # type: ignore[no-untyped-call]
            torch.nn.utils.clip_grad_norm_(self.module.parameters(), 1)
            optimiser.step()
            if (recent := 0.9 * recent + 0.1 * loss.item()) < GOOD_LOSS:
                return 0
        return recent


class Animal:
    def __init__(self, model: Any, language: str, given_as: str = "module", **options: Any) -> None:
        self.model, self.language, self.given_as, self.options = model, language, given_as, options
        self.name = " ".join([model.__name__, *map(str, options.values()), language])

    def trained(self, seed: int, folder: Path) -> Trained:
        """The first of a few tries that fits its training strings, or else the last."""
        machine = self.language in MACHINES
        language = _machine_file(self.language, folder) if machine else self.language
        torch.manual_seed(seed)
        for attempt in range(TRIES):
            one = Trained(models.Model(), language, self.given_as == "language model")
            one.module = self.model(len(one.automaton.alphabet), one.truth.shape[1], **self.options)
            if one.fit(np.random.default_rng([seed, attempt])) < 0.02:
                break
        one.module.eval()
        return one


ZOO = {
    "stacks": [
        Animal(models.Tagger, "tomita-4", num_layers=2),
        Animal(models.Tagger, "tomita-3", "file", cell="RNN", num_layers=2),
        Animal(models.Packed, "tomita-2", cell="LSTM", num_layers=2),
        Animal(models.Mixed, "parity"),
        Animal(models.WordModel, "even-pairs", cell="LSTM", num_layers=3),
    ],
    "MLP, LayerNorm, projection, max": [
        Animal(models.Wrapped, "parity", before=False, activation="ReLU"),
        Animal(models.Wrapped, "tomita-7", before=False, activation="GELU"),
        Animal(models.Wrapped, "tomita-4", before=False, activation="LayerNorm"),
        Animal(models.Wrapped, "tomita-5", before=True, activation="LayerNorm"),
        Animal(models.Tagger, "tomita-4", cell="LSTM", proj_size=3),
        Animal(models.MaxPooled, "tomita-4"),
    ],
    "start, step and output": [
        Animal(models.MinGRU, "tomita-1"),
        Animal(models.MinGRU, "tomita-4"),
        Animal(models.Diagonal, "parity"),
        Animal(models.SecondOrder, "tomita-6"),
        Animal(models.SecondOrder, "tomita-3"),
    ],
    "machines": [
        Animal(models.Tagger, "s3", hidden_size=8),
        Animal(models.SecondOrder, "s3"),
        Animal(models.Tagger, "mod-5", cell="LSTM", hidden_size=8),
        Animal(models.Tagger, "mod-5", "file", hidden_size=8),
    ],
    "language models": [
        Animal(models.WordModel, "tomita-4", "language model", cell="LSTM"),
        Animal(models.WordModel, "dyck-2-3", "language model", hidden_size=16),
        Animal(models.Tagger, "tomita-7", "language model"),
    ],
    "FLaRe's form": [
        Animal(models.Flare, "parity", "file", cell="RNN", layers=1),
        Animal(models.Flare, "even-pairs", "file", cell="LSTM", layers=2),
        Animal(models.Flare, "repeat-01", "file", cell="RNN", layers=5),
    ],
    "search alone": [
        Animal(models.Transformer, "first"),
        Animal(models.Transformer, "tomita-1", causal=False),
        Animal(models.Gpt, "tomita-1"),
        Animal(models.Mamba, "tomita-4"),
        Animal(models.Bidirectional, "tomita-6", cell="LSTM"),
        Animal(models.Bidirectional, "tomita-7", cell="GRU"),
        Animal(models.Looped, "tomita-5"),
        Animal(models.Chunked, "parity"),
        Animal(models.Diagonal, "even-pairs", "function"),
    ],
}
