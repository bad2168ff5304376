"""A network whose weights may be changed in place, and the file that they are saved as."""

import io
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor, nn

from statewise.networks import checkpoints
from statewise.networks.blocks import Blocks
from statewise.support.errors import InputError
from statewise.verification.code.classes import own_tensors
from statewise.verification.subject import Subject, subject_of_tensors


class Patient:
    """`subject` came of the file `path`, or has a module that nobody else uses, or both."""

    def __init__(self, subject: Subject, path: Path | None) -> None:
        self.subject, self.module = subject, subject.module
        self._file = checkpoints.open_checkpoint(path) if path else None
        self.tensors: list[Tensor] = []  # to be trained
        self.others: list[Tensor] = []
        if self.module:
            layers = [one for one in self.module.modules() if isinstance(one, nn.Embedding)]
            rescaled = {id(one.weight) for one in layers if one.max_norm is not None}
            every = [one for one in self.module.parameters() if one.is_floating_point()]
            frozen_whole = not any(one.requires_grad for one in every)
            for one in every:
                free = (one.requires_grad or frozen_whole) and id(one) not in rescaled
                (self.tensors if free else self.others).append(one)
        elif self._file:
            tied: dict[object, Tensor] = {}
            for stored in self._file.tensors.values():
                first = tied.setdefault((stored.data_ptr(), stored.shape), stored.detach())
                first.data = first if first.element_size() >= 4 else first.float()
                stored.data = first
            self.tensors = [*tied.values()]

    def as_it_is(self) -> Subject:
        """With the weights that it has now."""
        if self.module or not self._file:
            return replace(self.subject, network=None)
        spec = self.subject.spec
        return subject_of_tensors(self._file.tensors, spec.automaton, spec.conventions)

    def check_ending(self, out: Path) -> None:
        """A file of ours may need its metadata to be read rightly, which only safetensors keeps."""
        spec, ours = self.subject.spec, self._file and self._file.alphabet
        needed = isinstance(self.module, Blocks) or tuple(spec.inputs) != spec.automaton.alphabet
        if ours and needed and out.suffix.lower() in checkpoints.TORCH_ENDINGS:
            raise InputError(
                f"{out} must end in .safetensors, to keep what the model's file records"
            )

    def saved(self, suffix: str) -> bytes:
        """As the file was laid out, with all else that it held."""
        if not self._file:
            assert self.module
            torch.save(self.module.state_dict(), buffer := io.BytesIO())
            return buffer.getvalue()
        if self.module:
            now = self.module.state_dict()
            for name, one in own_tensors(self._file.tensors, now).items():
                if not one.to(now[name]).equal(now[name]):
                    one.data = now[name]
        return checkpoints.as_bytes(self._file, suffix)
