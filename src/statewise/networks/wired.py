"""What a wiring can change about a classifier."""

from collections.abc import Sequence

import torch
from torch import Tensor

from statewise.networks.classifier import Classifier, classes_of
from statewise.networks.examples import NO_TARGET
from statewise.support.errors import InputError


class Wired(Classifier):
    """As it stands, the answer is read from the outputs at the prompt's last positions."""

    def lesson(self, prompt: Sequence[int], answer: Sequence[int]) -> tuple[list[int], list[int]]:
        """What the network reads in training, and the target at each of those positions."""
        if len(answer) > len(prompt):
            raise InputError("this wiring cannot give an answer that is longer than the prompt")
        return [*prompt], [NO_TARGET] * (len(prompt) - len(answer)) + [*answer]

    @torch.no_grad()
    def answers(self, prompts: Tensor, length: int) -> list[list[int]]:
        """To [string, position] prompts, whose right answers have `length` symbols."""
        found: list[list[int]] = classes_of(self(prompts)[:, -length:]).tolist()
        return found
