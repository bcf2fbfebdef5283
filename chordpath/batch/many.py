"""`analyze_many`: a collection analysed on every core."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Unpack

from chordpath import api
from chordpath.batch import executor, work
from chordpath.batch.inputs import find
from chordpath.result import Analysis
from chordpath_core.errors import ChordpathError
from chordpath_core.io.files import PathName


def analyze_many(
    inputs: PathName | Iterable[PathName],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Unpack[api.Options],
) -> Iterator[tuple[str, Analysis | ChordpathError]]:
    """Analyse files, folders and archives on every core, as `chordpath analyze` does.

    On Windows and macOS each worker imports the calling script, so make the call under
    ``if __name__ == "__main__":``. A notebook needs no such guard.

    Parameters
    ----------
    inputs : path or iterable of paths
        Files of music, `.gz` files, folders, and zip or tar archives.
    jobs : int, optional
        How many processes; one a core by default.
    scheduler : str, optional
        The address of a Dask cluster to run on.
    **options
        The keywords of `analyze`, for every file.

    Yields
    ------
    name : str
        The file's path. In an archive, it goes on from the archive's path.
    result : Analysis or ChordpathError
        A file that cannot be used gives its error, and the run goes on. Folders come in sorted
        order and archives in their own. Results are made as they are taken, in flat memory.

    Raises
    ------
    ChordpathError
        For a bad option, before any file is read.

    Examples
    --------
    >>> import chordpath
    >>> for name, result in chordpath.analyze_many(["song.mid", "lost.mid"], jobs=1):
    ...     print(result if isinstance(result, chordpath.ChordpathError) else result.key)
    Eb:maj
    lost.mid: no such file or directory
    """
    settings = work.checked_settings(options)
    names = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
    for name in names:
        if not isinstance(name, str | os.PathLike):
            raise ChordpathError(f"analyze_many takes paths, not a {type(name).__name__}")
    return _results([os.fspath(name) for name in names], settings, jobs, scheduler)


def _results(
    names: list[str], settings: work.Settings, jobs: int | None, scheduler: str | None
) -> Iterator[tuple[str, Analysis | ChordpathError]]:
    failures: list[ChordpathError] = []
    tasks = work.tasks(find(names, failures.append, packed=True))
    yield from ((str(error.file), error) for error in failures)
    for task, result in executor.in_order(
        partial(work.analyse, settings), tasks, jobs=jobs, scheduler=scheduler, size=work.Task.size
    ):
        yield task.input.name, work.named(result, task) if isinstance(result, Exception) else result
