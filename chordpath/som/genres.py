"""Genres: reading them from a table, and guessing a new piece's from its spread over the map."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from chordpath.som.bars import BarTable
from chordpath.som.nodes import Nodes, States
from chordpath.som.settings import Winner
from chordpath_core.arrays import Floats, Ints, run_starts, softmax, unit_rows
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import PathName
from chordpath_core.io.tables import Row, read_rows

# A bar is shared among the nodes by its likelihood to these powers. A training bar fits its own
# node far better than a new bar would, and the lower power hides that.
_POWERS: dict[Winner, float] = {"rhythm": 1.0, "melody": 0.5}
# Lengths in doublings of one bar. Each has a feature, since a dance may have 16 bars but not 32.
_LENGTH_STEP = 0.5
_LENGTHS = np.arange(0, 11, _LENGTH_STEP)
_LENGTH_WEIGHT = 0.3  # beside 1 for each half of the spread
_RIDGE = 0.05
_MOST_PIECES = 2000  # fitting takes the cube of this

_GENRE_TITLES = ("genre", "style", "label", "class", "category", "type")
_FILE_TITLES = ("file", "filename", "path", "filepath", "piece", "name", "id", "song", "title")


@dataclass(frozen=True, eq=False)
class Classifier:
    """Ridge regression from `features` to a score for each genre: 1 for its own, 0 for others."""

    weights: Floats  # (features + 1, genres); the last row is the intercept

    def scores(self, rows: Floats) -> Floats:
        return rows @ self.weights[:-1] + self.weights[-1]  # type: ignore[no-any-return]


def form_count(states: States) -> int:
    """How many of the features come before the spread."""
    return 2 * len(_LENGTHS) + len(states.metres)


def features(nodes: Nodes, bars: BarTable) -> Floats:
    """A row for each piece: its length with repeats and without, its metres, and its spread."""
    distinct = bars.select(~bars.repeats)
    form = _lengths(bars), _lengths(distinct), metre_roots(nodes.states, distinct)
    return np.hstack([*form, spreads(nodes, distinct)])


def metre_roots(states: States, bars: BarTable) -> Floats:
    """A row for each piece: the root of its share in each metre. One node can hold several."""
    _, pieces, sizes = np.unique(bars.pieces, return_inverse=True, return_counts=True)
    counts = np.zeros((len(sizes), len(states.metres)))
    np.add.at(counts, (pieces, states.metre_index(bars)), 1)
    return np.sqrt(counts / sizes[:, None])


def _lengths(bars: BarTable) -> Floats:
    doublings = np.minimum(np.log2(np.unique(bars.pieces, return_counts=True)[1]), _LENGTHS[-1])
    steps_away = np.subtract.outer(doublings, _LENGTHS) / _LENGTH_STEP
    return _LENGTH_WEIGHT * unit_rows(np.exp(-0.5 * steps_away**2))


def spreads(nodes: Nodes, bars: BarTable) -> Floats:
    """A row for each piece: the root of its share in each node by rhythm, and then by melody."""
    _, pieces, sizes = np.unique(bars.pieces, return_inverse=True, return_counts=True)
    counts, halves = nodes.states.counts(bars), []
    for by, power in _POWERS.items():
        shares, done = np.zeros((len(sizes), len(nodes))), 0
        for scores in nodes.scores(counts, by):
            owners = pieces[done : done + len(scores)]
            firsts = run_starts(owners)
            shares[owners[firsts]] += np.add.reduceat(softmax(power * scores), firsts)
            done += len(scores)
        halves.append(np.sqrt(shares / sizes[:, None]))
    return np.hstack(halves)


def fit_classifier(nodes: Nodes, bars: BarTable, genres: Ints, seed: int) -> Classifier | None:
    """`genres` numbers each piece's genre from 0, with -1 for none. It takes two to tell apart."""
    count = int(genres.max()) + 1
    if count < 2:
        return None
    # Taking one piece of each genre in turn keeps all of the small genres.
    order = np.random.default_rng(seed).permutation(np.flatnonzero(genres >= 0))
    order = order[np.argsort(genres[order], kind="stable")]
    turns = np.arange(len(order)) - np.searchsorted(genres[order], genres[order])
    chosen = np.sort(order[np.argsort(turns, kind="stable")[:_MOST_PIECES]])
    return regression(features(nodes, bars.select(np.isin(bars.pieces, chosen))), genres[chosen])


