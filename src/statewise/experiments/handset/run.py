import itertools
from pathlib import Path

import torch
from torch import Tensor

from statewise.experiments.handset.settings import HandsetJob
from statewise.experiments.results import Results, Run
from statewise.networks import traces
from statewise.networks.arithmetic import fixed_arithmetic
from statewise.networks.classifier import Classifier
from statewise.networks.model_file import write_model

SHOWN_STRING = "01101001110010"
ON = 0.5
_NAMES = {
    "input gate": "update gate",
    "forget gate": "forget gate",
    "output gate": "output gate",
    "cell": "cell state",
    "hidden": "hidden state",
}


def handset_network() -> Classifier:
    network = Classifier("lstm", inputs=1, hidden=1, classes=2)
    weights = {  # input gate, forget gate, candidate, output gate
        "rnn.weight_ih_l0": [[10.0], [0.0], [0.0], [-10.0]],
        "rnn.weight_hh_l0": [[10.0], [0.0], [0.0], [-10.0]],
        "rnn.bias_ih_l0": [-5.0, -10.0, 10.0, 15.0],
        "rnn.bias_hh_l0": [0.0] * 4,
        "head.weight": [[0.0], [1.0]],
        "head.bias": [ON, 0.0],
    }
    network.load_state_dict({name: torch.tensor(values) for name, values in weights.items()})
    return network


def _signals(network: Classifier, strings: Tensor) -> dict[str, Tensor]:
    """[string, position] for each gate and state, by the names in Lee (2024)."""
    start = traces.zero_state(network.rnn)[:, :, None].repeat(1, 1, len(strings), 1)
    found = traces.signals(network.rnn, network.encode(strings), start)
    return {name: found[lectures][..., 0] for name, lectures in _NAMES.items()}


@fixed_arithmetic()
@torch.no_grad()
def run(job: HandsetJob, data: Path | None, out: Path) -> Results:
    network = handset_network()
    write_model(out / "handset.safetensors", network, "parity", "01")
    strings = torch.tensor(list(itertools.product((0, 1), repeat=job.length)))
    x, odd = strings.bool(), strings.cumsum(dim=1) % 2 == 1
    right = network(strings)[:, -1].argmax(-1).bool() == odd[:, -1]

    was_odd = odd ^ x
    logic = {"OR": x | was_odd, "NAND": ~(x & was_odd), "AND": x & was_odd, "XOR": x ^ was_odd}
    signals = _signals(network, strings)
    cases = []
    for symbol, parity in itertools.product((0, 1), repeat=2):
        chosen = (x == symbol) & (was_odd == parity)
        ranges = {
            name: [values[chosen].min().item(), values[chosen].max().item()]
            for name, values in signals.items()
        }
        truths = {name: int(values[chosen][0]) for name, values in logic.items()}
        cases.append({"symbol": symbol, "parity": parity, "ranges": ranges, "logic": truths})
    agreement = {
        signal: {
            name: ((values >= ON) == truth).double().mean().item() for name, truth in logic.items()
        }
        for signal, values in signals.items()
    }
    shown = _signals(network, torch.tensor([list(map(int, SHOWN_STRING))]))
    details = {
        "cases": cases,
        "agreement": agreement,
        "string": SHOWN_STRING,
        "trace": {name: values[0].tolist() for name, values in shown.items()},
    }
    metrics: dict[str, float | None] = {
        "test_accuracy": right.double().mean().item(),
        "test_strings": len(strings),
    }
    result = Run("parity", "handset", "handset.safetensors", metrics, "lstm", 1, epochs=0)
    return Results([result], details)
