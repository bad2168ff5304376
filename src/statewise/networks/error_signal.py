"""How much of the last step's error reaches each earlier state."""

import copy

import torch
from torch import Tensor, nn

from statewise.networks.classifier import Classifier
from statewise.networks.traces import advance, zero_state


def gradient_norms(network: Classifier, symbols: Tensor, targets: Tensor) -> Tensor:
    """[string, position]: the norm of the loss's gradient with respect to the whole state there.

    It is in float64, since a faded signal is far below what float32 holds.
    """
    network = copy.deepcopy(network).double().requires_grad_()
    state = zero_state(network.rnn).double()[:, :, None].repeat(1, 1, len(symbols), 1)
    states = []
    for position in network.encode(symbols).split(1, dim=1):
        states.append(state := advance(network.rnn, position, state))
    loss = nn.functional.cross_entropy(network.head(state[0, -1]), targets, reduction="sum")
    gradients = torch.stack(torch.autograd.grad(loss, states)).movedim(3, 0).flatten(2)
    largest = gradients.abs().amax(dim=2, keepdim=True).clamp(min=1e-300)  # squares would vanish
    norms: Tensor = (gradients / largest).norm(dim=2) * largest[..., 0]
    return norms