def regression(rows: Floats, genres: Ints) -> Classifier:
    """Every genre weighs the same, however many pieces it has."""
    sizes = np.bincount(genres)
    weights = 1 / (sizes[genres] * len(sizes))
    centre = weights @ rows
    centred = rows - centre
    ridge = _RIDGE * max(float(weights @ (centred**2).sum(axis=1)), 1e-12)
    targets = np.eye(len(sizes))[genres] - 1 / len(sizes)
    slopes = centred.T @ np.linalg.solve(centred @ centred.T + np.diag(ridge / weights), targets)
    return Classifier(np.vstack([slopes, 1 / len(sizes) - centre @ slopes]).astype(np.float32))


def read_genres(path: PathName, files: Sequence[str]) -> list[str | None]:
    """The genre of each file. A row names one by any end of its path, with or without a suffix."""
    index = _index(files)
    genres: list[str | None] = [None] * len(files)
    spellings: dict[str, str] = {}  # "Jazz" and "jazz." are one genre
    header: list[str] = []
    with errors_for_file(path):
        for row in read_rows(path):
            if not any(_folded(cell) in index for cell in row.cells):
                if len(row.cells) > 1 and _column(row.cells, _GENRE_TITLES) is not None:
                    header = row.cells if _column(row.cells, _FILE_TITLES) is not None else header
                continue
            name, genre = _entry(row, header, index)
            pieces = index.get(_folded(name), [])
            if len(pieces) > 1:
                first, second = (files[piece] for piece in pieces[:2])
                raise row.error(f"{name!r} could be {first} or {second}; give more of its path")
            if pieces and genre:
                genre = spellings.setdefault(_folded(genre).rstrip("."), genre)
                if genres[pieces[0]] not in (None, genre):
                    raise row.error(f"{name!r} is {genre} here but {genres[pieces[0]]} above")
                genres[pieces[0]] = genre
        if not any(genres):
            raise ChordpathError("gives a genre to none of the pieces; write rows of file, genre")
    return genres


def _entry(row: Row, header: list[str], index: dict[str, list[int]]) -> tuple[str, str]:
    """The row's file and genre."""
    cells = row.cells
    name, genre = _column(header, _FILE_TITLES), _column(header, _GENRE_TITLES)
    if name is not None and genre is not None:
        if len(cells) == len(header) + 1 and cells[0].isdecimal():
            cells = cells[1:]  # a column of row numbers has no title
        if len(cells) > len(header):
            raise row.error("has more cells than the header; put quotes around a name with commas")
        at = dict(enumerate(cells))
        return at.get(name, ""), at.get(genre, "")
    if len(cells) > 2:
        raise row.error("has more than a file and a genre; add a header that names those columns")
    first, second = (*cells, "")[:2]
    return (first, second) if _folded(first) in index else (second, first)


def _column(header: list[str], titles: Sequence[str]) -> int | None:
    words = [re.findall("[a-z]+", cell.lower()) for cell in header]
    return next((at for title in titles for at, cell in enumerate(words) if title in cell), None)


def _index(files: Sequence[str]) -> dict[str, list[int]]:
    """The files that each name could mean."""
    index = defaultdict(list)
    for piece, file in enumerate(files):
        path = Path(file).absolute()
        names = {_folded(file)}
        for whole in (path, path.with_suffix("")):
            parts = _folded(str(whole)).split("/")
            names |= {"/".join(parts[first:]) for first in range(len(parts))}
        for name in names:
            index[name].append(piece)
    return dict(index)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().replace("\\", "/").removeprefix("./")
