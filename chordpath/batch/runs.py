"""A command's run over many files: its inputs, its workers, and its count of what happened."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from functools import partial
from typing import Any

from chordpath.batch import executor, work
from chordpath.batch.inputs import Input, find
from chordpath.batch.progress import Progress, on_terminal
from chordpath.batch.work import Task
from chordpath_core.errors import ChordpathError

Texts = dict[str, str]  # by kind


class Run:
    def __init__(
        self,
        names: Iterable[str],
        options: Mapping[str, Any],
        kinds: tuple[str, ...],
        complain: Callable[[str], None],
        *,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        self.kinds, self._complain = kinds, complain
        self._workers = {"jobs": jobs, "scheduler": scheduler, "size": Task.size}
        self.analysed = self.current = self.failed = 0
        self.progress = Progress(on_terminal())
        self.settings = work.checked_settings(options)
        self.inputs = find(names, self.fail, packed=True)

    def results(
        self, inputs: Iterable[Input], *, ordered: bool = False, in_folder: bool = False
    ) -> closing[executor.Results[Task, Texts]]:
        each: Callable[..., Any] = executor.in_order if ordered else executor.run_each
        texts = partial(work.texts, self.settings, self.kinds, in_folder=in_folder)
        return closing(each(texts, work.tasks(inputs), **self._workers))

    def show(self, write: Callable[[str], None]) -> None:
        """Pass each input's one text to `write`, in order."""
        with self.results(self.inputs, ordered=True) as results:
            for task, texts in results:
                if isinstance(texts, ChordpathError):
                    self.fail(work.named(texts, task))
                else:
                    self.analysed += 1
                    write(texts[self.kinds[0]])

    def files(self) -> Iterator[str]:
        """Every file that the run reads, none of which it may replace."""
        yield from self.settings.files
        yield from dict.fromkeys(item.archive or item.name for item in self.inputs)

    def fail(self, error: ChordpathError) -> None:
        self.failed += 1
        self.progress.erase()
        self._complain(str(error))

    def draw(self) -> None:
        if (total := len(self.inputs)) > 1:
            done = min(self.analysed + self.current + self.failed, total)
            failures = f", {self.failed:,} failed" if self.failed else ""
            self.progress.show(f"{done:,} of {total:,} files{failures}", done, total)

    def summary(self) -> str:
        counts = {"analysed": self.analysed, "up to date": self.current, "failed": self.failed}
        return ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
