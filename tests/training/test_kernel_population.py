import copy

import numpy as np
import pytest
import torch
from hypothesis import example, given
from hypothesis import strategies as st

from statewise.networks.arithmetic import fixed_arithmetic
from statewise.networks.classifier import seeded
from statewise.networks.examples import NO_TARGET, Examples
from statewise.training.kernel_population import UNITS_IN_LANES_FROM, KernelPopulation
from statewise.training.population import Optimiser, PlainPopulation

CELLS = ["rnn", "gru", "lstm"]
LAYOUTS = [3, UNITS_IN_LANES_FROM + 1]


def random_examples(lengths, symbols, classes, seed=0):
    rng = np.random.default_rng(seed)
    strings = [rng.integers(symbols, size=length) for length in lengths]
    targets = [rng.integers(NO_TARGET, classes, size=length) for length in lengths]
    for row in targets:
        row[-1] = rng.integers(classes)
    return Examples.of(strings, targets)


def reference_loss(network, examples):
    """Each string alone through torch.nn, so that no padding or sharing is involved."""
    pieces = np.split(examples.symbols, examples.starts[1:-1])
    logits = torch.cat([network(torch.from_numpy(piece)[None])[0] for piece in pieces])
    targets = torch.from_numpy(examples.targets).long()
    return torch.nn.functional.cross_entropy(logits, targets, ignore_index=NO_TARGET)


@pytest.mark.parametrize("cell", CELLS)
@given(
    hidden=st.sampled_from([1, 2, 5, 16, 31, 32, 40, 144]),
    lengths=st.lists(st.integers(1, 9), min_size=1, max_size=40),
    inputs=st.sampled_from([1, 2, 7, 20]),
    classes=st.sampled_from([2, 7, 17]),
    bias=st.sampled_from([0, 0, 30, 200]),
)
@example(hidden=4, lengths=[7], inputs=2, classes=2, bias=0)  # one sequence
@example(hidden=32, lengths=[1], inputs=1, classes=2, bias=0)  # of length 1
@example(hidden=4, lengths=[1, 1, 1], inputs=7, classes=7, bias=0)
@example(hidden=32, lengths=[6] * 40, inputs=7, classes=7, bias=0)  # equal lengths
@example(hidden=4, lengths=[9, 3], inputs=2, classes=2, bias=200)  # saturated gates
@example(hidden=32, lengths=[9, 3], inputs=2, classes=2, bias=200)
def test_loss_and_gradients_equal_torch(cell, hidden, lengths, inputs, classes, bias):
    examples = random_examples(lengths, max(inputs, 2), classes)
    networks = [seeded(seed, cell, inputs, hidden, classes) for seed in range(2)]
    for network in networks:
        network.rnn.bias_ih_l0.data += bias * network.rnn.bias_hh_l0.data.sign()
    references = [copy.deepcopy(network).double() for network in networks]
    losses = [reference_loss(network, examples) for network in references]
    sum(losses).backward()

    population = KernelPopulation(networks, Optimiser())
    everything = np.arange(examples.size, dtype=np.int32)[None]
    history = population.train(examples, everything, np.zeros(1, np.float32))

    np.testing.assert_allclose(history.loss[:, 0], [loss.item() for loss in losses], rtol=1e-5)
    expected = [parameter.grad for network in references for parameter in network.parameters()]
    for ours, theirs in zip(population.gradients(), expected, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=2e-6)


@pytest.mark.parametrize("cell", CELLS)
@pytest.mark.parametrize("hidden", LAYOUTS)
@pytest.mark.parametrize(
    "optimiser", [Optimiser(), Optimiser(weight_decay=0.01, clip=0.05, label_smoothing=0.2)]
)
def test_training_follows_torch_and_loads_into_plain_modules(cell, hidden, optimiser):
    examples = random_examples([3, 8, 1, 5, 5, 2, 7, 4], symbols=3, classes=4)
    batches = np.array([[0, 1, 2], [3, 4, 5], [6, 7, 7]], np.int32)
    rates = np.linspace(0.02, 0.001, 7, dtype=np.float32)
    fast, plain = (
        kind([seeded(seed, cell, 3, hidden, 4) for seed in range(3)], optimiser)
        for kind in (KernelPopulation, PlainPopulation)
    )
    for _ in range(2):  # Adam's state carries over between calls
        histories = [population.train(examples, batches, rates) for population in (fast, plain)]
        np.testing.assert_allclose(*histories, atol=1e-4)
    expected = plain.logits(examples)
    np.testing.assert_allclose(fast.logits(examples), expected, atol=1e-3)
    np.testing.assert_allclose(
        PlainPopulation(fast.networks(), optimiser).logits(examples), expected, atol=1e-3
    )


@pytest.mark.parametrize("hidden", LAYOUTS)
@fixed_arithmetic()
def test_a_seed_gives_the_same_bits_whatever_trains_beside_it(hidden):
    examples = random_examples(range(1, 12), symbols=2, classes=2)

    def weights_of_seed_5(seeds):
        networks = [seeded(seed, "lstm", 2, hidden, 2) for seed in seeds]
        if len(seeds) > 1:
            networks[0].rnn.weight_hh_l0.data[:] = torch.nan
        population = KernelPopulation(networks, Optimiser(0.001, clip=0.1))
        population.train(
            examples, np.arange(11, dtype=np.int32)[None], np.full(50, 0.03, np.float32)
        )
        return torch.nn.utils.parameters_to_vector(
            population.networks()[seeds.index(5)].parameters()
        )

    alone = weights_of_seed_5([5])
    assert torch.equal(alone, weights_of_seed_5(list(range(16))))
    assert torch.equal(alone, weights_of_seed_5([*range(100, 119), 5]))


def test_scoring_many_long_strings_equals_torch():
    examples = random_examples([300] * 20 + [5000, 1], symbols=2, classes=2)
    networks = [seeded(seed, "gru", 1, 4, 2) for seed in range(17)]
    expected = PlainPopulation(networks, Optimiser()).logits(examples)
    np.testing.assert_allclose(
        KernelPopulation(networks, Optimiser()).logits(examples), expected, atol=1e-5
    )
