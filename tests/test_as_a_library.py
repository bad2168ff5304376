"""In a process with its own settings and threads, statewise gives the same and changes nothing."""

import contextlib
import random
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from helpers import ROOT
from networks_by_hand import of_automaton, upset_by_ones
from safetensors.torch import save_file

import statewise
from statewise.experiments.handset.run import handset_network
from statewise.languages.catalogue import named
from statewise.networks.arithmetic import fixed_arithmetic

TAGGER = next(ROOT.glob("tests/formats/v2/models/default/tagger-*/tagger"))


@contextlib.contextmanager
def setting(change, to, back):
    change(to)
    try:
        yield
    finally:
        change(back)


def state_of_process():
    randomness = torch.get_rng_state().tolist(), random.getstate(), str(np.random.get_state())
    precision = torch.get_default_dtype(), torch.backends.mkldnn.matmul.fp32_precision
    modes = torch.is_autocast_enabled("cpu"), torch.is_grad_enabled(), torch.get_default_device()
    return randomness, precision, modes, torch.get_num_threads(), sys.float_info.min / 2


@pytest.mark.parametrize(
    "process",
    [
        lambda: setting(torch.set_default_dtype, torch.float64, torch.float32),
        lambda: setting(torch.set_num_threads, 3, 1),
        lambda: setting(
            lambda to: setattr(torch.backends.mkldnn.matmul, "fp32_precision", to), "bf16", "none"
        ),
        lambda: torch.autocast("cpu"),
        lambda: torch.device("meta"),
        lambda: np.errstate(all="raise"),
        torch.inference_mode,
    ],
)
def test_the_same_results_in_any_process(tmp_path, monkeypatch, process):
    monkeypatch.chdir(tmp_path)
    save_file(upset_by_ones(9), "wrong.safetensors")
    save_file(of_automaton(named("parity").automaton), "right.safetensors")
    module = handset_network()

    def results():
        models = module, "wrong.safetensors", "right.safetensors"
        return (
            [statewise.verify(model, "parity", seconds=100) for model in models],
            statewise.extract("right.safetensors", "parity", seconds=100),
            statewise.Tagger.load(TAGGER).tag("The baker walked home."),
        )

    usual = results()
    assert [one.verdict for one in usual[0]] == ["proved", "refuted", "proved"]
    with process():
        before = state_of_process()
        assert results() == usual
        assert state_of_process() == before


def test_one_tagger_serves_many_threads():
    tagger = statewise.Tagger.load(TAGGER)
    texts = [" ".join(f"w{text}x{word}'s," for word in range(40)) for text in range(48)]
    with (
        setting(sys.setswitchinterval, 1e-6, sys.getswitchinterval()),
        ThreadPoolExecutor(6) as pool,
    ):
        together = list(pool.map(tagger.tag, texts))
    assert together == list(map(tagger.tag, texts))


def test_calls_that_overlap_give_each_thread_its_count_back():
    entered, left = threading.Event(), threading.Event()

    def newcomer():
        with fixed_arithmetic():
            entered.set()
            left.wait()
            inside = torch.get_num_threads()
        return inside, torch.get_num_threads()

    with setting(torch.set_num_threads, 3, 1), ThreadPoolExecutor(1) as pool:
        with fixed_arithmetic():
            later = pool.submit(newcomer)
            entered.wait()
        left.set()
        assert (later.result(), torch.get_num_threads()) == ((1, 3), 3)
