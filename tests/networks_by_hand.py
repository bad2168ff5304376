"""Networks for tests: random ones, and ones built to be right or to fail in a known way."""

import torch

from statewise.experiments.handset.run import handset_network
from statewise.languages.catalogue import named
from statewise.networks.classifier import seeded
from statewise.verification.check.conventions import Conventions
from statewise.verification.subject import subject_of_tensors

CELLS = ["rnn", "relu", "gru", "lstm"]


def subject_of(tensors, language="parity", **conventions):
    return subject_of_tensors(tensors, named(language).automaton, Conventions(**conventions))


def random_subject(cell, seed, hidden, scale):
    network = seeded(seed, cell.replace("relu", "rnn"), 2, hidden, 2)
    tensors = {name: tensor * scale for name, tensor in network.state_dict().items()}
    return subject_of(tensors, nonlinearity="relu" if cell == "relu" else "tanh")


def stepped(network, tokens, states):
    """Of one layer in plain PyTorch: the scores and states after one more token each."""
    parts = states[None].chunk(len(network.start), dim=2)
    read = network.inputs[tokens][None].to(states)
    outputs, after = network.rnn(read, parts if len(parts) > 1 else parts[0])
    scores = network.head(outputs[0]).diff()[:, 0] if network.head.out_features == 2 else None
    return scores, torch.cat(after if len(parts) > 1 else [after], dim=2)[0]


def parity_with(gates, weight, bias=0.0):
    """The hand-set unit beside a second unit, which can outvote it by `weight` times its state.

    `gates` has a row for each of the second unit's gates: weights of the symbol, of the first
    unit and of itself, and a bias.
    """
    first, gates = handset_network().state_dict(), torch.tensor(gates, dtype=torch.float32)

    def interleaved(ours, theirs):
        return torch.stack([ours, theirs], dim=1).flatten(0, 1)

    own = torch.nn.functional.pad(first["rnn.weight_hh_l0"], (0, 1))
    return {
        "rnn.weight_ih_l0": interleaved(first["rnn.weight_ih_l0"], gates[:, :1]),
        "rnn.weight_hh_l0": interleaved(own, gates[:, 1:3]),
        "rnn.bias_ih_l0": interleaved(first["rnn.bias_ih_l0"], gates[:, 3]),
        "rnn.bias_hh_l0": torch.zeros(8),
        "head.weight": torch.tensor([[1.0, weight]]),
        "head.bias": torch.tensor([bias - 0.5]),
    }


def drifting(rate):
    """The second unit counts every symbol, and spoils the answer after about 0.5 / rate."""
    return parity_with([[0, 0, 0, 30], [0, 0, 0, 30], [0, 0, 0, rate], [0, 0, 0, 30]], weight=1.0)


def upset_by_ones(run):
    """The second unit counts 1s and forgets at a 0, so only about `run` in a row spoil it."""
    return parity_with([[60, 0, 0, -30], [60, 0, 0, -30], [0, 0, 0, 0.5 / run], [0, 0, 0, 30]], 1.0)


def of_automaton(automaton, gain=12.0, relu=False):
    """A plain RNN with a unit for each pair of a state and the symbol that led to it."""
    symbols = len(automaton.alphabet)
    pairs = [
        (state, symbol) for state in range(len(automaton.accepting)) for symbol in range(symbols)
    ]
    follows = torch.tensor(
        [
            [float(automaton.transitions[old][symbol] == state) for old, _ in pairs]
            for state, symbol in pairs
        ]
    )
    reads = torch.eye(symbols)[[symbol for _, symbol in pairs]]
    accepting = torch.tensor([[2.0 * automaton.accepting[state] - 1 for state, _ in pairs]])
    start = torch.eye(len(pairs))[0]
    if relu:
        weights = reads, follows, -torch.ones(len(pairs)), accepting, torch.zeros(1), start
    else:  # the same, with -1 and 1 for off and on
        bias = gain * (follows.sum(1) / 2 - 1.5)
        weights = gain * reads, gain * follows / 2, bias, accepting, accepting.sum(1), 2 * start - 1
    names = (
        "rnn.weight_ih_l0",
        "rnn.weight_hh_l0",
        "rnn.bias_ih_l0",
        "head.weight",
        "head.bias",
        "h0",
    )
    return dict(zip(names, weights, strict=True)) | {"rnn.bias_hh_l0": torch.zeros(len(pairs))}
