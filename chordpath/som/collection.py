"""From files and folders to a trained map."""

import os
import warnings
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import takewhile
from pathlib import Path

from chordpath.batch.executor import cores, in_order
from chordpath.batch.inputs import Fail, find
from chordpath.batch.progress import Progress
from chordpath.som.bars import LeftOut, joined, read_bars
from chordpath.som.genres import read_genres
from chordpath.som.maps import Map
from chordpath.som.settings import Grid, Pitch, Winner, named_settings
from chordpath.som.training import check_genres, train_map
from chordpath.sources import holds_notes
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import PathName

_FILES_A_PROCESS = 32  # fewer do not repay its start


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
    on_error: Fail | None = None,
) -> Map:
    """Train a map on the melodies of MIDI files, scores, and folders of them.

    Parameters
    ----------
    inputs : path or iterable of paths
    settings : {"default", "paper"}
        Ours, or those of Tanaka and Douzono. The next six parameters change one setting each.
    size : (int, int), optional
        Rows and columns. By default, a square with about seven bars a node.
    rounds : int, optional
    radius : float, optional
        Of the first round's neighbourhood, in nodes.
    winner : {"melody", "rhythm"}, optional
        What wins a node a bar.
    pitch : {"key", "absolute"}, optional
        What pitch is counted from.
    grid : {"triplets", "sixteenths"}, optional
    seed : int
    track : str or int, optional
        The melody's track, by name or by number from 1. By default, the most tuneful.
    genres : path, optional
        A CSV file of files and genres. Without it, a piece's genre is its folder.
    jobs : int or None
        How many processes read the files; None for one a core.
    progress : bool
        Whether to draw a progress bar on standard error.
    on_error : callable, optional
        Gets the error of each file that is left out. By default it warns.

    Returns
    -------
    Map

    Examples
    --------
    >>> from chordpath import som
    >>> tune_map = som.train("song.mid", size=(2, 2))
    >>> tune_map.size
    (2, 2)
    """
    on_error = on_error or (lambda error: warnings.warn(str(error), stacklevel=3))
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
    check_genres(labels)

    tables, left_out, failures = {}, LeftOut(), []
    jobs = max(min(jobs or cores(), len(paths) // _FILES_A_PROCESS), 1)
    cuts = in_order(partial(read_bars, settings=chosen, track=track), paths, jobs=jobs)
    with Progress(progress) as display:
        for piece, (path, cut) in enumerate(display.track(cuts, len(paths), "files")):
            if isinstance(cut, ChordpathError):
                cut.file = cut.file or path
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
    with display:
        trained = train_map(joined(list(tables.values())), names, labels, left_out, chosen, display)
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
