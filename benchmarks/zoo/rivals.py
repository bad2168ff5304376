"""Other ways to find a wrong string. Each says whether it found one in the time given."""

import itertools
import time
from typing import Any

import numpy as np
import torch
from aalpy.automata import MooreMachine, MooreState
from aalpy.base import SUL
from aalpy.oracles import WpMethodEqOracle

from benchmarks.zoo.animals import Trained

LONGEST = 500  # as in FLaRe's test sets


def random_testing(network: Trained, seconds: float) -> bool:
    """Batches of 64, of lengths that double up to 500 and start again. Every prefix counts."""
    rng, deadline = np.random.default_rng(0), time.perf_counter() + seconds
    for longest in itertools.cycle([16, 32, 64, 128, 256, LONGEST]):
        if time.perf_counter() > deadline:
            break
        strings = network.draw(64, int(rng.integers(longest // 2, longest)) + 1, rng)
        try:
            if network.wrong(strings).any():
                return True
        except AssertionError:  # too long for it
            continue
    return False


class _Network(SUL):  # type: ignore[misc]
    """It gives the automaton's own output where the network is right, and None elsewhere."""

    def __init__(self, network: Trained, outputs: list[Any], deadline: float) -> None:
        super().__init__()
        self._network, self._outputs, self._deadline = network, outputs, deadline

    def pre(self) -> None:
        self._string: list[int] = []
        self._state = 0

    def post(self) -> None:
        if time.perf_counter() > self._deadline:
            raise TimeoutError

    def step(self, letter: int | None) -> Any:
        if letter is not None:
            self._string.append(letter)
            self._state = self._network.automaton.transitions[self._state][letter]
            if self._network.truth[self._state].any():
                return None if self._is_wrong() else self._outputs[self._state]
        return self._outputs[self._state]

    def _is_wrong(self) -> torch.Tensor:
        return self._network.wrong(np.array([self._string]))[0, -1]


def wp_method(network: Trained, seconds: float) -> bool:
    """Allowing the network one more state than the automaton, then two more, and so on."""
    outputs = [tuple(row) for row in network.truth.tolist()]
    states = [MooreState(number, output) for number, output in enumerate(outputs)]
    for state, row in zip(states, network.automaton.transitions, strict=True):
        state.transitions = {symbol: states[target] for symbol, target in enumerate(row)}
    machine, alphabet = MooreMachine(states[0], states), [*states[0].transitions]
    machine.compute_prefixes()
    system = _Network(network, outputs, time.perf_counter() + seconds)
    oracle = WpMethodEqOracle(alphabet, system, len(states))
    try:
        while oracle.find_cex(machine) is None:
            oracle.m += 1
            system.post()
    except TimeoutError:
        return False
    return True
