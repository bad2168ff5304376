"""The training jobs that each section of a study asks for."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from statewise.study import jobs
from statewise.study.file import Study
from statewise.study.recipes import LADDER, RECIPES, TaggerTraining
from statewise.study.strings import Grid, Recognition
from statewise.study.tagging import OwnCorpus
from statewise.support.files import checksums

BLOCK = 16


class Wanted(NamedTuple):
    job: jobs.Job
    data: jobs.Job | None = None
    runs: int = 1  # how many of the job's runs the study names


def _blocks(grids: Iterable[Grid], whole: bool) -> Iterator[tuple[dict[str, Any], int]]:
    """Each block of seeds that the grids touch, and how many of its seeds they ask for."""
    for grid in grids:
        for cell, hidden in itertools.product(grid.cells, grid.hidden):
            for first in range(0, grid.seeds, BLOCK):
                count = min(BLOCK, grid.seeds - first)
                block = {"cell": cell, "hidden": hidden, "first_seed": first}
                yield block | {"seed_count": BLOCK if whole else count}, count


def _recognition_strings(name: str, section: Recognition) -> tuple[jobs.Job, int]:
    """With the language's states. It is built now, so that a faulty one starts no job."""
    from statewise.languages import alphabets, flare, resolving

    source = section.language or name
    alphabet = None if section.alphabet is None else list(alphabets.split_symbols(section.alphabet))
    states = len(resolving.resolve(source, alphabet).automaton.accepting)
    files = [Path(source)] if resolving.is_file(source) else []
    if section.data:
        files += [
            folder / file for folder in flare.folders_of(Path(section.data)) for file in flare.FILES
        ]
    job = jobs.RecognitionStringsJob(
        language=name,
        source=source,
        alphabet=alphabet,
        flare=section.data,
        checksums=checksums(files),
        strings=section.strings,
    )
    return job, states


def _on_strings(study: Study, whole: bool) -> Iterator[Wanted]:
    def blocks(kind: type[Any], section: Any, data: jobs.Job, **more: Any) -> Iterator[Wanted]:
        for block, count in _blocks(section.grids.values(), whole):
            training = section.training.for_cell(block["cell"])
            yield Wanted(kind(**block, **more, engine=study.engine, training=training), data, count)

    if study.handset:
        yield Wanted(jobs.HandsetJob(length=study.handset.length))
    if parity := study.parity:
        yield from blocks(jobs.ParityJob, parity, jobs.ParityStringsJob(strings=parity.strings))
    for language, section in (study.recognition or {}).items():
        strings, states = _recognition_strings(language, section)
        section = section.model_copy(update={"training": section.training.for_language(states)})
        yield from blocks(jobs.RecognitionJob, section, strings, language=language)
    if prediction := study.prediction:
        walks = jobs.PredictionStringsJob(strings=prediction.strings)
        yield from blocks(jobs.PredictionJob, prediction, walks)


def _memory(study: Study) -> Iterator[Wanted]:
    if not study.memory:
        return
    for grid in study.memory.grids.values():
        shared = {"distances": sorted(grid.distances), "strings": study.memory.strings}
        for task, (block, count) in itertools.product(grid.tasks, _blocks([grid], whole=True)):
            raised = study.memory.training.for_cell(block["cell"])
            usual = raised.model_copy(update={"forget_bias": 0.0, "input_bias": 0.0})
            for training in [usual] if block["cell"] == "rnn" else [usual, raised]:
                settings = block | shared | {"task": task, "training": training}
                job = jobs.MemoryJob(**settings, engine=study.engine)
                yield Wanted(job, None, count * len(grid.distances))


def _wirings(study: Study) -> Iterator[Wanted]:
    if not (section := study.wirings):
        return
    for grid in section.grids.values():
        trainings = {cell: section.training.for_cell(cell) for cell in grid.cells}
        choices = itertools.product(grid.wirings, grid.tasks, grid.hidden, range(grid.seeds))
        for wiring, task, hidden, seed in choices:
            job = jobs.WiringJob(
                wiring=wiring,
                task=task,
                hidden=hidden,
                seed=seed,
                trainings=trainings,
                strings=section.strings,
                engine=study.engine,
            )
            yield Wanted(job, None, len(trainings))


def _corpus(choice: str | OwnCorpus) -> jobs.CorpusJob:
    if isinstance(choice, str):
        return jobs.CorpusJob(corpus=choice)
    files = [choice.train, choice.dev, choice.test]
    return jobs.CorpusJob(corpus=choice.name, files=files, checksums=checksums(map(Path, files)))


def _taggers(study: Study) -> Iterator[Wanted]:
    if tagging := study.tagging:
        data, subset = _corpus(tagging.corpus), tagging.training.train_sentences
        yield Wanted(jobs.BaselineJob(corpus=data.corpus, train_sentences=subset), data)
        for one in tagging.wanted():
            job = jobs.TaggerJob(corpus=data.corpus, engine=study.engine, **one._asdict())
            yield Wanted(job, data)
    if context := study.context:
        data, rungs = _corpus(context.corpus), {name: LADDER[name] for name in context.rungs}
        sizes = {name: getattr(context, name) for name in ("hidden", "epochs", "training")}
        for seed in range(context.seeds):
            ladder = jobs.ContextJob(
                corpus=data.corpus, rungs=rungs, seed=seed, engine=study.engine, **sizes
            )
            yield Wanted(ladder, data, len(rungs))


def _historical(study: Study) -> Iterator[Wanted]:
    if section := study.historical:
        shared = {"recipe": RECIPES["historical"], "training": TaggerTraining(), **dict(section)}
        for stack in "historical", "current":
            job = jobs.HistoricalJob(stack=stack, engine=study.engine, **shared)
            yield Wanted(job, _corpus("udpos"))


def wanted_by(study: Study, whole_blocks: bool) -> Iterator[Wanted]:
    yield from _on_strings(study, whole_blocks)
    yield from _memory(study)
    yield from _wirings(study)
    yield from _taggers(study)
    yield from _historical(study)
