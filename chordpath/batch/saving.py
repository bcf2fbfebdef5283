"""A run that saves its results, and does only what is not yet done."""

import errno
from collections.abc import Iterator
from pathlib import Path

from chordpath.batch import ledger, recipe
from chordpath.batch.runs import Run
from chordpath.batch.store import Store
from chordpath.batch.work import Outcome, Task
from chordpath_core.errors import ChordpathError

# After one of these, every other file would fail in the same way.
_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


def save(run: Run, folder: Path | None, table: Path | None, force: bool = False) -> None:
    """Bring the results in `folder` up to date, and write the combined `table` of all of them."""
    if not run.inputs:
        return
    inputs, progress, settings = run.inputs, run.progress, run.settings
    names = [settings.vocabulary, settings.transitions, *(item.name for item in inputs)]
    tables = frozenset(Path(name).resolve() for name in names if name and _is_csv(name))
    if table and table.resolve() in tables:
        raise ChordpathError(f"{table}: is an input; choose another name for the table")

    with ledger.opened(folder) as records:
        store = Store(records, folder, settings.kinds, recipe.of_run(settings), force, tables)
        failed: set[int] = set()
        try:
            with run.outcomes(_pending(run, store)) as finished:
                for outcome in finished:
                    if not _kept(run, store, outcome):
                        failed.add(outcome.number)
                    progress.draw()
        finally:
            progress.erase()
        if table and len(failed) < len(inputs):
            store.write_table(table, (item for n, item in enumerate(inputs) if n not in failed))


def _pending(run: Run, store: Store) -> Iterator[Task]:
    for number, item in enumerate(run.inputs):
        if store.needs(item, task := run.task(number)):
            yield task
        else:
            run.progress.current += 1
            run.progress.draw()


def _kept(run: Run, store: Store, outcome: Outcome) -> bool:
    try:
        store.keep(run.inputs[outcome.number], run.task(outcome.number), outcome.texts)
    except ChordpathError as error:
        if getattr(error.__cause__, "errno", None) in _DISK_ERRORS:
            raise
        run.progress.fail(error)
        return False
    run.count(outcome)
    return outcome.failure is None


def _is_csv(name: str) -> bool:
    return name.lower().endswith(".csv")
