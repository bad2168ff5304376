"""Train the seeds of any module together, as one module with a first axis of seeds."""

import copy
import itertools
import warnings
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from statewise.networks.examples import NO_TARGET, Examples
from statewise.training.population import History, Optimiser, PlainPopulation

SYMBOLS_A_PART = 350


class VmapPopulation(PlainPopulation):
    """It scores one network at a time, since long strings take much memory."""

    def __init__(self, networks: Sequence[nn.Module], optimiser: Optimiser) -> None:
        super().__init__(networks, optimiser)
        self._weights, self._buffers = torch.func.stack_module_state(
            [network.to(self.device) for network in networks]
        )
        self._shape = copy.deepcopy(networks[0]).train()
        trained = [one for one in self._weights.values() if one.requires_grad]
        self._adam = torch.optim.Adam(trained, weight_decay=optimiser.weight_decay, fused=True)

    def _logits(self, symbols: Tensor, buffers: dict[str, Tensor]) -> Tensor:
        def one(weights: dict[str, Tensor], own: dict[str, Tensor]) -> Tensor:
            return torch.func.functional_call(self._shape, (weights, own), symbols)  # type: ignore[no-any-return]

        with warnings.catch_warnings(action="ignore"):  # of operators that go seed by seed
            return torch.func.vmap(one)(self._weights, buffers)

    def works(self) -> bool:
        """Not if it draws random numbers, branches on its numbers, or has an `nn.LSTM`."""
        symbols = torch.zeros(2, 3, dtype=torch.int64, device=self.device)
        try:
            self._logits(symbols, copy.deepcopy(self._buffers)).sum().backward()
        except Exception:  # the user's code fails in its own ways, and is then trained plainly
            return False
        return True

    def _clip_each(self) -> None:
        gradients = [one.grad for one in self._weights.values() if one.grad is not None]
        norms = torch.cat([one.reshape(len(one), -1) for one in gradients], 1).norm(dim=1)
        scales = (self._clip / (norms + 1e-6)).clamp(max=1)
        for gradient in gradients:
            gradient *= scales.view(-1, *[1] * (gradient.ndim - 1))

    def _parts(self, examples: Examples, chosen: NDArray[np.int32]) -> list[tuple[Tensor, Tensor]]:
        """Strings of like lengths, which need less padding and stay in the processor's cache."""
        lengths = examples.lengths[chosen]
        whole = self.device != "cpu" or self._buffers  # a batch's statistics need all of it
        count = 1 if whole else min(-(-lengths.sum() // SYMBOLS_A_PART), len(chosen))
        parts = np.array_split(chosen[lengths.argsort(kind="stable")], count)
        return [self._padded(examples, part) for part in parts]

    def _add_gradients(self, symbols: Tensor, targets: Tensor, answers: int) -> Tensor:
        """[loss or accuracy, network]: this part's sums. The whole batch has so many `answers`."""
        due = targets != NO_TARGET
        logits, wanted = self._logits(symbols, self._buffers)[:, due], targets[due]
        losses = nn.functional.cross_entropy(
            logits.mT,
            wanted.expand(len(logits), -1),
            reduction="none",
            label_smoothing=self._smoothing,
        )
        (losses.sum() / answers).backward()
        return torch.stack([losses.detach(), logits.argmax(-1) == wanted]).double().sum(2)

    def train(
        self, examples: Examples, batches: NDArray[np.int32], rates: NDArray[np.float32]
    ) -> History:
        scores, divided = [], [self._parts(examples, chosen) for chosen in batches]
        for parts, rate in zip(itertools.cycle(divided), rates):
            answers = sum(int((targets != NO_TARGET).sum()) for _, targets in parts)
            self._adam.zero_grad()
            totals = torch.stack([self._add_gradients(*part, answers) for part in parts])
            scores.append(totals.sum(0) / answers)
            if self._clip:
                self._clip_each()
            self._adam.param_groups[0]["lr"] = float(rate)
            self._adam.step()
        with torch.no_grad():
            for index, network in enumerate(self._networks):
                for name, one in (*network.named_parameters(), *network.named_buffers()):
                    one.copy_((self._weights | self._buffers)[name][index])
        return History(*torch.stack(scores, 2).cpu().numpy())
