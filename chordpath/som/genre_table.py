"""A table that gives each piece's genre."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import PathName
from chordpath_core.io.tables import Row, read_rows

_GENRE_TITLES = ("genre", "style", "label", "class", "category", "type")
_FILE_TITLES = ("file", "filename", "path", "filepath", "piece", "name", "id", "song", "title")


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
