"""Networks of one shape that train side by side on the same batches."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from statewise.networks.arithmetic import best_device
from statewise.networks.examples import NO_TARGET, Examples

SYMBOLS_AT_ONCE = 4096  # bounds the memory of scoring


class Optimiser(NamedTuple):
    """The settings of a step, apart from its rate. A `clip` of zero clips nothing."""

    weight_decay: float = 0.0
    clip: float = 0.0
    label_smoothing: float = 0.0


class History(NamedTuple):
    """[network, step]: each batch's scores, from just before the step that it drove."""

    loss: NDArray[np.float64]
    accuracy: NDArray[np.float64]


class Population(Protocol):
    def train(
        self, examples: Examples, batches: NDArray[np.int32], rates: NDArray[np.float32]
    ) -> History:
        """Take a step at each rate, cycling through the rows of `batches`, which list strings."""

    def logits(self, examples: Examples) -> NDArray[np.float32]:
        """[network, answer, class], for each target that is due."""

    def networks(self) -> Sequence[Any]:
        """The networks as they now are, on the CPU. Further training changes them."""

    @property
    def device(self) -> str: ...


def strings_at_once(examples: Examples) -> int:
    return max(1, SYMBOLS_AT_ONCE // int(examples.lengths.max()))


class PlainPopulation:
    """The reference: one network after another in plain PyTorch, on the GPU if there is one."""

    def __init__(self, networks: Sequence[nn.Module], optimiser: Optimiser) -> None:
        self.device = best_device().type
        self._networks, self._rounds = networks, 0
        self._clip, self._smoothing = optimiser.clip, optimiser.label_smoothing
        self._optimisers = [
            torch.optim.Adam(network.parameters(), weight_decay=optimiser.weight_decay)
            for network in networks
        ]

    def _padded(self, examples: Examples, chosen: NDArray[np.int32]) -> tuple[Tensor, Tensor]:
        # A forward layer cannot see the padding that follows a string.
        offsets = np.arange(examples.lengths[chosen].max())
        real = offsets < examples.lengths[chosen, None]
        places = np.where(real, examples.starts[chosen, None] + offsets, 0)
        targets = np.where(real, examples.targets[places], NO_TARGET)
        symbols = torch.from_numpy(examples.symbols[places]).long()
        return symbols.to(self.device), torch.from_numpy(targets).long().to(self.device)

    @torch.random.fork_rng(devices=[])
    def train(
        self, examples: Examples, batches: NDArray[np.int32], rates: NDArray[np.float32]
    ) -> History:
        self._rounds += 1
        padded = [self._padded(examples, chosen) for chosen in batches]
        history = History(*np.empty((2, len(self._networks), len(rates))))
        for index, network in enumerate(self._networks):
            network.to(self.device).train()
            torch.manual_seed(self._rounds)  # so that dropout does not depend on the other seeds
            optimiser = self._optimisers[index]
            for step, rate in enumerate(rates):
                symbols, targets = padded[step % len(padded)]
                due = targets != NO_TARGET
                logits = network(symbols)[due]
                loss = nn.functional.cross_entropy(
                    logits, targets[due], label_smoothing=self._smoothing
                )
                optimiser.zero_grad()
                loss.backward()
                if self._clip:
                    nn.utils.clip_grad_norm_(network.parameters(), self._clip)
                optimiser.param_groups[0]["lr"] = float(rate)
                optimiser.step()
                history.loss[index, step] = loss.item()
                right = (logits.argmax(-1) == targets[due]).sum().item()
                history.accuracy[index, step] = right / len(logits)
        return history

    @torch.no_grad()
    def logits(self, examples: Examples) -> NDArray[np.float32]:
        order, size = np.arange(examples.size, dtype=np.int32), strings_at_once(examples)
        parts = []
        for start in range(0, examples.size, size):
            symbols, targets = self._padded(examples, order[start : start + size])
            every = [network.to(self.device).eval()(symbols) for network in self._networks]
            parts.append(torch.stack(every)[:, targets != NO_TARGET].cpu())
        return torch.cat(parts, dim=1).numpy()

    def networks(self) -> Sequence[nn.Module]:
        return [network.cpu() for network in self._networks]
