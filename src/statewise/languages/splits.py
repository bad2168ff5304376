"""Training, validation and test strings for recognition. No string is in two of them."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from statewise.languages.automaton import Automaton, String
from statewise.languages.language import Language
from statewise.languages.sampling import one_edit_away, sampler_of, wrong_endings
from statewise.support.errors import InputError

MEMBER = "member"
# New strings are dealt in this order, so the scarcest ones go to training.
_DEAL = ("train", "train", "train", "validation", "test", "train", "train")
_LONG_LENGTHS = 12


class Item(NamedTuple):
    string: String
    label: int
    kind: str  # "member", or how a non-member was made
    length: int  # for a near miss, the length of the member that it came from


class Splits(NamedTuple):
    train: list[Item]
    validation: list[Item]
    test: list[Item]


def _spread(shortest: int, longest: int) -> list[int]:
    """Geometric steps, in pairs of neighbours, since some languages skip odd or even lengths."""
    steps = np.geomspace(shortest, longest, _LONG_LENGTHS).round().astype(int).tolist()
    return sorted({max(length - back, shortest) for length in steps for back in (0, 1)})


def _evenly(kinds: Iterable[Sequence[Item]], count: int) -> list[Item]:
    """`count` items, from each kind in turn."""
    turns = zip(*(itertools.cycle(kind) for kind in kinds), strict=False)
    return list(itertools.islice(itertools.chain.from_iterable(turns), count))


class _Dealer:
    def __init__(self, language: Language, longest: int, rng: Generator) -> None:
        self.language, self.rng = language, rng
        self.members, self.others = (
            sampler_of(language.automaton, accepted, longest) for accepted in (True, False)
        )
        self.owners: dict[String, str] = {}

    def deal(
        self, length: int, count: int, order: Sequence[str], longest: int
    ) -> dict[str, list[list[Item]]]:
        """For each split, a list of distinct items for each kind."""
        automaton = self.language.automaton
        members = self.members.draw(length, count, self.rng)
        drawn: dict[str, Iterable[String | None]] = {
            MEMBER: members,
            **{kind: map(spoil, members) for kind, spoil in self.language.near_misses.items()},
            "edit": (one_edit_away(automaton, member, self.rng) for member in members),
            "ending": wrong_endings(automaton, members, self.rng),
            "uniform": self.others.draw(length, count, self.rng),
        }
        hands = defaultdict(list)
        for kind, strings in drawn.items():
            turns, dealt = itertools.cycle(order), defaultdict(list)
            for string in filter(None, dict.fromkeys(strings)):
                if len(string) > longest:  # or the greatest length would give the label away
                    continue
                if string not in self.owners:
                    self.owners[string] = next(turns)
                dealt[self.owners[string]].append(Item(string, int(kind == MEMBER), kind, length))
            for split, items in dealt.items():
                hands[split].append(items)
        return hands


def machine_splits(
    machine: Automaton, lengths: tuple[int, int], per_length: tuple[int, int], seed: int
) -> Splits:
    """Uniform strings, as many a length as a language has of its two classes together."""
    (train_length, test_length), (train_count, test_count) = lengths, per_length
    rng, splits = np.random.default_rng(seed), Splits([], [], [])
    for length in [*range(1, train_length + 1), *_spread(train_length + 1, test_length)]:
        order: Sequence[str] = "test", "validation"
        count = 4 * test_count
        if length <= train_length:
            order, count = _DEAL, max(3 * train_count, 2 * len(_DEAL) * test_count)
        drawn = rng.integers(len(machine.alphabet), size=(count, length)).tolist()
        hands = defaultdict(list)
        for string, split in zip(dict.fromkeys(map(tuple, drawn)), itertools.cycle(order)):
            label = machine.labels[machine.state_after(string)]
            hands[split].append(Item(string, label, "string", length))
        for split, items in hands.items():
            wanted = 2 * (train_count if split == "train" else test_count)
            getattr(splits, split).extend(_evenly([items], wanted))
    return splits


def recognition_splits(
    language: Language, lengths: tuple[int, int], per_length: tuple[int, int], seed: int
) -> Splits:
    """Splits from the longest length and the count a length, for training and for testing.

    All three cover the training lengths, and the other two go on to the longest test length.
    Strings repeat within a split where a length has too few.
    """
    (train_length, test_length), (train_count, test_count) = lengths, per_length
    dealer = _Dealer(language, test_length, np.random.default_rng(seed))
    counts = {"train": train_count, "validation": test_count, "test": test_count}
    paired: dict[str, list[Item]] = {split: [] for split in counts}
    unpaired: dict[str, list[Item]] = {split: [] for split in counts}
    for length in [*range(1, train_length + 1), *_spread(train_length + 1, test_length)]:
        if length <= train_length:
            hands = dealer.deal(
                length, max(2 * train_count, len(_DEAL) * test_count), _DEAL, train_length
            )
        else:
            hands = dealer.deal(length, 2 * test_count, ("test", "validation"), test_length)
        for split, kinds in hands.items():
            if split == "train" and length > train_length:
                continue
            sides = [[kind for kind in kinds if kind[0].label == label] for label in (1, 0)]
            chosen = [item for side in sides for item in _evenly(side, counts[split])]
            (paired if all(sides) else unpaired)[split].extend(chosen)

    if len({item.label for item in paired["train"] + unpaired["train"]}) < 2:
        raise InputError(
            f"{language.name} has no {'non-member' if dealer.members.has(1) else 'member'} of "
            f"length 1 to {train_length}, so there is nothing to learn. Raise train_length."
        )
    # Lengths that lack a class stay out of the tests, unless no length has both.
    return Splits(
        paired["train"] + unpaired["train"],
        *(paired[split] or unpaired[split] for split in ("validation", "test")),
    )
