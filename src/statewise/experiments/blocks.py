"""Write a block of trained networks down as runs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from torch import nn

from statewise.experiments.results import Columns, Run
from statewise.networks.model_file import write_model
from statewise.training.population import History
from statewise.training.settings import Block, Training

CURVE_POINTS = 50


def epochs_of(training: Training, strings: int) -> float:
    if training.batch_size is None:
        return training.steps
    return round(training.steps * training.batch_size / strings, 2)


def training_curve(history: History, index: int) -> Columns:
    """Means over windows that lengthen as training goes on, each named by its last step."""
    steps = history.loss.shape[1]
    ends = np.unique(np.geomspace(1, steps, CURVE_POINTS).round().astype(int))
    starts = np.append(0, ends[:-1])
    loss, accuracy = (np.add.reduceat(row[index], starts) / (ends - starts) for row in history)
    return {"step": ends.tolist(), "train_loss": loss.tolist(), "train_accuracy": accuracy.tolist()}


def diverged(network: nn.Module) -> bool:
    return not all(bool(parameter.isfinite().all()) for parameter in network.parameters())


def weights_in(network: nn.Module) -> int:
    return sum(parameter.numel() for parameter in network.parameters())


def saved_run(
    out: Path,
    job: Block,
    index: int,
    network: nn.Module,
    reads: tuple[str, Sequence[str]],
    **fields: Any,
) -> Run:
    """Write the block's network number `index`, with the name and symbols of what it `reads`."""
    seed = job.seeds[index]
    model = "-".join(filter(None, [fields.get("part"), f"seed-{seed}.safetensors"]))
    write_model(out / model, network, *reads)
    run = Run(model=model, cell=job.cell, hidden=job.hidden, seed=seed, **fields)
    run.diverged, run.metrics["weights"] = diverged(network), weights_in(network)
    if job.layers > 1:
        run.metrics["layers"] = job.layers
    return run
