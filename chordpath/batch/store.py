"""A run that saves its results, in a folder that mirrors the inputs or in one table.

It does only what is not yet done.
"""

import errno
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path

from chordpath.batch import fingerprints, ledger, work
from chordpath.batch.inputs import Input
from chordpath.batch.ledger import Entry, Ledger
from chordpath.batch.runs import Run, Texts
from chordpath.labels.exports import EXTENSIONS, csv
from chordpath.overwrite import check_output, holds_anything, write_output
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import real_path

# After one of these, every other file would fail in the same way.
_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


def save(run: Run, folder: Path | None, table: Path | None, force: bool = False) -> None:
    """Bring the results in `folder` up to date, and write the combined `table` of all of them."""
    if not run.inputs:
        return
    if table:
        check_output(table, inputs=run.files(), force=True)
    with ledger.opened(folder) as records:
        store, failed = _Store(run, records, folder, force), set()
        needed = filter(store.needs, run.inputs)
        with run.progress, run.results(needed, in_folder=bool(folder)) as results:
            for task, texts in results:
                try:
                    store.keep(task, texts)
                    run.analysed += 1
                except ChordpathError as error:
                    if getattr(error.__cause__, "errno", None) in _DISK_ERRORS:
                        raise
                    failed.add(task.input.name)
                    run.fail(error)
                run.draw()
        if table and len(failed) < len(run.inputs):
            store.write_table(table, [item for item in run.inputs if item.name not in failed])


class _Store:
    def __init__(self, run: Run, records: Ledger, folder: Path | None, force: bool) -> None:
        self._run, self._ledger, self._folder, self._force = run, records, folder, force
        self._run_fingerprint = fingerprints.of_run(run.settings)
        self._pending: dict[str, str] = {}  # each input's fingerprint from before it was read

    def needs(self, item: Input) -> bool:
        """Whether any result is missing or out of date."""
        state = fingerprints.of_input(work.file_of(item))
        current = f"{self._run_fingerprint} {state}" if state else ""
        if self._stale(item, current):
            self._pending[item.name] = sys.intern(current)  # an archive's members all share one
            return True
        self._run.current += 1
        self._run.draw()
        return False

    def keep(self, task: work.Task, texts: Texts | ChordpathError) -> None:
        """Write and record a task's results, or raise its error."""
        item, current = task.input, self._pending.pop(task.input.name)
        if isinstance(texts, ChordpathError):
            raise work.named(texts, task)
        for kind in self._stale(item, current):
            name = _name(item, kind)
            if self._folder and kind in EXTENSIONS:
                chunks = [texts[kind].encode(errors="replace")]
                self._write(self._folder / name, name, chunks.copy, task.path, current)
            else:
                self._ledger.record(name, Entry(task.path, current, ascii(item.name)), texts[kind])

    def write_table(self, path: Path, items: list[Input]) -> None:
        """The rows of those inputs in their order, without holding them all in memory."""
        kind = work.TABLE_KINDS[path.suffix.lower()]
        self._ledger.save()

        def chunks() -> Iterator[bytes]:
            yield f"file,{csv.HEADER}".encode() if kind == work.CSV_ROWS else b""
            yield from (self._ledger.rows(_name(item, kind)) for item in items)

        self._write(path, f"\0table {path.name}", chunks, "", "")

    def _stale(self, item: Input, current: str) -> list[str]:
        redo = self._force or not current
        return [kind for kind in self._run.kinds if redo or not self._has(item, kind, current)]

    def _has(self, item: Input, kind: str, current: str) -> bool:
        name = _name(item, kind)
        entry = self._ledger.entry(name)
        if entry is None or entry.fingerprint != current:
            return False
        if self._folder and kind in EXTENSIONS:
            return holds_anything(self._folder / name)  # the user may have corrected it
        return entry.stamp == ascii(item.name)  # a table's rows hold the name

    def _write(
        self,
        target: Path,
        name: str,
        chunks: Callable[[], Iterable[bytes]],
        source: str,
        current: str,
    ) -> None:
        """`chunks` is called twice, so that a table need not be held in memory."""
        stamp, cause = fingerprints.of_result(chunks()), None
        if holds_anything(real := real_path(target)):
            check_output(target, inputs=[real] * (str(real) in self._inputs), force=True)
            entry = self._ledger.entry(name)
            with errors_for_file(target):
                cause = None if self._force else _objection(entry, source, real)
            if entry and not cause:
                # Saved first: whether or not the write happens, just these two contents are ours.
                stamps = " ".join(dict.fromkeys([*entry.stamp.split(), stamp]))
                self._ledger.record(name, Entry(entry.source, "", stamps))
                self._ledger.save()
        write_output(target, chunks(), objection=lambda target: cause)
        self._ledger.record(name, Entry(source, current, stamp))

    @cached_property
    def _inputs(self) -> frozenset[str]:
        return frozenset(map(os.path.realpath, self._run.files()))


def _objection(entry: Entry | None, source: str, target: Path) -> str | None:
    """Only our own unedited result for the same input may be replaced."""
    with target.open("rb") as file:
        stamp = fingerprints.of_result(file)
    if entry is None:
        cause = "is not known as a result of chordpath"
    elif stamp not in entry.stamp.split():
        cause = "has been edited"
    elif source and (other := Path(entry.source)).exists() and not other.samefile(source):
        cause = f"holds the result for {other}"
    else:
        return None
    return f"{cause}; write elsewhere, or use --force"


def _name(item: Input, kind: str) -> str:
    return item.stem + EXTENSIONS.get(kind, f"\0{kind}")
