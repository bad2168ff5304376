"""A recipe's own loss: with or without Lee's padded targets, and with side tasks."""

import torch
from torch import Tensor, nn

from statewise.tagging.corpora.vocabulary import UNKNOWN_TAG
from statewise.tagging.network import TaggerNetwork
from statewise.tagging.recipes import Recipe


def batch_loss(word_losses: Tensor, lengths: Tensor, bias: Tensor, padding_in_loss: bool) -> Tensor:
    """The mean loss of a batch, from the loss at each real word.

    Lee (2024) padded its targets with tag 0 and ignored none. At a padded position the LSTM's
    output is zero, so the logits are the head's `bias` and each such position costs the same.
    """
    if not padding_in_loss:
        return word_losses.mean()
    positions = len(lengths) * int(lengths.max())
    padded = positions - len(word_losses)
    return (word_losses.sum() - padded * bias.log_softmax(0)[0]) / positions


@torch.no_grad()
def worst_nudge(rows: Tensor, lengths: Tensor) -> Tensor:
    """The direction in which each sentence's embeddings raise the loss most.

    Its words move as far, in the root mean square, as the mean embedding is long.
    """
    assert rows.grad is not None
    squares = torch.segment_reduce(rows.grad.square().sum(1).cpu(), "mean", lengths=lengths)
    sizes = squares.sqrt().repeat_interleave(lengths).to(rows.device)[:, None]
    nudge: Tensor = rows.grad * (rows.norm(dim=1).mean() / (sizes + 1e-12))
    return nudge


class SideTasks(nn.Module):
    """Heads that only training has. One names the word's finer tag.

    Two more name the tag after and the tag before, each from the direction of the first layer
    that has not read that word yet.
    """

    def __init__(self, network: TaggerNetwork, fine_tags: int, recipe: Recipe) -> None:
        super().__init__()
        self._recipe, head, hidden = recipe, network.head, network.architecture.hidden
        self.fine = nn.Linear(head.in_features, fine_tags) if fine_tags else None
        self._directions = 1 + network.architecture.bidirectional
        directions = self._directions * bool(recipe.neighbour_loss)
        self.neighbours = nn.ModuleList(
            nn.Linear(hidden, head.out_features) for _ in range(directions)
        )

    def forward(
        self, first: Tensor, last: Tensor, tags: Tensor, fine_tags: Tensor, lengths: Tensor
    ) -> Tensor | float:
        def mean_loss(logits: Tensor, targets: Tensor, smoothing: float = 0.0) -> Tensor:
            total = nn.functional.cross_entropy(
                logits,
                targets,
                ignore_index=UNKNOWN_TAG,
                reduction="sum",
                label_smoothing=smoothing,
            )
            return total / len(targets)

        recipe = self._recipe
        loss: Tensor | float = 0.0
        if self.fine:
            fine = mean_loss(self.fine(last), fine_tags, recipe.label_smoothing)
            loss = recipe.fine_tag_loss * fine
        ends, sides = lengths.cumsum(0), first.chunk(self._directions, dim=1)
        edges = (-1, ends - 1), (1, ends - lengths)
        for head, states, (shift, edge) in zip(self.neighbours, sides, edges, strict=False):
            targets = tags.roll(shift).index_fill(0, edge.to(tags.device), UNKNOWN_TAG)
            loss = loss + recipe.neighbour_loss * mean_loss(head(states), targets)
        return loss
