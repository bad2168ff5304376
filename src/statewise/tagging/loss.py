"""A recipe's own loss, with or without the study's padded targets."""

from torch import Tensor


def batch_loss(word_losses: Tensor, lengths: Tensor, bias: Tensor, padding_in_loss: bool) -> Tensor:
    """The mean loss of a batch, from the loss at each real word.

    The study padded its targets with tag 0 and ignored none. At a padded position the LSTM's
    output is zero, so the logits are the head's `bias` and each such position costs the same.
    """
    if not padding_in_loss:
        return word_losses.mean()
    positions = len(lengths) * int(lengths.max())
    padded = positions - len(word_losses)
    return (word_losses.sum() - padded * bias.log_softmax(0)[0]) / positions
