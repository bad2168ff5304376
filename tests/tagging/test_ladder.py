"""What each rung of the context ladder can see."""

import functools

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from statewise.experiments.context.settings import LADDER
from statewise.tagging.context_layers import SigmoidRNN
from statewise.tagging.corpora.sample import sample_corpus
from statewise.tagging.recipes import TunedTraining
from statewise.tagging.trainer import Trainer


@functools.cache
def network_of(rung, engine="fast"):
    training = TunedTraining(embedding=6)
    return Trainer(sample_corpus().train, LADDER[rung], training, 5, 0, engine).network.eval()


@pytest.mark.parametrize("engine", ["fast", "plain"])
@pytest.mark.parametrize("rung", LADDER)
@given(lengths=st.lists(st.integers(1, 6), min_size=1, max_size=3), data=st.data())
def test_a_tag_depends_on_just_the_words_that_the_rung_sees(rung, engine, lengths, data):
    network, cuts = network_of(rung, engine), torch.tensor(lengths)
    words = torch.arange(sum(lengths) * 2).view(-1, 2)
    changed, place = words.clone(), data.draw(st.integers(0, len(words) - 1))
    changed[place] += 100
    with torch.no_grad():
        moved = (network(words, cuts) != network(changed, cuts)).any(dim=1)
    sentence = torch.arange(len(cuts)).repeat_interleave(cuts)
    later_by = torch.arange(len(words)) - place
    first, last = {"word": (0, 0), "window": (0, 2)}.get(rung, (-9 if "bilstm" in rung else 0, 9))
    assert (
        moved.tolist()
        == ((sentence == sentence[place]) & (first <= later_by) & (later_by <= last)).tolist()
    )


def test_every_rung_starts_from_the_same_embeddings():
    first, *others = (network_of(rung).embedding.weight for rung in LADDER)
    assert all(torch.equal(first, other) for other in others)


@given(lengths=st.lists(st.integers(1, 7), min_size=1, max_size=4))
def test_the_lectures_rnn_on_the_kernels_is_its_equation(lengths):
    torch.manual_seed(0)
    layer, rows, cuts = SigmoidRNN(3, 4), torch.randn(sum(lengths), 3), torch.tensor(lengths)
    plain, fast = layer(rows, cuts), layer.on_the_kernels(rows, cuts)
    torch.testing.assert_close(plain[0], torch.sigmoid(layer.reading.weight @ rows[0]))
    torch.testing.assert_close(fast, plain)
    gradients = (
        torch.autograd.grad(one.square().sum(), [*layer.parameters()]) for one in (fast, plain)
    )
    torch.testing.assert_close(*gradients, rtol=1e-4, atol=1e-5)
