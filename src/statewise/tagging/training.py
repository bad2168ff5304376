"""Train the study's tagger under a recipe."""

import copy
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from statewise.corpora.columns import Sentence
from statewise.corpora.vocabulary import Vocabulary
from statewise.networks.arithmetic import best_device
from statewise.networks.tagger import TaggerNetwork
from statewise.study.base import Engine
from statewise.study.tagging import Recipe, TaggerTraining
from statewise.support.errors import InputError
from statewise.tagging.loss import batch_loss
from statewise.tagging.scoring import Numbered, Scores
from statewise.tagging.tagger import Tagger

DEV_BATCH = 32


class Trainer:
    """Recipes with one seed share their initial weights, batches and dropout masks."""

    def __init__(
        self,
        sentences: Sequence[Sentence],
        recipe: Recipe,
        training: TaggerTraining,
        hidden: int,
        seed: int,
        engine: Engine = "auto",
    ) -> None:
        if len(sentences) < training.batch_size:
            raise InputError(
                f"batch_size is {training.batch_size}, but there are only {len(sentences)} "
                "training sentences"
            )
        self.recipe, self.batch_size = recipe, training.batch_size
        self.vocabulary = Vocabulary.of(sentences, training.vocabulary, recipe.lower_lookup)
        self.sentences = Numbered.of(sentences, self.vocabulary)
        self.device = torch.device("cpu") if engine == "fast" else best_device()
        self._order, self._dev_order = np.random.default_rng(seed).spawn(2)

        torch.manual_seed(seed)
        # Every recipe has the last row, so that all draw the same weights. Some call it padding.
        embedding = nn.Embedding(
            len(self.vocabulary.words) + 2,
            training.embedding,
            padding_idx=-1 if recipe.padding_id else None,
            max_norm=recipe.max_norm,
            sparse=True,
        )
        self.network = TaggerNetwork(
            embedding, hidden, len(self.vocabulary.tags), recipe.dropout, fast=engine != "plain"
        ).to(self.device)
        # Sparse gradients add into this dense one, which saves allocating it at every step.
        embedding.weight.grad = torch.zeros_like(embedding.weight)
        self._optimiser = torch.optim.Adam(
            self.network.parameters(), training.learning_rate, fused=True
        )

    def shuffled_batches(self) -> list[list[int]]:
        """One epoch's sentence numbers. As in the study, a last short batch is dropped."""
        order = self._order.permutation(len(self.sentences.lengths))
        whole = order[: len(order) - len(order) % self.batch_size]
        batches: list[list[int]] = whole.reshape(-1, self.batch_size).tolist()
        return batches

    def backpropagate(self, batch: list[int]) -> tuple[Tensor, Tensor, Tensor]:
        """Set the gradients. Returns the recipe's loss, each word's loss, and which are right."""
        words, tags = (
            torch.cat([column[index] for index in batch]).to(self.device)
            for column in (self.sentences.words, self.sentences.tags)
        )
        lengths = self.sentences.lengths[batch]
        logits = self.network(words, lengths)
        losses = nn.functional.cross_entropy(logits, tags, reduction="none")
        loss = batch_loss(losses, lengths, self.network.head.bias, self.recipe.padding_in_loss)
        self._optimiser.zero_grad(set_to_none=False)
        loss.backward()
        return loss.detach(), losses.detach(), logits.argmax(-1) == tags

    def train(self, batches: list[list[int]]) -> dict[str, float]:
        """Take a step on each batch. The scores are running means, with dropout on."""
        self.network.train()
        own, word_loss, right, words = 0.0, 0.0, 0, 0
        for batch in batches:
            loss, losses, correct = self.backpropagate(batch)
            self._optimiser.step()
            own += loss.item()
            word_loss += losses.sum().item()
            right += int(correct.sum())
            words += len(losses)
        return {
            "train_loss": own / len(batches),
            "train_word_loss": word_loss / words,
            "train_accuracy": right / words,
        }

    def checkpoint(self) -> Tagger:
        """A copy. Scoring the network itself would disturb training: `max_norm` edits weights."""
        network = copy.deepcopy(self.network)
        network.rnn.flatten_parameters()
        return Tagger(self.vocabulary, network)

    @torch.no_grad()
    def dev_loss(self, scores: Scores) -> float:
        """The study's validation loss: the mean of the recipe's loss over shuffled batches."""
        by_sentence = scores.losses.split(scores.lengths.tolist())
        order = torch.from_numpy(self._dev_order.permutation(len(by_sentence)))
        bias, losses = self.network.head.bias.cpu(), []
        for batch in order.split(DEV_BATCH):
            words = torch.cat([by_sentence[index] for index in batch.tolist()])
            scored = words[~words.isnan()]
            losses.append(
                batch_loss(scored, scores.lengths[batch], bias, self.recipe.padding_in_loss)
            )
        return torch.stack(losses).mean().item()
