"""From files and folders to a trained map."""

import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any

import click

from chordpath.batch.inputs import find
from chordpath.batch.workers import cores
from chordpath.som.bars import BarTable, LeftOut, joined
from chordpath.som.genre_table import read_genres
from chordpath.som.maps import Map
from chordpath.som.placement import read_bars
from chordpath.som.settings import Grid, Pitch, Settings, Winner, named_settings
from chordpath.som.trained import train_map
from chordpath.som.training import Watch, unwatched
from chordpath.sources import holds_notes
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import PathName

Fail = Callable[[ChordpathError], None]

_FILES_A_TASK = 16
_FILES_A_PROCESS = 32  # fewer do not repay its start


def _warn(error: ChordpathError) -> None:
    warnings.warn(str(error), stacklevel=3)


def train(
    inputs: PathName | Iterable[PathName],
    *,
    settings: str = "default",
    size: tuple[int, int] | None = None,
    rounds: int | None = None,
    radius: float | None = None,
    winner: Winner | None = None,
    pitch: Pitch | None = None,
    grid: Grid | None = None,
    seed: int = 0,
    track: str | int | None = None,
    genres: PathName | None = None,
    jobs: int | None = 1,
    progress: bool = False,
    on_error: Fail = _warn,
) -> Map:
    """Train a map on the melodies of MIDI files, scores, and folders of them.

    `settings` is "default" or "paper", and the six options after it change one setting each.
    `track` is the melody's name or number. `genres` is a CSV file; without it a piece's genre is
    its folder. `jobs` processes read the files, or one a core if it is None. A file that cannot be
    used is left out, and its error goes to `on_error`, which by default warns.
    """
    chosen = named_settings(
        settings,
        size=size,
        rounds=rounds,
        radius=radius,
        winner=winner,
        pitch=pitch,
        grid=grid,
        seed=seed,
    )
    given = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
    paths = note_files([os.fspath(path) for path in given], on_error)
    names = _names(paths)
    labels = read_genres(genres, paths) if genres else list(map(_folder, names))
    watch: Watch = _progress_bar if progress else unwatched

    tables, left_out, failures = {}, LeftOut(), []
    for piece, cut in enumerate(watch(_cuts(paths, chosen, track, jobs), len(paths), "files")):
        if isinstance(cut, ChordpathError):
            failures.append(cut)
        else:
            tables[piece] = cut[0]
            left_out += cut[1]
    for failure in failures:  # only now, so that they do not break into the progress bar
        on_error(failure)
    if not any(tables.values()):
        reasons = "".join(f"; {count:,} {reason}" for reason, count in left_out.items())
        raise ChordpathError(f"there are no bars to train on{reasons}")
    names, labels = [names[piece] for piece in tables], [labels[piece] for piece in tables]
    trained = train_map(joined(list(tables.values())), names, labels, left_out, chosen, watch)
    return Map(trained, [*paths, *([genres] if genres else [])])


def note_files(given: Sequence[str], fail: Fail) -> list[str]:
    """Recordings that lie among the scores are passed over, but not ones that are named."""
    named, kept = set(given), []
    for item in find(given, fail):
        with errors_for_file(item.name):
            if item.name in named or holds_notes(Path(item.name)):
                kept.append(item.name)
    return kept


def _names(paths: Sequence[str]) -> list[str]:
    """Each path from the folder that holds them all, so that a map tells no more of the disk."""
    parts = [Path(os.path.normpath(Path(path).absolute())).parts for path in paths]
    levels = zip(*(each[:-1] for each in parts), strict=False)
    shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
    return ["/".join(each[shared:]) for each in parts]


def _folder(name: str) -> str | None:
    return name.partition("/")[0] if "/" in name else None


def _cuts(
    paths: Sequence[str], settings: Settings, track: str | int | None, jobs: int | None
) -> Iterator[tuple[BarTable, LeftOut] | ChordpathError]:
    cut = partial(_cut, settings=settings, track=track)
    count = min(jobs or cores(), len(paths) // _FILES_A_PROCESS)
    if count < 2:
        yield from map(cut, paths)
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    pool = ProcessPoolExecutor(count)
    try:
        yield from pool.map(cut, paths, chunksize=_FILES_A_TASK)
    except BrokenProcessPool as error:
        raise ChordpathError("a process died while reading the files; try one job") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _cut(
    path: str, settings: Settings, track: str | int | None
) -> tuple[BarTable, LeftOut] | ChordpathError:
    try:
        return read_bars(path, settings, track)
    except ChordpathError as error:
        return error


def _progress_bar(items: Iterable[Any], total: int, what: str) -> Iterator[Any]:
    with click.progressbar(items, total, f"{what:6}", show_pos=True, file=sys.stderr) as bar:
        yield from bar
