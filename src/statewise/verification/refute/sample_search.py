"""The search by calls, for a language that has no automaton to guide it."""

import itertools
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from statewise.languages.predicate import Predicate
from statewise.languages.sampling import one_edit_away, sampler_of
from statewise.verification.check.specification import Specification
from statewise.verification.refute.query_search import Batch, QuerySearch, up_to
from statewise.verification.subject import Subject

MEMBERS, EDITS = 6, 12  # at each length
DENSE = 256  # up to here every length is tried, and then ever fewer


class SampleSearch(QuerySearch):
    """Members and near misses, from the shortest up, so that a failure is about the first."""

    def _visited(self, strings: Batch) -> Batch:
        return np.array([*map(self._spec.automaton.state_after, strings.tolist())])[:, None]

    def _around(self, length: int) -> list[Batch]:
        automaton, rng, by_length = self._spec.automaton, self._rng, defaultdict(list)
        members = sampler_of(automaton, True, length).draw(length, MEMBERS, rng)
        edited = itertools.islice(itertools.cycle(members), EDITS)
        misses = filter(None, (one_edit_away(automaton, member, rng) for member in edited))
        others = map(tuple, rng.integers(self._symbols, size=(2, length)).tolist())
        for string in dict.fromkeys([*members, *misses, *others]):
            by_length[len(string)].append(string)
        return [np.array(by_length[size]) for size in sorted(by_length)]

    def _rounds(self) -> Iterator[Batch]:
        short = self._every_string()
        for number in itertools.count():
            yield from up_to(short, 2048 << min(number, 6))
            length = 1
            while length <= min(64 << min(number, 16), self.longest):
                # Some languages have members only at every second or third length.
                for near in range(length, length + 3):
                    yield from self._around(near)
                length += 3 + max(0, length - DENSE) // 4


def query_search_of(spec: Specification, subject: Subject) -> QuerySearch:
    return (SampleSearch if isinstance(spec.automaton, Predicate) else QuerySearch)(spec, subject)
