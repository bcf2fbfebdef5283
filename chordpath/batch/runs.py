"""A run over many files, and the kind that prints its results."""

import os
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from chordpath.batch.inputs import Input, find
from chordpath.batch.progress import Progress
from chordpath.batch.work import Outcome, Settings, Task, perform, prepared
from chordpath.batch.workers import outcomes
from chordpath_core.errors import ChordpathError
from chordpath_core.model import model
from chordpath_core.theory import vocabulary


@dataclass(frozen=True)
class Run:
    inputs: list[Input]
    settings: Settings
    progress: Progress
    jobs: int | None
    scheduler: str | None

    def task(self, number: int) -> Task:
        name = self.inputs[number].name
        return Task(number, name, str(Path(name).absolute()))

    def outcomes(self, tasks: Iterator[Task]) -> closing[Generator[Outcome, None, None]]:
        return closing(outcomes(partial(perform, self.settings), tasks, self.jobs, self.scheduler))

    def count(self, outcome: Outcome) -> None:
        if outcome.failure is None:
            self.progress.analysed += 1
        else:
            name = self.inputs[outcome.number].name
            self.progress.fail(ChordpathError(f"{name}: {outcome.failure}"))


def plan(
    names: list[str],
    settings: Settings,
    progress: Progress,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Run:
    """Find the inputs. A bad model or vocabulary is one error here, not one for each file."""
    settings = replace(
        settings,
        model=_absolute(settings.model, model.NAMES),
        vocabulary=_absolute(settings.vocabulary, vocabulary.NAMES),
        transitions=_absolute(settings.transitions, ()),
        run=os.urandom(8).hex(),
    )
    prepared(settings)
    inputs = find(names, progress.fail)
    progress.total = len(inputs)
    return Run(inputs, settings, progress, jobs, scheduler)


def show(run: Run, write: Callable[[str], None]) -> None:
    """Pass each input's one text to `write`, in the inputs' order."""
    early: dict[int, Outcome] = {}
    due = 0
    with run.outcomes(map(run.task, range(len(run.inputs)))) as finished:
        for outcome in finished:
            early[outcome.number] = outcome
            while due in early:
                outcome = early.pop(due)
                run.count(outcome)
                for text in outcome.texts.values():
                    write(text)
                due += 1


def _absolute(option: str | None, names: tuple[str, ...]) -> str | None:
    return option if option is None or option in names else str(Path(option).absolute())
